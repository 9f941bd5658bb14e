"""Growing a decision list, one rule at a time.

As in RIPPER, a rule is grown by FOIL's information gain and the list is held short by its
description length. Unlike there, a rule is pruned to its best subset of conditions and may go
anywhere in the list, so that every list on the way is a good one of its length.
"""

import copy
import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.kernels.conditions import ROUNDING, grow_rule
from outsample.learners.conditions.outcomes import NOTHING, ClassOutcome, NumberOutcome
from outsample.views.conditions import Offered

MARKUPS = (4, 2, 1)  # on a condition's price, so that the surest rules come first
MOST_STEPS = 300  # at each


class Weighed(NamedTuple):
    """A grown rule. `gains` and `added` are by subset of its conditions, and place from the end."""

    conditions: list[int]
    met: Array  # by each row, as bits
    gains: Array  # in log-likelihood
    added: Array  # conditions, less those of the rules that it replaces


class Proposal(NamedTuple):
    worth: float  # positive, if it shortens the description
    rule: tuple[int, ...] = ()
    place: int = 0
    covers: Array = np.empty(0, bool)


class Covering:
    """One list. A condition costs at least `penalty` times what it takes to name one."""

    def __init__(self, offered: Offered, longest: int, least_rows: int, penalty: float) -> None:
        *_, target, weights, classes = offered.table
        self.outcome = (
            ClassOutcome(target, weights, classes) if classes else NumberOutcome(target, weights)
        )
        self.offered, self.longest, self.least_rows = offered, longest, least_rows
        self.price = penalty * math.log(len(offered) + 2)
        self.totals = np.empty((offered.offsets[-1] + 1, 2))
        self._become((), np.zeros(len(target), np.int64))

    @property
    def size(self) -> int:
        return sum(map(len, self.rules))

    @property
    def values(self) -> Array:
        """Each rule's class shares or mean, and then those of the rows that meet none."""
        return self.outcome.values(self.sums)

    @property
    def weights(self) -> Array:
        return self.outcome.sizes(self.sums)

    def lists(self) -> Iterator["Covering"]:
        """This list, and then each that follows, until no rule is worth its price."""
        yield (current := self)
        for markup in MARKUPS:
            hopes = {(aim, last): np.inf for last in (False, True) for aim in self.outcome.aims}
            for _ in range(MOST_STEPS):
                if not (best := current._best_proposal(hopes, markup * self.price)).rule:
                    break
                yield (current := current._with(best))

    def filled(self, room: float) -> "Covering":
        """With the best rule that fits, of those that were weighed for the next list."""
        fitting = (self._pruned(each, self.price, room) for each in self.weighed.values())
        best = max(fitting, key=lambda proposal: round(proposal.worth / ROUNDING))
        return self._with(best) if best.rule else self

    def _best_proposal(self, hopes: dict[tuple[int, bool], float], price: float) -> Proposal:
        """A rule is grown for each aim, on all the rows or on those that no rule covers. What one
        was last worth is taken as its bound, so most are not grown again at each step."""
        best = Proposal(0.0)
        for aim, last in sorted(hopes, key=lambda key: -hopes[key]):
            if (best.rule and best.worth >= hopes[aim, last]) or (last and not self.rules):
                continue
            if (aim, last) not in self.weighed:
                self.weighed[aim, last] = self._weighed(self._grown(aim, last))
            proposal = self._pruned(self.weighed[aim, last], price)
            hopes[aim, last] = proposal.worth
            if proposal.worth > best.worth * (1 + ROUNDING):
                best = proposal
        return best

    def _grown(self, aim: int, last: bool) -> list[int]:
        rows = np.flatnonzero(self.owners >= last * len(self.rules))
        gains = self.errors - self.outcome.errors_under(aim, rows)
        chosen, offered = np.empty(self.longest, np.int64), self.offered
        length = grow_rule(offered.cells, *offered.spans, gains, rows, self.totals, chosen)
        return list(chosen[:length].tolist())

    def _weighed(self, conditions: list[int]) -> Weighed | None:
        """Every subset of the conditions at every place, all from one count of the rows."""
        if not conditions:
            return None
        met = np.zeros(len(self.owners), np.uint8)
        for bit, condition in enumerate(conditions):
            met += self.offered.holds(condition).view(np.uint8) * np.uint8(1 << bit)
        groups, (supersets, lengths) = len(self.rules) + 1, _subsets(len(conditions))
        patterns = met * np.int64(groups) + (groups - 1 - self.owners)
        counted = self.outcome.sums(patterns, groups << len(conditions))
        taken = supersets @ counted.reshape(len(counted), -1, groups)
        # What is left of each later rule, and what the new one gathers from them.
        both = np.stack([self.sums[:, None, ::-1] - taken, taken.cumsum(axis=-1)], axis=1)
        sizes, losses = self.outcome.sizes(both), self.outcome.losses(both, self.errors)
        losses[sizes < self.least_rows - NOTHING] = np.inf
        # A rule that is left with no rows is replaced. The last "else" cannot be.
        replaced = sizes[0] < NOTHING
        replaced[:, 0] = False
        losses[0, replaced] = 0.0
        gains = (self.losses[::-1] - losses[0]).cumsum(axis=-1) - losses[1]
        freed = (replaced * self.lengths[::-1]).cumsum(axis=-1)
        return Weighed(conditions, met, gains, lengths - freed)

    def _pruned(self, weighed: Weighed | None, price: float, room: float = math.inf) -> Proposal:
        """The best of those that add no more conditions than there is room for."""
        if weighed is None:
            return Proposal(0.0)
        conditions, met, gains, added = weighed
        # Of two rules that save as much, the shorter leaves more room for others.
        worth = (gains - price * added) / np.sqrt(_subsets(len(conditions))[1] + 1)
        worth[added > room] = 0.0
        if (most := worth.max()) <= ROUNDING:
            return Proposal(0.0)
        subset, from_end = divmod(int(np.argmax(worth >= most * (1 - ROUNDING))), worth.shape[1])
        bits = subset + 1
        rule = tuple(each for bit, each in enumerate(conditions) if bits >> bit & 1)
        return Proposal(float(most), rule, len(self.rules) - from_end, met & bits == bits)

    def _with(self, proposal: Proposal) -> "Covering":
        place, following = proposal.place, copy.copy(self)
        rules, later = (
            (*self.rules[:place], proposal.rule, *self.rules[place:]),
            self.owners >= place,
        )
        owners = np.where(later & proposal.covers, place, self.owners + later)
        used = np.bincount(owners) > 0
        following._become(tuple(itertools.compress(rules, used)), (used.cumsum() - 1)[owners])
        return following

    def _become(self, rules: tuple[tuple[int, ...], ...], owners: Array) -> None:
        self.rules = rules  # of conditions, by their place among those offered
        self.owners = owners  # the first rule that each row meets
        self.sums = self.outcome.sums(self.owners, len(self.rules) + 1)
        self.errors = self.outcome.errors(self.sums, self.owners)
        self.losses = self.outcome.losses(self.sums, self.errors)
        self.lengths = np.array([*map(len, self.rules), 0])
        self.weighed: dict[tuple[int, bool], Weighed | None] = {}


@functools.cache
def _subsets(count: int) -> tuple[Array, Array]:
    """For each subset but the empty one, as bits: which patterns contain it, and its size."""
    patterns = np.arange(2**count)
    subsets = patterns[1:, None]
    sizes = [[subset.bit_count()] for subset in range(1, 2**count)]
    return (subsets & patterns == subsets).astype(float), np.array(sizes, float)
