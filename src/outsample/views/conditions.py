"""Conditions on one column, such as `age > 50`, and all those that a training set offers."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.data.spelling import levels_text, spelling
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.bins import Binned, Ranks, binned, ranks
from outsample.views.rows import TrainingSet

BINS = 63
MOST_LEVELS = 6  # that one condition names
Test = Literal["<=", ">", "in", "known"]


@storable("condition")
@dataclass(frozen=True)
class Condition:
    """A gap or an unseen level fails every test, and so meets every negated condition."""

    column: int  # among the numbers, and then the categories
    test: Test
    threshold: float = 0.0  # a value from the training rows, so it prints short and exact
    levels: tuple[int, ...] = ()  # the codes that pass, for a category
    negated: bool = False

    def check(self) -> None:
        require(self.test in get_args(Test), "a condition has an unknown test")
        require(min(self.column, 0, *self.levels) == 0, "a condition has a negative index")

    def holds(self, features: Features) -> Array:
        """Whether each row meets it."""
        if self.levels:
            codes = features.codes[:, self.column - features.numbers.shape[1]]
            passed = (codes == np.array(self.levels)[:, None]).any(axis=0)
        elif self.test == "known":
            passed = ~np.isnan(features.numbers[:, self.column])
        else:
            compare = np.greater if self.test == ">" else np.less_equal
            passed = compare(features.numbers[:, self.column], self.threshold)
        return np.asarray(passed != self.negated)

    def name(self, names: Names) -> str:
        return (*names.numbers, *names.categories)[self.column]

    def words(self, names: Names) -> str:
        name, written = spelling(self.name(names), names, exactly)
        if self.test == "known":
            return f"{name} is {'missing' if self.negated else 'known'}"
        if self.test != "in":
            test = ">" if (self.test == ">") != self.negated else "<="
            return f"{name} {test} {written(self.threshold)}" + " or missing" * self.negated
        if len(self.levels) == 1:
            return f"{name} {'!=' if self.negated else '='} {self._levels(names)}"
        return f"{name} {'not in' if self.negated else 'in'} {{{self._levels(names)}}}"

    def small_print(self, names: Names) -> str | None:
        """What its words leave unsaid."""
        if self.test != "known" or not self.levels:
            return None
        return f"Any {self.name(names)} outside {{{self._levels(names)}}} counts as missing."

    def _levels(self, names: Names) -> str:
        labels = names.levels[self.column - len(names.numbers)]
        return levels_text(labels[code] for code in self.levels)


class Spans(NamedTuple):
    """Conditions as the kernels read them: a row meets one if its cell is from start up to stop."""

    column: Array
    start: Array
    stop: Array
    negated: Array


@dataclass(frozen=True)
class Offered:
    """Every condition worth trying on a training set, whose rows are in the order of `table`."""

    table: Binned
    ranks: Ranks
    offsets: Array  # of each column's bins among all the bins, and then their count
    cells: Array  # uint32, rows × columns: the bin plus the column's offset
    spans: Spans

    def __len__(self) -> int:
        return len(self.spans.column)

    def holds(self, index: int) -> Array:
        """Whether each training row meets that condition."""
        column, start, stop, negated = (int(part[index]) for part in self.spans)
        bins, offset = self.table.bins[column], int(self.offsets[column])
        return np.asarray(((bins >= start - offset) & (bins < stop - offset)) != negated)

    def condition(self, index: int) -> Condition:
        """The same for any rows."""
        column, start, stop, negated = (int(part[index]) for part in self.spans)
        first, last = start - self.offsets[column], stop - 1 - self.offsets[column]
        low, high = self.table.low[column], self.table.high[column]
        found = Condition(column, "known", negated=bool(negated))
        whole = first == 1 and stop == self.offsets[column + 1]
        if (category := column - len(self.table.sizes) + len(self.ranks.ranks)) >= 0:
            places = self.ranks.ranks[category]
            levels = np.flatnonzero((places >= low[first]) & (places <= high[last]))
            return replace(found, test="known" if whole else "in", levels=tuple(levels.tolist()))
        if whole:
            return found
        if first == 1:
            return replace(found, test="<=", threshold=float(high[last]))
        return replace(found, test=">", threshold=float(high[first - 1]))


def offered(train: TrainingSet) -> Offered:
    """Either side of each cut of a number, single levels, and the levels that rank first or last.

    Each is offered once: where a column has no gaps, most negations are other conditions.
    """
    table = train.shared(binned, BINS)
    offsets = np.r_[0, table.sizes.cumsum()]
    column = np.repeat(np.arange(len(table.sizes)), table.sizes - 1)
    at, last = np.arange(len(column)) + column + 1 - offsets[column], table.sizes[column] - 1
    gapped = (table.bins.min(axis=1) == 0)[column]
    category = column >= train.features.numbers.shape[1]
    widest = np.where(category, np.minimum(np.where(gapped, last, last // 2), MOST_LEVELS), last)
    # Up to a bin, from it on, and the bin alone.
    firsts, lasts = np.array([np.ones_like(at), at, at]), np.array([at, last, at])
    widths = lasts - firsts + 1
    kept = np.array([at < last, at > 1, category & (at > 1) & (at < last)]) & (widths <= widest)
    kept[0] |= gapped & (at == last)
    negatable = kept & (gapped | (category & (2 * widths < last)))
    negated, kind, place = np.nonzero([kept, negatable])
    start, stop = (offsets[column[place]] + ends[kind, place] for ends in (firsts, lasts + 1))
    cells = np.add(table.bins.T, offsets[:-1].astype(np.uint32), order="C")
    spans = Spans(column[place], start, stop, negated.astype(bool))
    return Offered(table, train.shared(ranks), offsets, cells, spans)


def exactly(value: float) -> str:
    """The shortest figures that read back as this very number."""
    return repr(float(value) + 0.0).removesuffix(".0")
