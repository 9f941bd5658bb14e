"""The ways to score the items that a basket lacks. Each fits all of its settings at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, TypeAlias

import numpy as np
from scipy import linalg, sparse

from outsample.arrays import Array, Sparse
from outsample.associations.contents import Clicks, halves_of, incidence
from outsample.associations.rules import Search, confirmed_rules
from outsample.numerals import number
from outsample.storage.values import storable

MOST_ITEMS = 2_000  # the most popular; an eigendecomposition grows with the cube of their number
NEIGHBOURS = (20, 100)
PENALTIES = (30.0, 10.0, 3.0, 1.0, 0.3)  # times the mean item's count


@dataclass(frozen=True, eq=False)
class Training:
    """Some baskets, cut down to their most popular `items`. Scores are in that order."""

    whole: Sparse
    clicks: Clicks | None
    search: Search
    seed: int

    @cached_property
    def items(self) -> Array:
        counts = np.bincount(self.whole.indices, minlength=self.whole.shape[1])
        return np.argsort(-counts, kind="stable")[: min(MOST_ITEMS, np.count_nonzero(counts))]

    @cached_property
    def baskets(self) -> Sparse:
        return self.whole[:, self.items].astype(np.float32)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.baskets.indices).astype(np.float32)

    @property
    def shares(self) -> Array:
        return np.asarray(self.counts / self.baskets.shape[0])

    @cached_property
    def gram(self) -> Array:
        return _products(self.baskets)


@storable("basket_popularity")
@dataclass(frozen=True, eq=False)
class Popularity:
    shares: Annotated[Array, "amount items"]

    def scores(self, baskets: Sparse) -> Array:
        return np.tile(self.shares, (baskets.shape[0], 1))


@storable("basket_rule_scores")
@dataclass(frozen=True, eq=False)
class BestRule:
    """The confidence of the surest rule that applies, or else the item's share of baskets."""

    shares: Annotated[Array, "amount items"]
    rules: Annotated[Array, "index pairs < confidences"]  # each of these has
    conditions: Annotated[Array, "index pairs < shares"]  # this item among its conditions
    outcomes: Annotated[Array, "index confidences < shares"]
    confidences: Annotated[Array, "amount _"]

    def scores(self, baskets: Sparse) -> Array:
        scores = Popularity(self.shares).scores(baskets)
        needs = incidence(self.conditions, self.rules, (len(self.shares), len(self.outcomes)))
        met = (baskets @ needs).tocoo()
        whole = met.data == np.bincount(self.rules)[met.col]
        rows, rules = met.row[whole], met.col[whole]
        cells = rows.astype(np.int64) * len(self.shares) + self.outcomes[rules]
        np.maximum.at(scores.ravel(), cells, self.confidences[rules])
        return scores


@storable("basket_links")
@dataclass(frozen=True, eq=False)
class ItemWeights:
    """Each item in the basket adds its `weights` to the items that it is `linked` to."""

    linked: Annotated[Array, "index items links < items"]
    weights: Annotated[Array, "finite items links"]

    def scores(self, baskets: Sparse) -> Array:
        matrix = np.zeros((len(self.linked),) * 2, np.float32)
        np.put_along_axis(matrix, self.linked, self.weights, axis=1)
        return np.asarray(baskets @ matrix)


@storable("basket_ease")
@dataclass(frozen=True, eq=False)
class Ease:
    """Steck's EASE: a ridge regression of each item on all the others.

    With the Gram matrix as V s V' and H = V s/(s + penalty) V', item i adds H[i, j] / (1 - H[j, j])
    to item j. So one decomposition serves every penalty.
    """

    vectors: Annotated[Array, "finite items rank"]
    shrinkage: Annotated[Array, "amount rank"]

    def scores(self, baskets: Sparse) -> Array:
        leverage = np.square(self.vectors) @ self.shrinkage
        return np.asarray(
            (baskets @ self.vectors * self.shrinkage) @ self.vectors.T / (1 - leverage)
        )


Scorer: TypeAlias = Popularity | BestRule | ItemWeights | Ease
Path: TypeAlias = Iterator[tuple[str, Scorer]]  # each setting in words, simplest first


def popularity(train: Training) -> Path:
    yield "", Popularity(train.shares)


def rules(train: Training) -> Path:
    halves = halves_of(train.whole, train.clicks, train.seed)
    found = confirmed_rules(train.whole, halves, train.search)
    place = np.full(train.whole.shape[1], -1)
    place[train.items] = np.arange(len(train.items))
    present = found.conditions >= 0
    usable = (place[found.outcomes] >= 0) & ~(present & (place[found.conditions] < 0)).any(axis=1)
    conditions, held_out = found.conditions[usable], found.held_out[usable]
    rule, at = np.nonzero(present[usable])
    confidences = (held_out[:, 2] / held_out[:, 0]).astype(np.float32)
    outcomes = place[found.outcomes[usable]]
    yield "", BestRule(train.shares, rule, place[conditions[rule, at]], outcomes, confidences)


def neighbours(train: Training) -> Path:
    """By the cosine between items."""
    lengths = np.sqrt(train.counts)
    cosines = train.gram / lengths / lengths[:, None]
    np.fill_diagonal(cosines, 0)
    nearest = _strongest(cosines)
    for k in NEIGHBOURS:
        yield f"{k} neighbours", ItemWeights(nearest.linked[:, :k], nearest.weights[:, :k])


def transitions(train: Training) -> Path:
    """A Markov chain: the share of the steps from an item that go to each other one."""
    assert train.clicks is not None
    steps = train.clicks.steps(train.whole.shape[1])[train.items][:, train.items].toarray()
    yield "", _strongest((steps / np.maximum(steps.sum(axis=1, keepdims=True), 1)).astype("f"))


def ease(train: Training) -> Path:
    baskets = train.baskets
    if baskets.shape[0] >= baskets.shape[1]:
        values, vectors = linalg.eigh(train.gram, driver="evd")
    else:  # the smaller Gram matrix has the same eigenvalues
        values, vectors = linalg.eigh(_products(baskets.T), driver="evd")
        vectors = baskets.T @ vectors / np.sqrt(np.maximum(values, 1e-6))
    real = values > 1e-6 * values[-1]
    values, vectors = values[real], np.ascontiguousarray(vectors[:, real])
    for penalty in PENALTIES:
        shrinkage = values / (values + penalty * train.counts.mean())
        yield f"penalty {number(penalty)}", Ease(vectors, shrinkage)


METHODS: dict[str, Callable[[Training], Path]] = {
    method.__name__: method for method in (popularity, rules, transitions, neighbours, ease)
}


def _products(matrix: Sparse) -> Array:
    """Between columns. BLAS is quicker unless nearly every cell is empty."""
    if matrix.nnz < 0.03 * matrix.shape[0] * matrix.shape[1]:
        return np.asarray(sparse.csr_array(matrix.T @ matrix).toarray())
    dense = matrix.toarray()
    return np.asarray(dense.T @ dense)


def _strongest(weights: Array) -> ItemWeights:
    """Each row's largest weights, in falling order."""
    k = min(max(NEIGHBOURS), len(weights))
    linked = np.argpartition(-weights, k - 1, axis=1)[:, :k]
    order = np.argsort(-np.take_along_axis(weights, linked, axis=1), axis=1, kind="stable")
    linked = np.take_along_axis(linked, order, axis=1)
    return ItemWeights(linked, np.take_along_axis(weights, linked, axis=1))
