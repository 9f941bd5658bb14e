"""A panel as SVG, to stand inside a page. Matplotlib would take longer than a small study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import pairwise

import numpy as np

from outsample.arrays import Array
from outsample.report.plots.labels import FONT, LINE, fitted, round_ticks, told_apart, width
from outsample.report.plots.panel import FAINT, GREY, Area, Axis, Line, Numbers, Panel, Text
from outsample.report.text import plain

GAP = 6
KEY = 24  # the width of a sample in the legend
NAMES = 0.45  # the share of a panel that an axis's names may take
_CORNERS = {
    "^": [(0, -1.1), (1.1, 0.9), (-1.1, 0.9)],
    "v": [(0, 1.1), (1.1, -0.9), (-1.1, -0.9)],
    "s": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "D": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    "P": [
        (0, -1.4),
        (0.4, -0.4),
        (1.4, 0),
        (0.4, 0.4),
        (0, 1.4),
        (-0.4, 0.4),
        (-1.4, 0),
        (-0.4, -0.4),
    ],
}


@dataclass(frozen=True)
class _Scale:
    """From values to pixels."""

    limits: tuple[float, float]
    ends: tuple[float, float]

    def __call__(self, values: Numbers | float) -> Array:
        (low, high), (start, end) = self.limits, self.ends
        with np.errstate(over="ignore", invalid="ignore"):
            shares = (np.asarray(values, float) - low) / (high - low)
        return np.asarray(start + (end - start) * shares.clip(-100, 100))

    def ticks(self, axis: Axis) -> list[tuple[float, str]]:
        ticks = dict(enumerate(axis.names)) or axis.ticks
        found = round_ticks(*self.limits, axis.whole) if ticks is None else ticks
        return [(float(self(value)), words) for value, words in found.items()]


def svg(panel: Panel) -> str:
    """The legend comes first. The axes' labels take the room they need, and the data the rest."""
    across, down = panel.size
    legend, top = _legend(panel.legend, across)
    x_title = fitted(panel.x.title, across - GAP, 2) * bool(panel.x.title)
    y_title = fitted(panel.y.title, down - GAP, 2) * bool(panel.y.title)

    y = _Scale(panel.limits("y"), (top + down - LINE * len(x_title) - LINE - GAP, top + GAP))
    widest = max((width(line) for each in _rows(panel, y, 0) for line in each.lines), default=0)
    left = LINE * len(y_title) + widest + (2 * GAP if widest else 1)
    x = _Scale(panel.limits("x"), (left, across - GAP))
    columns, depth = _columns(panel, x, y.ends[0] + GAP)
    height = y.ends[0] + GAP + depth + LINE * len(x_title) + 2

    below = _centred(sum(x.ends) / 2, x_title, 0, across), height - 1 - LINE * len(x_title) / 2
    beside = 1 + LINE * len(y_title) / 2, _centred(sum(y.ends) / 2, y_title, top, height)
    texts = [
        *(replace(m, x=float(x(m.x)), y=float(y(m.y))) for m in panel.marks if isinstance(m, Text)),
        *columns,
        *_rows(panel, y, left - GAP),
        Text(*below, x_title, colour=GREY),
        Text(*beside, y_title, colour=GREY, rotation=90),
    ]
    name = escape(plain(f"{panel.title}. {panel.description}"))
    return (
        f'<svg role="img" aria-label="{name}" width="{across:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {across:.0f} {height:.0f}" font-size="{FONT}">'
        f"{''.join([*legend, *_data(panel, x, y), *map(_text, texts)])}</svg>"
    )


def _data(panel: Panel, x: _Scale, y: _Scale) -> Iterator[str]:
    """An inner <svg> clips the marks to the axes."""
    (left, right), (bottom, top) = x.ends, y.ends
    if not panel.x.hidden:
        yield _shape(Line([left, right], [bottom, bottom], FAINT, width=1))
    if not panel.y.hidden:
        yield _shape(Line([left, left], [bottom, top], FAINT, width=1))
    place = f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
    yield f"<svg {place}>"
    for mark in panel.marks:
        if not isinstance(mark, Text):
            yield _shape(replace(mark, x=x(mark.x) - left, y=y(mark.y) - top))
    yield "</svg>"


def _legend(marks: Sequence[Line | Area], room: float) -> tuple[list[str], float]:
    """Its entries, which flow like words, and its height."""
    parts, x, y, bottom = [], 0.0, 0.0, 0.0
    names = told_apart([mark.label for mark in marks], room - KEY - 2 * GAP, 2)
    for mark, lines in zip(marks, names, strict=True):
        length = KEY + GAP + max(map(width, lines))
        if x and x + length > room:
            x, y = 0, bottom
        middle = y + 1 + LINE * len(lines) / 2
        if isinstance(mark, Area):
            corners = np.array([[4, KEY, KEY, 4], [-5, -5, 5, 5]])
            parts.append(_shape(replace(mark, x=x + corners[0], y=middle + corners[1])))
        else:
            parts.append(_shape(replace(mark, x=[x + 1, x + KEY], y=[middle] * 2, marker="")))
            parts.append(_shape(replace(mark, x=[x + KEY / 2], y=[middle], width=0)))
        parts.append(_text(Text(x + KEY + GAP - 1, middle, lines, "start")))
        x, bottom = x + length + GAP, max(bottom, y + 2 + LINE * len(lines))
    return parts, bottom


def _rows(panel: Panel, y: _Scale, right: float) -> list[Text]:
    """The labels up the side."""
    ticks = _thinned(y.ticks(panel.y), LINE - 1)
    pitch = min((abs(b - a) for (a, _), (b, _) in pairwise(ticks)), default=LINE)
    lines = int(np.clip(pitch // LINE, 1, 3))
    names = told_apart([words for _, words in ticks], NAMES * panel.size[0], lines)
    return [Text(right, at, name, "end", GREY) for (at, _), name in zip(ticks, names, strict=True)]


def _columns(panel: Panel, x: _Scale, top: float) -> tuple[list[Text], float]:
    """The labels along the bottom, and their height. Crowded names stand upright.

    So do numbers too wide for two to fit, since one number is no scale.
    """
    ticks = [(at, plain(words)) for at, words in x.ticks(panel.x)]
    level = [(_centred(at, [words], 0, panel.size[0]), words) for at, words in ticks]
    kept = _thinned(level, GAP + max((width(words) for _, words in ticks), default=0))
    level_will_do = len(kept) == len(ticks) > 1 if panel.x.names else len(kept) >= len(ticks[:2])
    if level_will_do:
        return [Text(at, top + LINE / 2, [words], colour=GREY) for at, words in kept], LINE
    ticks = _thinned(ticks, LINE - 1)
    names = told_apart([words for _, words in ticks], NAMES * panel.size[0])
    texts = [
        Text(at, top, name, "end", GREY, rotation=90)
        for (at, _), name in zip(ticks, names, strict=True)
    ]
    return texts, GAP + max(width(name) for [name] in names)


def _thinned(ticks: list[tuple[float, str]], least: float) -> list[tuple[float, str]]:
    """Every tick, or every second or third, so that they are at least this far apart."""
    zero = next((n for n, (_, words) in enumerate(ticks) if words == "0"), 0)  # which stays
    choices = (ticks[zero % stride :: stride] for stride in range(1, len(ticks) + 2))
    return next(c for c in choices if all(abs(b - a) >= least for (a, _), (b, _) in pairwise(c)))


def _centred(place: float, lines: Sequence[str], start: float, end: float) -> float:
    """As near the place as these lines can be centred without passing either end."""
    half = max(map(width, lines), default=0) / 2 + 1
    return float(min(max(place, start + half), end - half))


def _shape(mark: Line | Area) -> str:
    x, y = np.asarray(mark.x, float), np.asarray(mark.y, float)
    if isinstance(mark, Area):
        return f'<path d="{_path(x, y)}" fill="{mark.colour}" fill-opacity="{mark.alpha:g}"/>'
    stroke = ""
    if mark.width:
        path = _path(x.repeat(2)[:-1], y.repeat(2)[1:]) if mark.steps else _path(x, y)
        dashes = " ".join(f"{mark.width * length:.1f}" for length in mark.dashes) or "none"
        stroke = (
            f'<path d="{path}" fill="none" stroke="{mark.colour}" stroke-width="{mark.width:g}" '
            f'stroke-opacity="{mark.alpha:g}" stroke-dasharray="{dashes}" stroke-linejoin="round"/>'
        )
    return stroke + (_markers(mark, x, y) if mark.marker else "")


def _markers(mark: Line, x: Array, y: Array) -> str:
    known, radius = np.isfinite(x + y), mark.size / 2
    x, y = x[known], y[known]
    shape = f'<circle cx="{{:.1f}}" cy="{{:.1f}}" r="{radius:g}"/>'
    if mark.marker in _CORNERS:
        corners = radius * np.array(_CORNERS[mark.marker])
        sides = " ".join(f"{side:.1f}" for side in np.diff(corners, axis=0).ravel())
        shape, x, y = (
            f'<path d="M{{:.1f}} {{:.1f}}l{sides}z"/>',
            x + corners[0, 0],
            y + corners[0, 1],
        )
    paint = f'fill="white" stroke="{mark.colour}"' if mark.hollow else f'fill="{mark.colour}"'
    shapes = "".join(map(shape.format, x.tolist(), y.tolist()))
    return f'<g {paint} fill-opacity="{mark.alpha:g}">{shapes}</g>'


def _path(x: Array, y: Array) -> str:
    known = np.isfinite(x + y)
    moves = np.where(np.r_[False, known[:-1]][: len(known)], " ", "M")[known]
    return "".join(map("{}{:.1f} {:.1f}".format, moves, x[known].tolist(), y[known].tolist()))


def _text(text: Text) -> str:
    height, parts = LINE * len(text.lines), []
    if text.box:
        length = max(map(width, text.lines))
        start = text.x - length * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
        parts.append(
            f'<rect x="{start - 4:.1f}" y="{text.y - height / 2 - 2:.1f}" width="{length + 8:.1f}" '
            f'height="{height + 4}" rx="4" fill="white" stroke="{text.box}"/>'
        )
    turn = f' transform="rotate({-text.rotation:.1f} {text.x:.1f} {text.y:.1f})"'
    for number, line in enumerate(text.lines):
        baseline = text.y - height / 2 + LINE * (number + 0.5) + 0.35 * FONT
        parts.append(
            f'<text x="{text.x:.1f}" y="{baseline:.1f}" text-anchor="{text.anchor}" '
            f'fill="{text.colour}"{turn * bool(text.rotation)}>{escape(plain(line))}</text>'
        )
    return "".join(parts)
