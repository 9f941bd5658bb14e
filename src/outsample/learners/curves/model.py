"""A fitted additive model: a constant, and tables to read between the knots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.data.spelling import date_text
from outsample.learners.outputs import by_class
from outsample.learners.printing import Legend, Printout, number
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.knots import Axis
from outsample.views.rows import Rows

OTHER, MISSING = "other", "missing"
WIDTH = 78  # of a printed table
ABOUT_OTHER = "A gap, or a level that is not listed, is other."


@storable("additive_term")
@dataclass(frozen=True)
class TermTable:
    """A curve, or a pair's table with its second axis running fastest."""

    axes: tuple[Axis, ...]
    values: Annotated[Array, "finite _ _"]  # cells × outputs

    def read(self, rows: Rows) -> Array:
        """Outputs × rows."""
        cells, shares = rows.encoded(self.axes[0])
        for axis in self.axes[1:]:
            across, parts = rows.encoded(axis)
            cells = (cells[:, None] * axis.size + across).reshape(-1, len(rows))
            shares = (shares[:, None] * parts).reshape(-1, len(rows))
        return np.asarray((self.values.T.take(cells, axis=1) * shares).sum(axis=1))

    def check(self) -> None:
        cells = np.prod([axis.size for axis in self.axes])
        require(len(self.axes) in (1, 2) and cells == len(self.values), "a table lacks cells")


@storable("drawn_term")
@dataclass(frozen=True)
class DrawnTerm:
    """The same in the table's words. An axis has knots or levels, and then one more cell."""

    columns: tuple[str, ...]
    points: tuple[tuple[float, ...] | tuple[str, ...], ...]
    values: Annotated[Array, "finite _ _ ..."]  # each axis, then the sums
    dates: tuple[str, ...] = ()  # those of the columns whose knots are days since 1970


@storable("drawn_curves")
@dataclass(frozen=True)
class Curves:
    sums: tuple[str, ...]  # what the terms add to
    terms: tuple[DrawnTerm, ...]


@storable("additive_model")
@dataclass(frozen=True)
class AdditiveModel:
    """There is an output for each class in `seen`, but two classes share one: the second's."""

    constants: Annotated[Array, "finite terms outputs"]
    terms: tuple[tuple[TermTable, ...], ...]  # for each setting, the strongest first
    seen: Annotated[Array, "bool _"]  # for each class; empty for regression

    def predict(self, test: Rows) -> Array:
        sums = np.repeat(self.constants[:, :, None], len(test), axis=2)
        for total, terms in zip(sums, self.terms, strict=True):
            for term in terms:
                total += term.read(test)
        return self._by_class(sums.transpose(0, 2, 1), -np.inf)

    def pick(self, index: int) -> "AdditiveModel":
        return replace(self, constants=self.constants[[index]], terms=(self.terms[index],))

    def sizes(self) -> Array:
        return np.array([len(terms) for terms in self.terms])

    def printout(self, legend: Legend) -> Printout:
        start = self._by_class(self.constants[0], -np.inf)
        titles, constants, _ = legend.as_sums(start, np.empty((0, len(start))))
        drawn = tuple(
            _drawn(term, legend.names, legend.as_sums(start, self._by_class(term.values, 0))[2])
            for term in self.terms[0]
        )
        lines = [
            f"{title} = {number(constant)}" + " + a value from each table" * bool(drawn)
            for title, constant in zip(titles, constants, strict=True)
        ]
        lines += [line for term in drawn for line in _table(term, titles)]
        note = "Interpolate in a straight line between two numbers. Beyond the ends, use the end."
        axes = [axis for term in self.terms[0] for axis in term.axes]
        notes = [note] * any(not axis.category for axis in axes)
        notes += [ABOUT_OTHER] * any(axis.category for axis in axes)
        return Printout(
            "The additive model",
            tuple(lines),
            len(drawn),
            "term",
            tuple(dict.fromkeys(_feature(axis, legend.names) for axis in axes)),
            (*notes, *legend.about_sums(len(titles))),
            drawing=Curves(tuple(titles), drawn),
        )

    def _by_class(self, sums: Array, absent: float) -> Array:
        classes = len(self.seen)
        return by_class(sums, np.flatnonzero(self.seen), classes, absent) if classes else sums


def _feature(axis: Axis, names: Names) -> str:
    return (names.categories if axis.category else names.numbers)[axis.column]


def _drawn(term: TermTable, names: Names, values: Array) -> DrawnTerm:
    features = [_feature(axis, names) for axis in term.axes]
    dates = {name: names.column_of(name) for name in features if names.is_days(name)}
    columns = tuple(dates.get(name, name) for name in features)
    points = (
        tuple(names.levels[axis.column][code] for code in axis.points)
        if axis.category
        else tuple(axis.points.tolist())
        for axis in term.axes
    )
    shape = [axis.size for axis in term.axes]
    return DrawnTerm(columns, tuple(points), values.reshape(*shape, -1), tuple(dates.values()))


def _table(term: DrawnTerm, titles: Sequence[str]) -> Iterator[str]:
    """A curve runs down or across, whichever takes fewer lines. A pair has a table for each sum."""
    down, *across = map(_headings, term.points, (name in term.dates for name in term.columns))
    if not across:
        heads = titles if len(titles) > 1 else ["adds"]
        cells = _cells(term.values)
        upright = _aligned([term.columns[0], *heads], down, cells)
        sideways = _in_bands([term.columns[0], *down], heads, cells.T)
        yield from min(upright, sideways, key=len)
        return
    for at, title in enumerate(titles):
        corner = " by ".join(term.columns) + f", for the {title}" * (len(titles) > 1)
        yield from _in_bands([corner, *across[0]], down, _cells(term.values[..., at]))


def _headings(points: Sequence[float] | Sequence[str], dated: bool) -> list[str]:
    """Levels are quoted, so that none is taken for a number or for the last cell."""
    if isinstance(points[0], str):
        return [*(f'"{level}"' for level in points), OTHER]
    if dated:
        return [*map(date_text, np.array(points)), MISSING]
    knots = np.array(points) / 2
    needed = np.log10(np.abs(knots).max() + 1e-300) - np.log10(np.diff(knots).min(initial=np.inf))
    return [*(f"{knot:z.{int(np.clip(needed + 6, 7, 17))}g}" for knot in points), MISSING]


def _cells(values: Array) -> Array:
    """With as many decimals as give the largest value five figures."""
    largest = np.abs(values).max() or 1.0
    places = 4 - int(np.floor(np.log10(largest)))
    form = f"z.{max(places, 0)}f" if -10 < places < 12 else "z.4e"
    return np.array([[format(value, form) for value in row] for row in values])


def _aligned(head: Sequence[str], names: Sequence[str], cells: Array) -> list[str]:
    rows = [head, *([f"  {name}", *row] for name, row in zip(names, cells, strict=True))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        " | ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])])
        for first, *others in rows
    ]


def _in_bands(head: Sequence[str], names: Sequence[str], cells: Array) -> list[str]:
    """Each band has as many of the columns as a screen has room for."""

    def band(start: int, end: int) -> list[str]:
        return _aligned([head[0], *head[1 + start : 1 + end]], names, cells[:, start:end])

    lines, start, columns = [], 0, cells.shape[1]
    for end in range(1, columns + 1):
        if end == columns or len(band(start, end + 1)[0]) > WIDTH:
            lines += band(start, end)
            start = end
    return lines
