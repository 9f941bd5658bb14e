import numpy as np
import pytest

from outsample.clustering.result import LEAST_VALLEY
from outsample.clustering.valleys import Valleys, dip
from tests.clustering.shapes import arc, blobs, rings


def depth(X, labels):
    half = len(X) // 2
    labels = labels.astype(int)
    return Valleys(X[:half], X[half:]).shallowest(labels[:half], labels[half:], labels.max() + 1)


def test_flat_rows_pass_no_more_often_than_the_level_allows():
    random, is_known = np.random.default_rng(0), np.arange(200) < 100
    depths = [dip(x, is_known, x > 0.5, 1.0) for x in random.random((500, 200))]
    assert np.mean(np.array(depths) >= LEAST_VALLEY) < 0.05


def test_a_gap_among_the_known_rows_alone_counts_for_nothing():
    X = np.r_[np.linspace(0, 0.3, 50), np.linspace(0.7, 1, 50), np.linspace(0, 1, 100)][:, None]
    assert depth(X, X[:, 0] > 0.5) < 0.5


@pytest.mark.parametrize("shape", [blobs(200, apart=6), blobs(200, columns=20), rings()])
def test_real_clusters_have_a_valley(shape):
    assert depth(*shape) > LEAST_VALLEY


def test_one_pair_without_a_valley_is_enough_to_fail():
    X, y = blobs(400, 2)
    assert depth(X, np.where((y == 1) & (X[:, 0] > 0), 2, y)) < 0


@pytest.mark.parametrize("span", [0.8, np.pi / 2, 2.3])
def test_the_halves_of_an_arc_have_none(span):
    X = arc(1500, span)
    assert depth(X, X[:, 0] > 0) < 1
