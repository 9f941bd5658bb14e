"""Growing a decision list, one rule at a time.

As in RIPPER, a rule is grown by FOIL's information gain and the list is held short by its
description length. Unlike there, a rule is pruned to its best subset of conditions and may go
anywhere in the list, so that every list on the way is a good one of its length.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.kernels.conditions import ROUNDING, grow_rule
from outsample.views.conditions import Offered

PRIOR_ROWS = 2.0  # that each rule's class shares borrow from all the rows
SPREADS = (-1.3, 0.0, 1.3)  # a new rule aims at a number this many deviations from the mean
MOST_STEPS = 1_000
NOTHING = 1e-9  # of weight, or of variance


class Grown(NamedTuple):
    """A list. The arrays have a row for each rule, and then one for the rows that meet none."""

    rules: tuple[tuple[int, ...], ...]  # conditions, by their place among those offered
    values: Array  # class shares, or the mean
    weights: Array


class Proposal(NamedTuple):
    worth: float  # positive, if it shortens the description
    rule: tuple[int, ...] = ()
    place: int = 0
    covers: Array = np.empty(0, bool)


class Classes:
    """A group of rows is summed up by its weight in each class."""

    def __init__(self, target: Array, weights: Array, classes: int) -> None:
        self.target, self.weights, self.classes = target.astype(np.int64), weights, classes
        self.prior = PRIOR_ROWS * np.bincount(self.target, weights, classes) / weights.sum()
        self.aims = np.flatnonzero(self.prior).tolist()

    def sums(self, groups: Array, count: int) -> Array:
        cells = np.bincount(self.target * count + groups, self.weights, self.classes * count)
        return cells.reshape(self.classes, count)

    def sizes(self, sums: Array) -> Array:
        return np.asarray(sums.sum(axis=0))

    def values(self, sums: Array) -> Array:
        return np.asarray((sums.T + self.prior) / (self.sizes(sums).T + PRIOR_ROWS)[..., None])

    def losses(self, sums: Array, errors: Array) -> Array:
        """Each group's negative log-likelihood."""
        sizes, prior = self.sizes(sums), self.prior.reshape(-1, *[1] * (sums.ndim - 1))
        own = (sums * np.log(sums + (prior + NOTHING))).sum(axis=0)
        return np.asarray(sizes * np.log(sizes + PRIOR_ROWS) - own)

    def errors(self, sums: Array, groups: Array) -> Array:
        """Each row's weighted Brier score."""
        shares = self.values(sums)
        table = np.square(shares).sum(axis=1, keepdims=True) - 2 * shares + 1
        return np.asarray(self.weights * table.take(groups * self.classes + self.target))

    def errors_under(self, aim: int, rows: Array) -> Array:
        """The same, under a new rule with this aim."""
        return np.asarray(2 * self.weights * (self.target != aim))


class Numbers:
    """A group of rows is summed up by its weight, and its total of the rescaled target."""

    aims = range(len(SPREADS))

    def __init__(self, target: Array, weights: Array) -> None:
        self.centre = np.average(target, weights=weights)
        self.scale = np.abs(target - self.centre).max() or 1.0
        self.target, self.weights = (target - self.centre) / self.scale, weights
        self.weighted = self.target * weights

    def sums(self, groups: Array, count: int) -> Array:
        return np.array([np.bincount(groups, w, count) for w in (self.weights, self.weighted)])

    def sizes(self, sums: Array) -> Array:
        return np.asarray(sums[0])

    def values(self, sums: Array) -> Array:
        return np.asarray(self.centre + self.scale * sums[1] / sums[0])[:, None]

    def losses(self, sums: Array, errors: Array) -> Array:
        """Up to a constant, for normal errors of the present variance."""
        variance = errors.sum() / len(errors) + NOTHING**2
        return np.asarray(np.square(sums[1]) / np.maximum(sums[0], NOTHING) / (-2 * variance))

    def errors(self, sums: Array, groups: Array) -> Array:
        return np.asarray(self.weights * np.square(self.target - (sums[1] / sums[0])[groups]))

    def errors_under(self, aim: int, rows: Array) -> Array:
        target, shares = self.target[rows], self.weights[rows] / self.weights[rows].sum()
        mean = shares @ target
        value = mean + SPREADS[aim] * np.sqrt(shares @ np.square(target - mean))
        return np.asarray(self.weights * np.square(self.target - value))


class Covering:
    """A list as it grows. A condition costs `penalty` times what it takes to name one."""

    def __init__(self, offered: Offered, longest: int, least_rows: int, penalty: float) -> None:
        *_, target, weights, classes = offered.table
        self.outcome = Classes(target, weights, classes) if classes else Numbers(target, weights)
        self.offered, self.longest, self.least_rows = offered, longest, least_rows
        self.price = penalty * np.log(len(offered) + 2)
        self.totals = np.empty((offered.offsets[-1] + 1, 2))
        self.rules: list[tuple[int, ...]] = []
        self.owners = np.zeros(len(target), np.int64)  # the first rule that each row meets
        self._add_up()

    def lists(self) -> Iterator[Grown]:
        """The empty list, and then each that follows, until no rule is worth its price."""
        # A rule is grown for each aim, on all the rows or on those that no rule covers. What one
        # was last worth is taken as its bound, so most are not grown again at each step.
        hopes = {(aim, last): np.inf for last in (False, True) for aim in self.outcome.aims}
        for _ in range(MOST_STEPS):
            values, sizes = self.outcome.values(self.sums), self.outcome.sizes(self.sums)
            yield Grown(tuple(self.rules), values, sizes)
            best = Proposal(0.0)
            for aim, last in sorted(hopes, key=lambda key: -hopes[key]):
                if (best.rule and best.worth >= hopes[aim, last]) or (last and not self.rules):
                    continue
                proposal = self._pruned(self._grown(aim, last))
                hopes[aim, last] = proposal.worth
                if proposal.worth > best.worth * (1 + ROUNDING):
                    best = proposal
            if not best.rule:
                return
            self._insert(best)

    def _grown(self, aim: int, last: bool) -> list[int]:
        rows = np.flatnonzero(self.owners >= last * len(self.rules))
        gains = self.errors - self.outcome.errors_under(aim, rows)
        chosen, offered = np.empty(self.longest, np.int64), self.offered
        length = grow_rule(offered.cells, *offered.spans, gains, rows, self.totals, chosen)
        return list(chosen[:length].tolist())

    def _pruned(self, conditions: list[int]) -> Proposal:
        """The best subset of the conditions at its best place, all from one count of the rows."""
        if not conditions:
            return Proposal(0.0)
        met = np.zeros(len(self.owners), np.uint8)
        for bit, condition in enumerate(conditions):
            met += self.offered.holds(condition).view(np.uint8) * np.uint8(1 << bit)
        groups, (supersets, lengths) = len(self.rules) + 1, _subsets(len(conditions))
        patterns = met * np.int64(groups) + self.owners
        counted = self.outcome.sums(patterns, groups << len(conditions))
        taken = supersets @ counted.reshape(len(counted), -1, groups)
        saved = self._savings(taken) - self.price * lengths
        # Of two rules that save as much, the shorter leaves more room for others.
        worth = saved / np.sqrt(lengths + 1)
        if (most := worth.max()) <= ROUNDING:
            return Proposal(0.0)
        subset, from_end = divmod(int(np.argmax(worth >= most * (1 - ROUNDING))), groups)
        bits = subset + 1
        rule = tuple(each for bit, each in enumerate(conditions) if bits >> bit & 1)
        return Proposal(float(most), rule, groups - 1 - from_end, met & bits == bits)

    def _savings(self, taken: Array) -> Array:
        """By subset and by place from the end, given the sums that each takes from each group."""
        taken = taken[..., ::-1]
        both = np.stack([self.sums[:, None, ::-1] - taken, taken.cumsum(axis=-1)], axis=1)
        sizes, losses = self.outcome.sizes(both), self.outcome.losses(both, self.errors)
        losses[sizes < self.least_rows - NOTHING] = np.inf
        # A rule that is left with no rows is replaced, and so costs nothing any more.
        np.copyto(losses[0], -self.prices[::-1], where=sizes[0] < NOTHING)
        return np.asarray((self.losses[::-1] - losses[0]).cumsum(axis=-1) - losses[1])

    def _insert(self, proposal: Proposal) -> None:
        self.rules.insert(proposal.place, proposal.rule)
        later = self.owners >= proposal.place
        self.owners = np.where(later & proposal.covers, proposal.place, self.owners + later)
        if not (used := np.bincount(self.owners) > 0).all():
            self.rules = [rule for rule, kept in zip(self.rules, used, strict=False) if kept]
            self.owners = (used.cumsum() - 1)[self.owners]
        self._add_up()

    def _add_up(self) -> None:
        self.sums = self.outcome.sums(self.owners, len(self.rules) + 1)
        self.errors = self.outcome.errors(self.sums, self.owners)
        self.losses = self.outcome.losses(self.sums, self.errors)
        # The rows that meet no rule cannot be done without.
        self.prices = np.array([*(self.price * len(rule) for rule in self.rules), -np.inf])


@functools.cache
def _subsets(count: int) -> tuple[Array, Array]:
    """For each subset but the empty one, as bits: which patterns contain it, and its size."""
    patterns = np.arange(2**count)
    subsets = patterns[1:, None]
    sizes = [[subset.bit_count()] for subset in range(1, 2**count)]
    return (subsets & patterns == subsets).astype(float), np.array(sizes, float)
