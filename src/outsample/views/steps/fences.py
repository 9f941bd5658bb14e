"""Fences around each number, so that one wild cell can neither bend a fit nor explode a prediction.

A cell beyond a fence is read as the nearest end of the column's ordinary range. It is not left at
the fence itself, which is so far out that one such row would still outweigh thousands of others.
A cell ten times further out still is no measurement at all, and is read as the median.

A monotone column is simply clipped at its fences, since a larger cell may never read as a smaller.
"""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.step import Step

LEAST_STRETCH, MOST_STRETCH = 3.0, 30.0
LIGHT_TAIL = 0.25  # about what Hill's estimate gives for a small normal sample
ABSURD = 10.0  # times a fence's distance from the range
MOST_WILD = 10  # cells at each end; more than that are a part of the column, and can be learned
TAIL = 60  # the cells at each end whose spacing shows how heavy the tail is
FEWEST_CELLS = 10  # that differ from the median, to tell what is ordinary
DATE_MARGIN = 50 * 365.25  # a date's trend and cycles are meant to be extrapolated
SORTED_CELLS = 4_000_000  # at once, which bounds the memory


class Ranges(NamedTuple):
    """Each column's lowest and highest ordinary value, as 2 × columns, and its median."""

    ends: Array
    stretch: Array  # how many times its length the range may grow at that end, by its tail
    medians: Array

    @np.errstate(over="ignore")
    def stretched(self, power: float = 1.0) -> Array:
        """The fences or, with a power below 1, nearer limits."""
        margin = (self.stretch**power - 1) * (self.ends[1] - self.ends[0])
        return np.asarray(self.ends + [[-1], [1]] * margin)


@storable("fences")
@dataclass(frozen=True)
class Fences:
    ends: Annotated[Array, "float 2 numbers"]
    fences: Annotated[Array, "float 2 numbers"]
    medians: Annotated[Array, "float numbers"]

    @classmethod
    def of(cls, features: Features, power: float = 1.0) -> "Fences":
        """With a `power` below 1, they are nearer."""
        ranges = ordinary_ranges(features.numbers)
        limits = ranges.stretched(power)
        if dates := features.names.dates:
            dated = np.isin(features.names.numbers, dates)
            limits[0, dated] = np.minimum(limits[0], ranges.ends[0] - DATE_MARGIN)[dated]
            limits[1, dated] = np.maximum(limits[1], ranges.ends[1] + DATE_MARGIN)[dated]
        return cls(ranges.ends, limits, ranges.medians)

    def apply(self, features: Features) -> Rows:
        rows, columns = self.beyond(features.numbers)
        if not len(rows):
            return Rows(features)
        numbers = features.numbers.copy()
        cells = numbers[rows, columns]
        end, fence = (np.clip(cells, *limits[:, columns]) for limits in (self.ends, self.fences))
        absurd = np.abs(cells / ABSURD - end / ABSURD) > np.abs(fence - end)
        usual = np.where(absurd, self.medians[columns], end)
        numbers[rows, columns] = np.where(features.names.directions[columns], fence, usual)
        return Rows(replace(features, numbers=numbers))

    def renamed(self, names: Names) -> Names:
        return names

    def beyond(self, numbers: Array) -> tuple[Array, ...]:
        """The rows and the columns of the wild cells."""
        outside = (numbers < self.fences[0]) | (numbers > self.fences[1])
        return np.nonzero(outside if outside.any() else outside[:0])


def fences(train: TrainingSet) -> tuple[Step, TrainingSet | None]:
    """Learn the step. Rows with no wild cell stay as they are, with all that they have shared.

    They are then None: a training set that kept itself would not be freed when it is dropped.
    """
    step = Fences.of(train.features)
    if train.features.names.monotone:
        step = _drawn_in(step, train)
    held = step.apply(train.features).features
    return step, None if held is train.features else train.with_features(held)


def _drawn_in(step: Fences, train: TrainingSet) -> Fences:
    """Where a monotone column has a wild training cell, its fence moves to the ordinary end."""
    numbers, (low, high) = train.features.numbers, step.fences
    wild = np.array([(numbers < low).any(axis=0), (numbers > high).any(axis=0)])
    return replace(step, fences=np.where(wild & (train.directions != 0), step.ends, step.fences))


def ordinary_ranges(numbers: Array) -> Ranges:
    """The range of each column without its wild cells. An empty column has NaN."""
    width = max(1, SORTED_CELLS // max(len(numbers), 1))
    blocks = (numbers[:, at : at + width] for at in range(0, max(numbers.shape[1], 1), width))
    return Ranges(*map(np.hstack, zip(*map(_ranges, blocks), strict=True)))


def _ranges(numbers: Array) -> Ranges:
    ordered = np.array(numbers.T, order="C")
    ordered.sort(axis=1)  # gaps go last
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)[:, None]
    # Cells at the median are not counted, so a column that is mostly zero is judged on the rest.
    median = np.take_along_axis(ordered, last // 2, axis=1)
    varied = np.count_nonzero((ordered < median) | (ordered > median), axis=1)
    ranks = np.minimum(np.arange(TAIL + 1), last)
    lowest, highest = (np.take_along_axis(ordered, at, axis=1) for at in (ranks, last - ranks))
    suspects = np.where(varied < FEWEST_CELLS, 0, np.minimum(-(-varied // 25), MOST_WILD))
    (low, below), (high, above) = (
        _upper_end(top, bottom, suspects, varied)
        for top, bottom in ((-lowest, -highest), (highest, lowest))
    )
    return Ranges(np.array([-low, high]), np.array([below, above]), median[:, 0])


@np.errstate(all="ignore")
def _upper_end(top: Array, bottom: Array, suspects: Array, varied: Array) -> tuple[Array, Array]:
    """The highest ordinary value and the stretch, from the extreme cells, outermost first.

    A cell is wild if it alone, or with those above it, stretches the range more than its tail
    explains. The tail's weight is Hill's estimate, from the cells just below the suspects.
    """
    columns, rank = np.arange(len(top)), np.arange(1, TAIL + 1)
    lengths = top - bottom[columns, suspects, None]
    growth = lengths[:, :-1] / lengths[:, 1:]
    suspect = rank <= suspects[:, None]
    tail = ~suspect & (rank < varied[:, None] // 4) & np.isfinite(growth)
    weight = np.sum(rank * np.log(growth), axis=1, where=tail) / tail.sum(axis=1)
    # By chance, the next cell of such a tail goes this far less than once in e^5 times.
    stretch = LEAST_STRETCH * np.exp(5 * np.maximum(weight - LIGHT_TAIL, 0))
    stretch = np.fmin(stretch, MOST_STRETCH)  # also where too few cells show the tail
    wild = np.max(rank * (suspect & (growth > stretch[:, None])), axis=1, initial=0)
    return top[columns, wild], stretch


def target_range(target: Array) -> tuple[float, float]:
    """Where such a target can lie: 0 bounds one that never crosses it, and 1 bounds a share.

    A percentage shows itself by reaching 100 more than once, and never passing it.
    """
    low, high = target.min(), target.max()
    if low >= 0 and high == 100 and np.count_nonzero(target == high) > 1:
        return 0.0, 100.0
    if low >= 0:
        return 0.0, 1.0 if high <= 1 else np.inf
    return -np.inf, 0.0 if high <= 0 else np.inf


def prediction_fences(train: TrainingSet, explodes: bool) -> tuple[float, float] | None:
    """Bounds on a predicted number, since a product of fenced columns can still be huge.

    A learner that `explodes` does so in just the rows of a heavy tail, so it gets no room for one.
    """
    if train.classes or train.queries is not None:
        return None
    # No true value is called wild: a rare large one may be just what a row is like.
    ranges = ordinary_ranges(train.target[:, None])
    ranges = ranges._replace(ends=np.array([[train.target.min()], [train.target.max()]]))
    if explodes:
        ranges = ranges._replace(stretch=np.minimum(ranges.stretch, LEAST_STRETCH))
    low, high = np.clip(ranges.stretched()[:, 0], *target_range(train.target))
    return float(low), float(high)
