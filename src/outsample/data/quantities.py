"""What the signs and suffixes of a number column mean, in training and in new rows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data import notations
from outsample.data.lazy_polars import pl
from outsample.data.table import Column
from outsample.finding import Finding, Tally
from outsample.numerals import number

CURRENCY = r"(?:US|R|A|C|NZ|HK)?[$€£¥₹₩₽₺₪¢]|\b(?:USD|EUR|GBP|CHF|JPY|kr|zł|Kč)\b"
_NO_AMOUNT = rf"^(?:(?:{CURRENCY})\s*-|-\s*(?:{CURRENCY}))$"
_SAME_CURRENCY = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
# In the first of each pair 4:35 starts with hours, and in the second with minutes.
_SURE_TIMES, _GUESSED_TIMES = ("duration", "minutes"), ("h:mm", "m:ss")
TIMES = _SURE_TIMES + _GUESSED_TIMES
_LARGEST_FRACTION = 1.5  # among percentages, a larger number has probably lost its sign


@dataclass(frozen=True, eq=False)
class Quantities:
    """A text column on its way to numbers. `style` is filled in if it is not `trained`."""

    style: Column
    trained: bool
    text: "pl.Series"
    values: Array
    unread: Array  # the rows that hold neither a number nor a word for missing
    findings: tuple[Finding, ...] = ()

    def noting(self, code: str, rows: Array, wording: str, serious: bool = False) -> "Quantities":
        if not len(rows):
            return self
        cells = Counter(cell.strip() for cell in self.text.gather(rows).to_list())
        tally = Tally.of_cells(f'"{self.style.name}" has {{count}} {wording}', cells)
        finding = tally.finding(code, (self.style.name,), serious)
        return replace(self, findings=(*self.findings, finding))

    def setting(self, rows: Array, values: Array) -> "Quantities":
        changed = self.values.copy()
        changed[rows] = values
        unread = self.unread[np.isnan(changed[self.unread])]
        return replace(self, values=changed, unread=unread)

    def written_as(self, notation: str) -> "Quantities":
        return replace(self, style=replace(self.style, notation=notation))


def with_durations(column: Quantities) -> Quantities:
    """In training, a column is of durations if most of it is."""
    notation = column.style.notation
    if not len(column.unread) or column.style.unit or notation not in ("plain", *TIMES):
        return column
    text = column.text.gather(column.unread).str.strip_chars()
    minutes = notation in TIMES[1::2] if column.trained else notations.has_minutes_first(text)
    seconds, short = notations.read_seconds(text, minutes), notations.has_two_parts(text)
    if notation in _GUESSED_TIMES:
        unlike = ~short & (abs(seconds) >= 3_600 if minutes else seconds % 60 > 0)
        wording = (
            f"that {notation} cannot hold, which is how the training table's times were read. If "
            "that was wrong, write those as h:mm:ss and run the study again: {examples}."
        )
        column = column.noting("durations", column.unread[unlike], wording, True)
    if notation in TIMES:
        return column.setting(column.unread, seconds)
    read = np.isfinite(seconds)
    clear = read & notations.is_clearly_time(text)
    if column.trained:
        wording = "written as a time, unlike in training, and read in seconds: {examples}."
        rows = column.unread[clear]
        return column.setting(rows, seconds[clear]).noting("durations", rows, wording, True)
    others = np.count_nonzero(np.nan_to_num(column.values)) + np.count_nonzero(~read)
    if read.sum() <= others or clear.sum() < 0.1 * read.sum():
        return column
    name, at = column.style.name, int(clear.argmax())
    message = f'"{name}" is read in seconds: {text[at]} is {number(seconds[at], 10)}.'
    if short[read].all():
        notation = _GUESSED_TIMES[minutes]
        message += f" That takes it as {notation}. If it is not, write it as h:mm:ss."
    else:
        notation = _SURE_TIMES[minutes] if short.any() else time_notation(seconds)
    column = replace(column, findings=(Finding("durations", message, (name,)),))
    return column.setting(column.unread, seconds).written_as(notation)


def time_notation(seconds: Array) -> str:
    """After training on times that are mostly under an hour, 4:35 is minutes and seconds."""
    sizes = np.abs(seconds)
    return _SURE_TIMES[int(np.sum(sizes < 3_600) > np.sum(sizes >= 3_600))]


def bare_among_times(name: str, values: Array) -> list[Finding]:
    """A warning of bare numbers where training had times. A workbook's are often days."""
    if not (count := np.count_nonzero(np.nan_to_num(values))):
        return []
    wording = (
        f'"{name}" holds times, but has {{count}} with a bare number, read as seconds. '
        "If the unit is another, write them as h:mm:ss."
    )
    return [Tally(wording, int(count), "cell").finding("durations", (name,), True)]


def with_spelled_numbers(column: Quantities) -> Quantities:
    """What a workbook holds as 0 or 1 and writes out otherwise: $ -, and a flag in new rows."""
    if not len(column.unread) or not column.style.notation:
        return column
    text = column.text.gather(column.unread).str.strip_chars()
    flags = {"false": 0.0, "true": 1.0} if column.trained else {}
    values = np.where(text.str.contains(_NO_AMOUNT).to_numpy(), 0.0, np.nan)
    for word, value in flags.items():
        values[(text.str.to_lowercase() == word).to_numpy()] = value
    return column.setting(column.unread, values)


def with_magnitudes(column: Quantities, parse: Callable[["pl.Series"], Array]) -> Quantities:
    """In training, K and M are magnitudes unless the column has other letters after numbers."""
    notation = column.style.notation
    if not len(column.unread) or column.style.unit or notation not in ("plain", "magnitude"):
        return column
    text = column.text.gather(column.unread).str.strip_chars()
    bare, powers = notations.split_magnitudes(text)
    if not powers.any():
        return column
    amounts = notations.times_ten_to(parse(bare), powers)
    if notation == "magnitude":
        return column.setting(column.unread, amounts)
    read = np.isfinite(amounts)
    clear = read & notations.is_clearly_magnitude(text)
    if column.trained:
        read = clear | read & text.str.ends_with("M").to_numpy()
    elif clear.any() and read.sum() >= 0.9 * _rivals(text):
        column = column.written_as("magnitude")
    else:
        return column
    rows = column.unread[read]
    column = column.setting(rows, amounts[read])
    if column.trained or len(rows) < 0.1 * np.isfinite(column.values).sum():
        wording = "whose letters are read as thousands, millions or billions: {examples}."
        return column.noting("magnitudes", rows, wording)
    return column


def _rivals(text: "pl.Series") -> int:
    """Among many amounts a word is a remark, but beside 5k and 10k, "marathon" is a third race."""
    return int(text.str.contains("[0-9]").sum()) if text.n_unique() > 10 else len(text)


def with_percents(column: Quantities) -> Quantities:
    """51% is 0.51, as in a workbook, unless the column also writes it as a bare 51."""
    signed = _has_percent_sign(column.text)
    known = np.isfinite(column.values)
    rows, bare = np.flatnonzero(signed & known), column.values[~signed & known]
    if not len(rows) or column.style.notation == "points":
        return column
    if not column.style.notation:
        wording = (
            "with a percent sign. This study is from a release that read 51% as 51, and still "
            "does. If its training table held 0.51 for that, as a workbook does, the predictions "
            "are wrong: run the study again."
        )
        return column.noting("percent_units", rows, wording, True)
    if column.style.large:
        wording = (
            "with a percent sign, unlike in training. Most numbers there were above "
            f"{_LARGEST_FRACTION}, so 51% is read as 51. If they were fractions, write 0.51."
        )
        return column.noting("percent_units", rows, wording, True)
    if not column.trained and are_large(bare):
        wording = "with a percent sign among numbers with none, so 51% is read as 51: {examples}."
        return column.written_as("points").noting("percent_units", rows, wording)
    column = column.setting(rows, notations.times_ten_to(column.values[rows], -2))
    if not column.trained or column.style.notation == "percent":
        return column.written_as("percent")
    wording = (
        "with a percent sign, unlike in training. 51% is read as 0.51, which is what a workbook "
        "holds. If the training table had 51 for that, remove the signs."
    )
    return column.noting("percent_units", rows, wording, True)


def are_large(values: Array) -> Array:
    """Along the last axis, whether numbers are like 51 and not 0.51, if they are percentages."""
    sizes = np.abs(values)
    return np.asarray(2 * np.sum(sizes > _LARGEST_FRACTION, -1) > np.sum(sizes > 0, -1))


def unsigned_percents(style: Column, values: Array, text: "pl.Series | None") -> list[Finding]:
    """A warning of numbers like 51 in a column that otherwise has 51%."""
    if style.notation != "percent":
        return []
    large = np.abs(values) > _LARGEST_FRACTION
    if text is not None:
        large &= ~_has_percent_sign(text)
    wording = (
        f'"{style.name}" holds percentages, but has {{count}} with no percent sign and a value '
        f"above {_LARGEST_FRACTION}. 51 is read as 5100%; if it means 51%, add the signs."
    )
    tally = Tally(wording, int(large.sum()), "cell")
    return [tally.finding("percent_unsigned", (style.name,), True)] if large.any() else []


def _has_percent_sign(text: "pl.Series") -> Array:
    return text.str.contains_any(["%", "\uff05"]).fill_null(False).to_numpy()


def in_one_currency(column: Quantities) -> Quantities:
    """Amounts in another currency than the training table's commonest become missing."""
    marks = column.text.str.strip_chars("0123456789.,")
    marks = marks.scatter(np.flatnonzero(np.isnan(column.values)), None)
    distinct = marks.drop_nulls().unique()
    signs = marks.replace(distinct, distinct.str.extract(CURRENCY, 0).replace(_SAME_CURRENCY))
    if not column.trained and signs.count():
        usual = signs.drop_nulls().mode().sort()[0]
        column = replace(column, style=replace(column.style, currency=usual))
    if not (usual := column.style.currency):
        return column
    rows = np.flatnonzero((signs != usual).fill_null(False).to_numpy())
    wording = f"in another currency than {usual}, taken as missing: {{examples}}. Convert them."
    return column.setting(rows, np.full(len(rows), np.nan)).noting(
        "mixed_currencies", rows, wording, True
    )
