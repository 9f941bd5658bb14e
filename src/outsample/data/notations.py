"""Quantities that are not written as plain numbers: durations, times of day and magnitudes.

A duration is read in seconds, and a time of day in seconds since midnight.
"""

import re

import numpy as np

from outsample.arrays import Array
from outsample.data.lazy_polars import pl

_DAYS = r"(?:([0-9]+) ?d(?:ays?)?,? ?\+?)?"
_CLOCK = (
    rf"^(-)?{_DAYS}([0-9]{{1,6}}):([0-5][0-9])(?::([0-5][0-9]))?([.,][0-9]+)?(?: ?([ap])\.?m\.?)?$"
)
_UNITS = {"d(?:ays?)?": 86_400, "h(?:ours?|rs?)?": 3_600, "m(?:in(?:ute)?s?)?": 60}
_UNITS["s(?:ec(?:ond)?s?)?"] = 1
_PIECES = "^(-)?p?" + "t?".join(rf"(?:([0-9]+(?:\.[0-9]+)?) ?{unit},? ?)?" for unit in _UNITS) + "$"
# Alone, 5m may be metres, 3D a seat and 20s an age.
_CLEARLY_TIME = r":|^-?p(?:[0-9]+d)?t|^p0d$|[dhm] ?[0-9]|[a-z]{2}$"
_SUFFIX = r"^(.*[0-9]) ?(k|m|mn|b|bn)( ?[^\w\s])?$"
_POWERS = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9}
_ROUGHLY = re.compile(rf"{_CLOCK}|(?=.*\d){_PIECES}|^[^\w]{{0,2}}[\d.,]+ ?(?:k|mn?|bn?)\W{{0,2}}$")


def looks_like_quantity(cell: str) -> bool:
    """A quick test of whether the cell may be in one of these notations."""
    return len(cell) < 60 and _ROUGHLY.match(cell.lower()) is not None


def read_seconds(text: "pl.Series", minutes_first: bool = False) -> Array:
    """1:02:03, 12:58 pm, 2 days 01:00:00, 1h 30m or PT90S. NaN for anything else.

    4:35 is hours and minutes, unless `minutes_first`. 4:35.2 is always minutes and seconds.
    """
    text = text.str.to_lowercase()
    groups = text.str.extract_groups(_CLOCK).struct.unnest()
    _, days, first, second, third, fraction, _ = _as_floats(groups)
    negative, half = groups.to_series(0).is_not_null().to_numpy(), groups.to_series(6)
    twelve_hour = half.is_not_null().to_numpy()
    afternoon = (half == "p").fill_null(False).to_numpy()
    first = np.where(twelve_hour, first % 12 + 12 * afternoon, first)
    short = np.isnan(third) & ~twelve_hour & (minutes_first | ~np.isnan(fraction))
    clock = (first * 60 + second) * np.where(short, 1, 60) + np.nansum([third, fraction], axis=0)
    sign = np.where(negative, -1, 1)  # Python writes minus one hour as -1 day, 23:00:00
    seconds = np.where(np.isnan(days), sign * clock, sign * days * 86_400 + clock)
    if len(rest := np.flatnonzero(np.isnan(seconds))):
        seconds[rest] = _from_pieces(text.gather(rest))
    return np.asarray(seconds)


def is_clearly_time(text: "pl.Series") -> Array:
    """Which of the cells that `read_seconds` reads could be nothing else."""
    return text.str.to_lowercase().str.contains(_CLEARLY_TIME).to_numpy()


def has_two_parts(text: "pl.Series") -> Array:
    """Which cells are like 4:35, which may start with hours or with minutes."""
    return text.str.contains(r"^-?[0-9]+:[0-9]{2}$").to_numpy()


def has_minutes_first(text: "pl.Series") -> bool:
    """Whether 4:35 stands beside 47:10 or 4:36.2, or beside 1:02:03 taking over at the hour."""
    if text.str.contains(r"^[0-9]+:[0-9]{2}[.,][0-9]").any():
        return True
    groups = text.str.extract_groups(r"^([0-9]+):[0-9]{2}(:)?").struct.unnest()
    lead, long = _as_floats(groups)[0], groups.to_series(1).is_not_null().to_numpy()
    short = lead[~long & ~np.isnan(lead)]
    if not len(short) or short.max() >= 60:
        return False
    return bool(short.max() > 24 or (long.any() and lead[long].max() < np.median(short)))


def split_magnitudes(text: "pl.Series") -> tuple["pl.Series", Array]:
    """Cells such as $1.2K without their suffix, or null, and the power of ten that it means."""
    groups = text.str.extract_groups(f"(?i){_SUFFIX}").struct.unnest()
    powers = groups.to_series(1).str.to_lowercase().replace_strict(_POWERS, default=0)
    return groups.to_series(0) + groups.to_series(2).fill_null(""), powers.to_numpy()


def is_clearly_magnitude(text: "pl.Series") -> Array:
    """12B may be a flat and 1.5m a height, but 12K, 1.5M and $3m are amounts."""
    return text.str.contains(r"[kK]$|[.,][0-9]+ ?[MB]$|[0-9] ?[mb]n$|\p{Sc}").to_numpy()


def times_ten_to(values: Array, powers: Array | int) -> Array:
    """As if the decimal mark were moved, so that 1.1% is the very number that 0.011 is."""
    with np.errstate(over="ignore"):
        digits = np.round(values * 1e9)  # a whole number, so that only the division rounds
        return np.where(
            digits / 1e9 == values, digits / 10.0 ** (9 - powers), values * 10.0**powers
        )


def _from_pieces(text: "pl.Series") -> Array:
    groups = text.str.extract_groups(_PIECES).struct.unnest()
    amounts = _as_floats(groups)[1:]
    total = np.array([*_UNITS.values()]) @ np.nan_to_num(amounts)
    months = text.str.contains("p[^t]*m").to_numpy()  # P1M is a month, and PT1M a minute
    sign = np.where(groups.to_series(0).is_not_null().to_numpy(), -1, 1)
    return np.where(np.isnan(amounts).all(axis=0) | months, np.nan, sign * total)


def _as_floats(groups: "pl.DataFrame") -> Array:
    cast = pl.all().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return groups.select(cast).to_numpy().T
