"""A resampling plan, which is nothing but row indices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array

FINAL = -1  # the selection of the saved model comes after those of the outer folds


@dataclass(frozen=True, eq=False)
class Split:
    """Sorted row indices. Only a bootstrap's training rows repeat."""

    train: Array
    test: Array


@dataclass(frozen=True, eq=False)
class OuterFold:
    """One try of the whole procedure: choose on `inner`, then fit and score on `outer`.

    No row of `outer.test` is in an inner split. `probes` score the inner models on those rows,
    or in a holdout on some of them, which shows how much the estimate moves with the training rows.
    """

    outer: Split
    inner: tuple[Split, ...]
    probes: tuple[Split, ...] = ()
    repeat: int = 0


@dataclass(frozen=True, eq=False)
class Resampling:
    """The outer folds give the estimate. The `final` splits choose the model that is saved."""

    name: str
    outer_folds: tuple[OuterFold, ...]
    final: tuple[Split, ...]
    description: str = ""
    reason: str = ""  # why this scheme; it reads after "because"
    folds: int = 0

    @property
    def inner_splits(self) -> list[tuple[Split, ...]]:
        """The splits behind each selection: one for each outer fold, then the final one."""
        return [*(each.inner for each in self.outer_folds), self.final]

    @property
    def repeats(self) -> list[list[int]]:
        """The positions of the outer folds in each repeat."""
        repeats = np.array([fold.repeat for fold in self.outer_folds])
        return [np.flatnonzero(repeats == at).tolist() for at in range(repeats[-1] + 1)]


def nest(splits: Sequence[Split], split_anew: Callable[[Array], list[Split]]) -> list[OuterFold]:
    """Use the other splits, cut down to each split's training rows, as its inner splits.

    With K folds, the model trained without folds i and j then serves both i and j. Where nothing
    is left of the others, `split_anew` splits the training rows.
    """
    outer_folds = []
    for at, outer in enumerate(splits):
        others = [*splits[at + 1 :], *splits[:at]]
        cut = (Split(_within(s.train, outer.train), _within(s.test, outer.train)) for s in others)
        inner = [split for split in cut if len(split.train) and len(split.test)]
        reused = len(inner) == len(others)
        probes = tuple(Split(split.train, outer.test) for split in inner if reused)
        outer_folds.append(OuterFold(outer, tuple(inner or split_anew(outer.train)), probes))
    return outer_folds


def thinned(resampling: Resampling, kept: Array) -> Resampling:
    """The plan with its selections judged only on the rows where `kept` is true."""

    def thin(splits: tuple[Split, ...]) -> tuple[Split, ...]:
        return tuple(Split(split.train, split.test[kept[split.test]]) for split in splits)

    most = 1 if len(resampling.outer_folds) == 1 else 0  # a holdout's one probe is small already
    outer_folds = tuple(
        replace(r, inner=thin(r.inner), probes=r.probes[:most]) for r in resampling.outer_folds
    )
    return replace(resampling, outer_folds=outer_folds, final=thin(resampling.final))


def _within(rows: Array, allowed: Array) -> Array:
    return rows[np.isin(rows, allowed, kind="table")]
