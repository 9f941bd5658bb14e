"""Every column as a few states: a category's levels, or a number's supervised bins."""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.data.features import Features, Names
from outsample.data.spelling import level_text, spelling
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.bins import Binned, binned
from outsample.views.conditions import BINS, exactly
from outsample.views.native import seen_levels
from outsample.views.rows import TrainingSet

CELLS_AT_ONCE = 2**21  # columns × bins × classes
ROUNDING = 1e-9


@storable("column_states")
@dataclass(frozen=True)
class States:
    """A number has `cuts`, each the top of its bin. A category has the codes of its `levels`."""

    column: int  # among the numbers, and then the categories
    cuts: Annotated[Array, "known _"]
    levels: Annotated[Array, "index _"]

    def check(self) -> None:
        require(self.column >= 0, "a column's place is negative")

    def __len__(self) -> int:
        return len(self.levels) or len(self.cuts) + 1

    def apply(self, features: Features) -> Array:
        """Each row's state. A gap or an unseen level gets the one after the last."""
        if len(self.levels):
            codes = features.codes[:, self.column - features.numbers.shape[1]]
            return positions(codes, self.levels)
        return np.searchsorted(np.append(self.cuts, np.inf), features.numbers[:, self.column])

    def name(self, names: Names) -> str:
        return (*names.numbers, *names.categories)[self.column]

    def words(self, names: Names) -> list[str]:
        """Each state as a condition."""
        name, written = spelling(self.name(names), names, exactly)
        if len(self.levels):
            labels = names.levels[self.column - len(names.numbers)]
            return [f"{name} = {level_text(labels[code])}" for code in self.levels]
        cuts = [*map(written, self.cuts)]
        between = (f"{low} < {name} <= {high}" for low, high in itertools.pairwise(cuts))
        return [f"{name} <= {cuts[0]}", *between, f"{name} > {cuts[-1]}"]


def states(train: TrainingSet, penalty: float = 1.0) -> list[States]:
    """For the columns that have more than one. A lower `penalty` gives numbers more cuts."""
    numbers, none = train.features.numbers.shape[1], np.empty(0, np.int64)
    found = []
    if numbers:
        table = train.shared(binned, BINS)
        stride = max(CELLS_AT_ONCE // (BINS * train.classes), 1)
        for start in range(0, numbers, stride):
            train.checkpoint()
            columns = range(start, min(start + stride, numbers))
            cuts = _entropy_cuts(_running_counts(table, columns), penalty)
            tops = zip(columns, cuts, strict=True)
            found += [States(at, table.high[at, np.flatnonzero(cut)], none) for at, cut in tops]
    for at, levels in enumerate(train.shared(seen_levels), numbers):
        found.append(States(at, np.empty(0), levels))
    return [each for each in found if len(each) > 1]


def x_log_x(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1e-30)))


def _running_counts(table: Binned, columns: range) -> Array:
    """Classes × columns × bins: the weight in that bin and the lower ones, without the gaps."""
    offsets = table.target.astype(np.int64) * (BINS + 1)
    size = table.classes * (BINS + 1)
    counts = np.array(
        [np.bincount(offsets + table.bins[at], table.weights, size) for at in columns]
    )
    counts = counts.reshape(len(columns), table.classes, -1).swapaxes(0, 1)
    counts[:, :, 0] = 0
    return np.asarray(counts.cumsum(axis=2))


def _entropy_cuts(running: Array, penalty: float) -> Array:
    """Columns × bins: whether to cut above it, by Fayyad and Irani's minimum description length.

    All the pieces of all the columns are split together, a generation at a time.
    """
    cuts = np.zeros(running.shape[1:], bool)
    column = np.arange(len(cuts))
    low, high = np.zeros_like(column), np.full_like(column, BINS)
    while len(column):
        piece = np.arange(len(column))
        bins = np.clip(np.arange(BINS + 1), low[:, None], high[:, None])
        below = running[:, column[:, None], bins] - running[:, column, low, None]
        above = below[:, :, -1:] - below
        left = _information(below) + _information(above)
        best = np.argmax(left <= left.min(axis=1, keepdims=True) + ROUNDING, axis=1)
        parts = np.stack([below[:, :, -1], below[:, piece, best], above[:, piece, best]], axis=1)
        sizes, information = parts.sum(axis=0), _information(parts)
        present = np.maximum(np.count_nonzero(parts > ROUNDING, axis=0), 1)
        entropies = present * information / np.maximum(sizes, ROUNDING)
        price = np.log(np.maximum(sizes[0] - 1, 1)) + entropies[1] + entropies[2] - entropies[0]
        price += present[0] * np.log(3) + np.log1p(-2 * 3.0 ** -present[0])
        split = information[0] - left[piece, best] > np.maximum(penalty * price, ROUNDING)
        column, low, best, high = (each[split] for each in (column, low, best, high))
        cuts[column, best] = True
        column, low, high = np.tile(column, 2), np.append(low, best), np.append(best, high)
    return cuts


def _information(counts: Array) -> Array:
    """Rows times entropy, for class counts along the first axis."""
    return np.asarray(x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0))
