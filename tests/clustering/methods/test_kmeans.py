from itertools import product

import numpy as np
import pytest
from sklearn.cluster import KMeans

from outsample.clustering.methods.kmeans import Centres, kmeans
from tests.clustering.shapes import blobs


def inertia(X, labels):
    return sum(np.square(X[labels == c] - X[labels == c].mean(axis=0)).sum() for c in set(labels))


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_best_of_all_partitions_of_a_few_rows(seed):
    X = np.random.default_rng(seed).normal(size=(7, 3))
    best = min(inertia(X, np.array((0, *rest))) for rest in product(range(3), repeat=6))
    assert inertia(X, kmeans(X, [3], np.random.default_rng(0))[3].assign(X)) == pytest.approx(best)


def test_inertia_is_as_low_as_that_of_ten_starts_in_scikit_learn():
    X, _ = blobs(600, 4, columns=5, apart=3)
    found = kmeans(X, range(2, 9), np.random.default_rng(0))
    ratios = [
        inertia(X, fit.assign(X)) / KMeans(k, n_init=10, random_state=0).fit(X).inertia_
        for k, fit in found.items()
    ]
    assert np.mean(ratios) < 1.001


@pytest.mark.parametrize("columns", [2, 3])
def test_refitting_takes_the_same_steps_as_scikit_learn(columns):
    X, _ = blobs(700, 4, columns, apart=2)
    theirs = KMeans(5, init=X[:5], n_init=1, tol=0).fit(X)
    np.testing.assert_allclose(Centres(X[:5]).refitted(X).centres, theirs.cluster_centers_)


def test_a_centre_with_no_rows_starts_again():
    X, _ = blobs()
    start = np.array([[0.0, 0.0], [1.0, 1.0], [1e6, 1e6]])
    assert len(set(Centres(start).refitted(X).assign(X))) == 3


def test_each_distinct_row_can_have_its_own_cluster():
    X = np.repeat(np.arange(6.0)[:, None], [50, 1, 1, 20, 1, 3], axis=0)
    assert inertia(X, kmeans(X, [6], np.random.default_rng(0))[6].assign(X)) == 0
