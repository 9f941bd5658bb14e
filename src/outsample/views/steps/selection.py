"""Keep the features that go most clearly with the target, each tested by itself."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import centred_target, standard
from outsample.views.steps.step import Learned, with_categories


@storable("feature_selection")
@dataclass(frozen=True)
class FeatureSelection:
    numbers: Annotated[Array, "index _"]
    categories: Annotated[Array, "index _"]

    @classmethod
    def of(cls, kept: Array, names: Names) -> "FeatureSelection":
        """From rising positions among the numbers and then the categories."""
        numbers = len(names.numbers)
        return cls(kept[kept < numbers], kept[kept >= numbers] - numbers)

    def apply(self, features: Features) -> Rows:
        numbers = features.numbers.take(self.numbers, axis=1)
        codes = features.codes.take(self.categories, axis=1)
        return Rows(Features(self.renamed(features.names), numbers, codes))

    def renamed(self, names: Names) -> Names:
        numbers = tuple(names.numbers[column] for column in self.numbers)
        return with_categories(replace(names, numbers=numbers), self.categories)


def selection(train: TrainingSet, count: int) -> Learned:
    """Learn the step. One ranking serves every count."""
    numbers = train.features.numbers.shape[1]
    if count >= numbers + train.features.codes.shape[1]:
        return None
    step = FeatureSelection.of(np.sort(train.shared(ranking)[:count]), train.features.names)
    return step, train.with_features(step.apply(train.features).features)


def ranking(train: TrainingSet) -> Array:
    """Positions among the numbers and then the categories, from the smallest p-value up."""
    tests = [_test_numbers(train), *(_test_category(train, c) for c in train.features.codes.T)]
    p_values, strengths = (np.hstack(part) for part in zip(*tests, strict=True))
    return np.lexsort((-strengths, p_values))  # with many rows, p-values round to a tie at 0


def _test_numbers(train: TrainingSet) -> tuple[Array, Array]:
    values = train.encoded(train.shared(standard))[:, : train.features.numbers.shape[1]]
    if train.classes:
        return _between_groups(values, train.target, train.weights)
    target = centred_target(train)
    spreads = (train.weights @ values**2) * (train.weights @ target**2)
    explained = ((train.weights * target) @ values) ** 2 / np.maximum(spreads, 1e-300)
    return _f_test(explained, 1, len(train))


def _test_category(train: TrainingSet, codes: Array) -> tuple[Array, Array]:
    """A gap counts as a level."""
    from scipy.special import chdtrc

    if not train.classes:
        return _between_groups(centred_target(train)[:, None], codes + 1, train.weights)
    cells = (codes + 1) * train.classes + train.target
    table = np.bincount(cells, train.weights, (codes.max() + 2) * train.classes)
    table = table.reshape(-1, train.classes)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = np.sum((table - expected) ** 2 / expected)
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return chdtrc(max(freedom, 1), statistic), statistic / len(train)


def _between_groups(centred: Array, groups: Array, weights: Array) -> tuple[Array, Array]:
    """One-way analysis of variance of each column."""
    from scipy.sparse import csr_array

    sums = csr_array((weights, (groups, np.arange(len(groups))))) @ centred
    sizes = np.bincount(groups, weights)
    between = (1 / sizes[sizes > 0]) @ sums[sizes > 0] ** 2
    explained = between / np.maximum(weights @ centred**2, 1e-300)
    return _f_test(explained, int(np.count_nonzero(sizes)) - 1, len(groups))


def _f_test(explained: Array, freedom: int, rows: int) -> tuple[Array, Array]:
    """The p-values of these shares of variance explained, and the shares."""
    from scipy.special import betainc

    if not 0 < freedom < rows - 1:
        return np.ones_like(explained), np.zeros_like(explained)
    return betainc((rows - 1 - freedom) / 2, freedom / 2, np.maximum(1 - explained, 0)), explained
