from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import metrics

from outsample.measures import partitions
from tests.clustering.shapes import blobs

two_partitions = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=20)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(two_partitions)
def test_agreement_is_that_of_scikit_learn(rows):
    first, second = np.array(rows).T
    table = partitions.cross_table(first, second)
    assert partitions.adjusted_rand(table) == pytest.approx(
        metrics.adjusted_rand_score(first, second)
    )
    assert partitions.normalised_mutual_information(table) == pytest.approx(
        metrics.normalized_mutual_info_score(first, second), abs=1e-9
    )


@settings(max_examples=50, derandomize=True, deadline=None)
@given(two_partitions)
def test_prediction_strength_counts_pairs_in_the_worst_cluster(rows):
    own, placed = np.array(rows).T
    shares = [
        np.mean([a == b for a, b in combinations(placed[own == cluster], 2)] or 0)
        for cluster in range(4)
    ]
    strength = partitions.prediction_strength(partitions.cross_table(own, placed), 4)
    assert strength == pytest.approx(min(shares))


def test_silhouettes_are_those_of_scikit_learn():
    X, y = blobs(60, apart=3)
    several = [y, 2 * (y % 2), np.where(np.arange(60) == 5, 3, y)]
    for labels, ours in zip(several, partitions.silhouettes(cdist(X, X), several), strict=True):
        np.testing.assert_allclose(ours, metrics.silhouette_samples(X, labels), atol=1e-7)


def test_cohesion_counts_a_small_cluster_as_much_as_a_large_one():
    assert partitions.cohesion(np.array([0, 0, 0, 1]), np.array([[1], [2], [0], [0]])) == 0.5
