"""A category that has a direction becomes a number: its level's place in the order, from 0."""

from dataclasses import dataclass, replace

import numpy as np

from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.step import Learned, with_categories


@storable("level_ranks")
@dataclass(frozen=True)
class LevelRanks:
    """The order comes with the names, so nothing is learned."""

    def apply(self, features: Features) -> Rows:
        names, ranks = features.names, dict(features.names.ranks)
        ranked = [
            np.array([*ranks[name], np.nan])[codes]
            for name, codes in zip(names.categories, features.codes.T, strict=True)
            if name in ranks
        ]
        numbers = np.column_stack([features.numbers, *ranked])
        codes = features.codes.take(_others(names), axis=1)
        return Rows(replace(features, names=self.renamed(names), numbers=numbers, codes=codes))

    def renamed(self, names: Names) -> Names:
        new = {name: f"{name} (rank)" for name in names.categories if name in dict(names.ranks)}
        increasing, decreasing = (
            tuple(new.get(name, name) for name in listed)
            for listed in (names.increasing, names.decreasing)
        )
        return replace(
            with_categories(names, np.array(_others(names))),
            numbers=(*names.numbers, *new.values()),
            increasing=increasing,
            decreasing=decreasing,
            ranks=(),
        )


def level_ranks(train: TrainingSet) -> Learned:
    """The step, if any category has a direction."""
    if not train.features.names.ranks:
        return None
    step = LevelRanks()
    return step, train.with_features(step.apply(train.features).features)


def _others(names: Names) -> list[int]:
    return [at for at, name in enumerate(names.categories) if name not in dict(names.ranks)]
