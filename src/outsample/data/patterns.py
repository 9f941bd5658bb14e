"""Columns of digits and marks that we cannot read as one quantity, and what they look like."""

import re

from outsample.data.date_parts import MONTH
from outsample.data.table import Column, Kind
from outsample.data.words import quoted
from outsample.finding import Finding

MANY_LEVELS = 50

_NUMBER = r"[^\w\s]{0,2}\d[\d.,]*"
_SPLIT = "To use its numbers, give each a column of its own."
_LOOKS = {  # the first that fits most cells
    r"\d+": ("codes", "--kind {} number reads them as numbers."),
    r"\d{4}[- ]?[QqWw]\d\d?|[Qq]\d[- ]?\d{4}": ("periods", "To use their order, give dates."),
    rf"(?i)({MONTH})[- ]\d\d?|\d\d?[- ]({MONTH})": ("parts of dates", "Write the year in full."),
    r"\d+(\.\d+){2,}": ("versions or addresses", _SPLIT),
    rf"{_NUMBER}\w? ?(-|–|to) ?{_NUMBER} ?\D{{0,8}}": ("ranges or two-part codes", _SPLIT),
    rf"[(\[]?{_NUMBER}( ?[/x×:;, ] ?{_NUMBER})+[)\]]?": ("several numbers in a cell", _SPLIT),
    rf"{_NUMBER} ?[^\d\s]{{0,8}}": ("numbers with units or marks", "Write them in one unit."),
    r"[^\w\s]{0,2}\d+([^\W\d]{0,3}\W++[^\W\d]{0,3}+\d*+)+": ("digits and marks", _SPLIT),
}


def unread_pattern(column: Column) -> tuple[Finding, ...]:
    """A word on such a column, if it is left out or has too many levels to learn much from."""
    if column.kind is not Kind.IDENTIFIER and len(column.levels) < MANY_LEVELS:
        return ()
    levels = column.levels[:: max(1, len(column.levels) // 30)]
    cells = [cell for cell in levels if len(cell) < 30]
    for pattern, (looks, advice) in _LOOKS.items():
        fitting = [cell for cell in cells if re.fullmatch(pattern, cell)]
        if len(fitting) >= 0.8 * len(levels):
            name = f'"{column.name}"'
            fate = f"a category of {len(column.levels):,} levels"
            fate = "left out" if column.kind is Kind.IDENTIFIER else fate
            message = (
                f"{name} looks like {looks} ({quoted(fitting[:2])}), and is {fate}. "
                f"{advice.format(name)} --kind {name} text learns from the pieces, and "
                f"--kind {name} {column.kind} says that it is right as it is."
            )
            return (Finding("digits_and_marks", message, (column.name,)),)
    return ()
