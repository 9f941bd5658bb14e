"""Column names: making them distinct, and finding the one that a user means."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from outsample.data.writing import harmless
from outsample.errors import InputError, listing, suggestion
from outsample.finding import Finding


def tidy(text: str) -> str:
    """Without padding or an apostrophe that guards a formula, and with accents composed."""
    text = unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b\0")
    return text[1:].lstrip() if text[:1] == "'" and harmless(text[1:]) == text else text


def folded(text: str) -> str:
    """What is left of a spelling when letter case, width and spacing are set aside."""
    return " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())


def match_column(name: str, names: Sequence[str]) -> int | None:
    """The position of the name, or else of the only one that differs just in case or spacing."""
    if name in names:
        return names.index(name)
    for key in (folded, _joined_words):
        fits = _positions_by(key, tuple(names)).get(key(name), [])
        if len(fits) == 1:
            return fits[0]
    return None


def find_column(name: str, names: Sequence[str], source: str) -> int:
    position = match_column(str(name), names)
    if position is None:
        hint = f"{suggestion(str(name), names)}Its columns are: {listing(names)}"
        if all(match_column(part, names) is not None for part in str(name).split(",")):
            hint = "Name one column at a time: repeat the option or, in Python, give a list."
        raise InputError(f'{source} has no column "{name}".', hint)
    return position


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """A name for every column, no two alike, and a finding for each one that had to change."""
    names = [tidy(cell) for cell in header]
    taken, first = set(names), dict[str, int]()
    findings = []
    for number, name in enumerate(names, 1):
        if name and first.setdefault(name, number) == number:
            continue
        new = f"{name or 'column'}_{number}"
        while new in taken:
            new += "_"
        taken.add(new)
        names[number - 1] = new
        if name:
            message = (
                f'Columns {first[name]} and {number} are both called "{name}". '
                f'Both are kept, and column {number} is now "{new}".'
            )
            findings.append(Finding("repeated_name", message, (name, new)))
    return names, findings


@lru_cache(maxsize=4)
def _positions_by(key: Callable[[str], str], names: tuple[str, ...]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(key(name), []).append(position)
    return positions


def _joined_words(name: str) -> str:
    return re.sub(r"[ _]+", "_", folded(name))
