"""Words and numbers fitted to the room that a plot has for them, in pixels."""

import functools
import math
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from outsample.numerals import figure, number
from outsample.report.text import plain

FONT, LINE = 11, 14  # the size of the letters, and the height of a line
MOST_LETTERS = 400  # more than any label has room for
_BREAK = re.compile(r".*[ _/,-]")


def width(words: str) -> float:
    """The reader's font is unknown, so this is about that of the widest common one, DejaVu Sans."""
    return FONT * sum(map(_ems, words))


def fitted(words: str, room: float, lines: int = 1) -> list[str]:
    """On at most so many lines. What must go is the middle, as names often differ at the end."""
    rest, done = plain(words), list[str]()
    while len(done) < lines - 1 and width(rest) > room:
        line = _start(rest, room)
        if (word := _BREAK.match(line)) and 2 * word.end() > len(line):
            line = word[0]
        done.append(line.rstrip())
        rest = rest[len(line) :].lstrip()
    if width(rest) > room:
        end = _start(rest[::-1], room / 3)[::-1].lstrip()
        rest = f"{_start(rest, room - width('…' + end)).rstrip()}…{end}"
    return [*done, rest]


def told_apart(names: Sequence[str], room: float, lines: int = 1) -> list[list[str]]:
    """Each name fitted. Those that would then read alike lose their common start instead."""
    cut = [fitted(name, room, lines) for name in names]
    for alike, times in Counter(map(tuple, cut)).items():
        places = [at for at, each in enumerate(cut) if tuple(each) == alike] if times > 1 else []
        if len(whole := {names[at] for at in places}) > 1:
            start = max(len(os.path.commonprefix([*whole])) - 3, 0)  # noqa: RUF071 (no paths)
            rests = [names[at][start:] for at in places]
            if start:
                shorter = told_apart(rests, room - width("…"), lines)
                again = [[f"…{first}", *others] for first, *others in shorter]
            else:
                again = [[_start(plain(rest), room - width("…")) + "…"] for rest in rests]
            for at, each in zip(places, again, strict=True):
                cut[at] = each
    return cut


def round_ticks(start: float, end: float, whole: bool = False) -> dict[float, str]:
    """Three to six round numbers between these."""
    low, high = sorted((start, end))
    rough = max((high - low) / 5.5, 1.0 if whole else 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
    values = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return dict(zip(values, tick_labels(values), strict=True))


def tick_labels(values: Sequence[float]) -> list[str]:
    """Evenly spaced numbers, with the decimals that tell them apart."""
    if len(values) < 2:
        return [*map(figure, values)]
    decimals = -math.floor(math.log10(abs(values[1] - values[0])) + 1e-3)
    if decimals <= 0 and max(map(abs, values)) < 10_000:  # which may be years
        return [*map(number, values)]
    if -decimals > 12 or decimals > 10:  # each has its own power of ten
        return [number(value, 4) for value in values]
    return [figure(value, decimals) for value in values]


def _start(words: str, room: float) -> str:
    used = 0.0
    for at, letter in enumerate(words[:MOST_LETTERS]):
        used += FONT * _ems(letter)
        if used > room:
            return words[:at]
    return words[:MOST_LETTERS]


@functools.lru_cache(4096)
def _ems(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if ord(letter) > 0xFFFF:
        return 1.3
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mMW%@…—жшщюфЖШЩЮМФЫ":
        return 1
    if letter in "iljI.,:;'|!ftr()[]-/ ":
        return 0.36
    return 0.82 if letter in "w<>=+−→≤≥&#мы" else 0.72 if letter.isupper() else 0.64
