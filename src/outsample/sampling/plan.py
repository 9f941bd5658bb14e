"""A resampling plan, which is nothing but row indices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array


@dataclass(frozen=True, eq=False)
class Split:
    """Sorted row indices. Only a bootstrap's training rows repeat."""

    train: Array
    test: Array


@dataclass(frozen=True, eq=False)
class Round:
    """One try of the whole procedure: choose on `inner`, then fit and score on `outer`.

    No row of `outer.test` is in an inner split. `probes` score the inner models on those rows,
    or in a holdout on some of them, which shows how much the estimate moves with the training rows.
    """

    outer: Split
    inner: tuple[Split, ...]
    probes: tuple[Split, ...] = ()
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Plan:
    """The rounds give the estimate. The `final` splits choose the model that is saved."""

    name: str
    rounds: tuple[Round, ...]
    final: tuple[Split, ...]

    @property
    def choices(self) -> list[tuple[Split, ...]]:
        """The splits behind each choice: one for each round, then the final one."""
        return [*(each.inner for each in self.rounds), self.final]

    @property
    def repeats(self) -> list[list[int]]:
        """The positions of the rounds in each repeat."""
        count = self.rounds[-1].repeat + 1
        return [[i for i, r in enumerate(self.rounds) if r.repeat == at] for at in range(count)]


def nest(splits: Sequence[Split], split_anew: Callable[[Array], list[Split]]) -> list[Round]:
    """Use the other splits, cut down to each split's training rows, as its inner splits.

    With K folds, the model trained without folds i and j then serves both i and j. Where nothing
    is left of the others, `split_anew` splits the training rows.
    """
    rounds = []
    for at, outer in enumerate(splits):
        others = [*splits[at + 1 :], *splits[:at]]
        cut = (Split(_within(s.train, outer.train), _within(s.test, outer.train)) for s in others)
        inner = [split for split in cut if len(split.train) and len(split.test)]
        reused = len(inner) == len(others)
        probes = tuple(Split(split.train, outer.test) for split in inner if reused)
        rounds.append(Round(outer, tuple(inner or split_anew(outer.train)), probes))
    return rounds


def thinned(plan: Plan, kept: Array) -> Plan:
    """The plan with its choices judged only on the rows where `kept` is true."""

    def thin(splits: tuple[Split, ...]) -> tuple[Split, ...]:
        return tuple(Split(split.train, split.test[kept[split.test]]) for split in splits)

    most = 1 if len(plan.rounds) == 1 else 0  # a holdout's one probe is small already
    rounds = tuple(replace(r, inner=thin(r.inner), probes=r.probes[:most]) for r in plan.rounds)
    return Plan(plan.name, rounds, thin(plan.final))


def _within(rows: Array, allowed: Array) -> Array:
    return rows[np.isin(rows, allowed, kind="table")]
