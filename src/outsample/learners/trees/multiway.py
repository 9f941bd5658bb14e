"""Growing a C4.5 tree, and pruning it on the way back up at several confidence factors."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.kernels.growing import DEEPEST
from outsample.kernels.multiway import (
    ABOVE,
    BELOW,
    BRANCHES,
    GAIN,
    RATIO,
    SIZE,
    SLACK,
    expected_errors,
    pass_down,
    rate_tests,
)
from outsample.views.bins import MANY_LEVELS, binned, single_tree_bins
from outsample.views.rows import TrainingSet

LEAF = np.array([[0, 0, 0, 1]])
SIMPLER_BY = 0.1  # a simpler tree wins unless it expects this many more errors


class Part(NamedTuple):
    """The rows, or fractions of rows, that reach a node, and their weight in each class."""

    rows: Array
    weights: Array
    counts: Array  # 1 × classes


class Branch(NamedTuple):
    """A pruned tree, its nodes' class counts, and the errors that it expects."""

    tests: Array
    counts: Array
    errors: float


class Caution(NamedTuple):
    """A confidence factor and its normal quantile."""

    confidence: float
    z: float


def children_of(tests: Array, index: int) -> Iterator[int]:
    """The positions of a node's children."""
    child = index + 1
    for _ in range(tests[index, BRANCHES]):
        yield child
        child += tests[child, SIZE]


class Grower:
    """Grows trees on one training set, where two branches of a test must get `least` rows."""

    def __init__(self, train: TrainingSet, least: float) -> None:
        self.table = table = train.shared(binned, single_tree_bins(len(train)))
        self.least, self.checkpoint = float(least), train.checkpoint
        self.labels = table.target.astype(np.int64)
        is_category = np.arange(len(table.bins)) >= train.features.numbers.shape[1]
        self.multiway = is_category & (table.sizes - 1 <= MANY_LEVELS)
        # A category with nearly a level a row has a high gain, and is kept out of the average.
        typical = ~self.multiway | (table.sizes - 1 < 0.3 * len(train))
        self.averaged = typical if typical.any() else ~typical
        self.tally, self.rated = np.empty((3, table.classes)), np.empty((4, len(table.bins)))
        self.rows, self.weights = np.empty(4 * len(train), np.uint32), np.empty(4 * len(train))

    def trees(self, confidences: Sequence[float]) -> list[Branch]:
        """The pruned tree for each confidence factor."""
        counts = np.bincount(self.labels, self.table.weights, self.table.classes)
        everything = Part(np.arange(len(self.labels)), self.table.weights, counts[None])
        cautions = [Caution(value, -NormalDist().inv_cdf(value)) for value in confidences]
        return self._grown(everything, cautions, 0)[0]

    def _grown(
        self, part: Part, cautions: Sequence[Caution], depth: int
    ) -> tuple[list[Branch], float]:
        """The pruned trees for these rows, and the training errors before any pruning."""
        counts = part.counts[0].tolist()
        wrong = sum(counts) - max(counts)
        splittable = wrong > SLACK and sum(counts) > 2 * self.least - SLACK and depth < DEEPEST
        if splittable and (test := self._best_test(part)):
            grown = [self._grown(each, cautions, depth + 1) for each in self._divided(test, part)]
            if (errors := sum(errors for _, errors in grown)) < wrong - 1e-3:
                children = zip(*(branches for branches, _ in grown), strict=True)
                pairs = zip(children, cautions, strict=True)
                return [self._pruned(test, part, *pair) for pair in pairs], errors
        return [_leaf(part, caution) for caution in cautions], wrong

    def _best_test(self, part: Part) -> list[int] | None:
        """Of the tests whose gain is at least the average, the one with the best gain ratio."""
        self.checkpoint()
        table, bins = self.table, self.table.bins.take(part.rows, axis=1)
        rate_tests(
            bins, bins.argsort(kind="stable"), self.labels[part.rows], part.weights,
            part.counts[0], self.multiway, self.least, self.tally, self.rated,
        )  # fmt: skip
        gains = self.rated[GAIN]
        typical = gains[self.averaged & (gains == gains)]
        if not len(typical):
            return None
        ratios = np.where(gains >= typical.sum() / len(typical) - 1e-3, self.rated[RATIO], 0)
        column = int((ratios > ratios.max() - SLACK).argmax())
        if ratios[column] < SLACK:
            return None
        if self.multiway[column]:
            return [column, 0, int(table.sizes[column]) - 1]
        # The threshold is the last value in the whole table before the middle of the gap.
        below, above = int(self.rated[BELOW, column]), int(self.rated[ABOVE, column])
        middle = table.high[column, below] / 2 + table.low[column, above] / 2
        between = table.high[column, below + 1 : above]
        return [column, below + int(between.searchsorted(middle, "right")), 2]

    def _pruned(
        self, test: list[int], part: Part, children: Sequence[Branch], caution: Caution
    ) -> Branch:
        """A leaf, the busiest child given all the rows, or the test: whichever expects least."""
        leaf, errors = _leaf(part, caution), sum(child.errors for child in children)
        busiest = max(reversed(children), key=lambda child: sum(child.counts[0].tolist())).tests
        raised = leaf.errors
        if len(busiest) > 1:
            raised = expected_errors(busiest, self._passed_down(busiest, part)[0], *caution)
        if leaf.errors <= min(errors, raised) + SIMPLER_BY:
            return leaf
        if raised <= errors + SIMPLER_BY:
            return self._refitted(busiest, 0, part, caution)
        head = [[*test, 1 + sum(len(child.tests) for child in children)]]
        tests = np.concatenate([head, *(child.tests for child in children)])
        counts = np.concatenate([part.counts, *(child.counts for child in children)])
        return Branch(tests, counts, errors)

    def _refitted(self, tests: Array, index: int, part: Part, caution: Caution) -> Branch:
        """A branch that was grown on fewer rows, counted and pruned again on these."""
        if not tests[index, BRANCHES]:
            return _leaf(part, caution)
        self.checkpoint()
        test = tests[index, :SIZE].tolist()
        pairs = zip(children_of(tests, index), self._divided(test, part), strict=True)
        children = [self._refitted(tests, child, each, caution) for child, each in pairs]
        return self._pruned(test, part, children, caution)

    def _divided(self, test: list[int], part: Part) -> list[Part]:
        stump = LEAF.repeat(test[BRANCHES] + 1, axis=0)
        stump[0, :SIZE] = test
        counts, places = self._passed_down(stump, part)
        return [
            Part(self.rows[start:end].copy(), self.weights[start:end].copy(), counts[child, None])
            for child, (start, end, _) in enumerate(places.tolist())
            if child
        ]

    def _passed_down(self, tests: Array, part: Part) -> tuple[Array, Array]:
        size, places = len(part.rows), np.empty((len(tests), 3), np.int64)
        while True:
            self.rows[:size], self.weights[:size] = part.rows, part.weights
            counts = np.zeros((len(tests), self.table.classes))
            if pass_down(self.table, tests, size, self.rows, self.weights, counts, places):
                return counts, places
            room = 2 * len(self.rows)
            self.rows, self.weights = np.empty(room, np.uint32), np.empty(room)


def _leaf(part: Part, caution: Caution) -> Branch:
    return Branch(LEAF, part.counts, expected_errors(LEAF, part.counts, *caution))
