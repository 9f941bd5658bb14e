"""Which columns predict best together: a genetic algorithm that scores subsets from moments.

Once the sums of squares and products are known, least squares on a subset never reads a row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.views.moments import scatter, target_products
from outsample.views.rows import TrainingSet
from outsample.views.standard import centred_target, softened, standard
from outsample.views.steps.selection import FeatureSelection, ranking

DIRECTIONS = 3  # that are kept of each column
MOST_FEATURES = 300  # a wider table is first screened, one feature at a time
MOST_UNASKED = 25  # columns in a subset whose size is the search's to choose
POPULATION, GENERATIONS = 40, 25
MOST_FLOPS = 2e9  # of one search, which large subsets meet with fewer generations
RIDGE = 1e-6  # so that copies of a column can be solved


@dataclass(frozen=True)
class Subsets:
    """Moments of whitened directions. A last, empty column pads the smaller subsets."""

    products: Array  # directions × directions
    with_target: Array  # directions × outputs, for a target whose sum of squares is 1
    freedom: Array  # what each column spends
    observations: float  # rows × outputs

    def scores(self, subsets: Array, price: float) -> Array:
        """Twice the gain in log-likelihood, less a price for each coefficient."""
        at = (DIRECTIONS * subsets[:, :, None] + np.arange(DIRECTIONS)).reshape(len(subsets), -1)
        products = self.products[at[:, :, None], at[:, None]] + RIDGE * np.eye(at.shape[1])
        aims = self.with_target[at]
        explained = (aims * np.linalg.solve(products, aims)).sum(axis=(1, 2))
        gains = -self.observations * np.log(np.maximum(1 - explained, 1e-12))
        return np.asarray(gains - price * self.freedom[subsets].sum(axis=1))

    def promise(self) -> Array:
        """2 × columns: what each explains alone, and what it adds to all the others."""
        ridge = max(len(self.products) / self.observations, 0.01) ** 2
        inverse = np.linalg.inv(self.products + ridge * np.eye(len(self.products)))
        added = (inverse @ self.with_target) ** 2 / inverse.diagonal()[:, None]
        both = np.array([self.with_target**2, added])
        return np.asarray(both.reshape(2, len(self.freedom), -1).sum(axis=2)[:, :-1])

    def likeness(self) -> Array:
        """Columns × columns: their squared correlations, summed over the directions."""
        shape = len(self.freedom), DIRECTIONS
        alike = (self.products**2).reshape(*shape, *shape).sum(axis=(1, 3))[:-1, :-1]
        np.fill_diagonal(alike, 0)
        return np.asarray(alike)


def best_subset(train: TrainingSet, owners: Sequence[int], count: int | None) -> Array:
    """So many of the `owners`, which name a column for each number and then each category.

    Without a count, the search chooses it by the extended Bayesian information criterion.
    """
    everyone, by_feature = np.unique(owners), np.array(owners)
    if len(by_feature) > (most := max(MOST_FEATURES, 3 * (count or 0))):
        kept = np.sort(train.shared(ranking)[:most])
        step = FeatureSelection.of(kept, train.features.names)
        train, by_feature = (
            train.with_features(step.apply(train.features).features),
            by_feature[kept],
        )
    names, by_feature = np.unique(by_feature, return_inverse=True)
    if len(names) <= (count or 1):
        return names
    price = 2.0 if count else np.log(len(train)) / 2 + np.log(len(everyone))
    return np.asarray(names[_evolve(moments_of(train, by_feature), count, price, train)])


def moments_of(train: TrainingSet, owners: Array) -> Subsets:
    """Each number comes with a bend, so that one that matters at both ends is seen too."""
    features, numbers = train.features, train.features.numbers.shape[1]
    bends = softened(train.encoded(train.shared(standard))[:, :numbers]) ** 2
    wider = replace(features, names=Names(), numbers=np.hstack([features.numbers, bends]))
    bent = train.with_features(replace(wider, texts=(), sparse=None))
    view, products, aims = bent.shared(standard), bent.shared(scatter), bent.shared(target_products)
    levels = np.repeat(owners[numbers:], [len(kept) for kept in view.levels])
    owned = np.r_[owners[:numbers], owners[:numbers], owners[view.gapped], levels]
    aims, outputs = _unit_target(train, aims)
    columns = owners.max() + 1
    turns, freedom = np.zeros((len(owned), columns + 1, DIRECTIONS)), np.zeros(columns + 1)
    for column in range(columns):
        own = np.flatnonzero(owned == column)
        squares, axes = np.linalg.eigh(products[own[:, None], own])
        varied = squares > 1e-9 * len(train)
        turn = axes[:, varied] / np.sqrt(squares[varied])
        freedom[column] = outputs * turn.shape[1]
        if turn.shape[1] > DIRECTIONS:  # those along which it says most of the target
            turn = turn @ np.linalg.svd(turn.T @ aims[own]).U[:, : min(outputs, DIRECTIONS)]
        turns[own, column, : turn.shape[1]] = turn
    turns = turns.reshape(len(owned), -1)
    return Subsets(turns.T @ products @ turns, turns.T @ aims, freedom, len(train) * outputs)


def _unit_target(train: TrainingSet, aims: Array) -> tuple[Array, int]:
    """The products with a target whose squares sum to 1, and how many outputs are free."""
    if not train.classes:
        target = centred_target(train)
        reach = np.abs(target).max() or 1.0
        return aims / reach / (np.sqrt(train.weights @ (target / reach) ** 2) or 1.0), 1
    totals = np.bincount(train.target, train.weights, train.classes)
    outputs = max(int(np.count_nonzero(totals)) - 1, 1)
    return aims[:, totals > 0] / np.sqrt(outputs * totals[totals > 0]), outputs


def _evolve(subsets: Subsets, count: int | None, price: float, train: TrainingSet) -> Array:
    """Tournament selection, uniform crossover and mutation. The best always survive."""
    rng, columns = np.random.default_rng(0), len(subsets.freedom) - 1
    most, everyone = count or min(columns, MOST_UNASKED), np.arange(POPULATION)
    likeness = subsets.likeness()

    def leading(priorities: Array, sizes: Array) -> Array:
        best = np.argsort(-priorities, axis=1, kind="stable")[:, :most]
        sizes = sizes.clip(count or 1, most)[:, None]
        return np.sort(np.where(np.arange(most) < sizes, best, columns), axis=1)

    noise = rng.gumbel(size=(POPULATION, columns)) * (everyone[:, None] // 2) / 10
    priorities = np.log(subsets.promise() + 1e-12)[everyone % 2] + noise
    population = leading(priorities, 1 + everyone // 2)
    scores = subsets.scores(population, price)
    affordable = MOST_FLOPS / (POPULATION * (DIRECTIONS * most) ** 3)
    for _ in range(int(np.clip(affordable, 2, GENERATIONS))):
        train.checkpoint()
        entrants = rng.integers(len(population), size=(2, 2, POPULATION))
        parents = population[np.where(scores[entrants[0]] > scores[entrants[1]], *entrants)]
        priorities = rng.random((POPULATION, columns + 1))
        for parent in parents:
            priorities[everyone[:, None], parent] += 1
        # Two alike columns may tell only through their difference, so they often join together.
        newcomers = rng.integers(columns, size=POPULATION)
        partners = (likeness[newcomers] * rng.random((POPULATION, columns))).argmax(axis=1)
        priorities[everyone, newcomers] += 3
        priorities[everyone, partners] += 3 * (everyone % 2)
        sizes = (parents[0] < columns).sum(axis=1) + rng.integers(-1, 3, POPULATION)
        children = leading(priorities[:, :-1], sizes)
        population = np.vstack([population, children])
        scores = np.r_[scores, subsets.scores(children, price)]
        distinct = np.array([*{each.tobytes(): at for at, each in enumerate(population)}.values()])
        fittest = distinct[np.argsort(-scores[distinct], kind="stable")[:POPULATION]]
        population, scores = population[fittest], scores[fittest]
    return np.asarray(population[0][population[0] < columns])
