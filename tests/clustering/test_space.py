import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from outsample.clustering.space import MOST_DIMENSIONS, space_of
from outsample.data.features import Features
from tests.clustering.shapes import blobs


def points(X, scaled=True):
    features = Features.from_numbers(X)
    return space_of(features, scaled).points(features)


def test_numbers_are_standardised_or_keep_their_units():
    X = blobs()[0] * [1, 1000] + 5
    np.testing.assert_allclose(points(X), scale(X), atol=1e-12)
    np.testing.assert_allclose(points(X, scaled=False), X - X.mean(axis=0), atol=1e-9)


@pytest.mark.parametrize("rows", [45, 200])
def test_a_wide_table_becomes_its_principal_components(rows):
    X = blobs(rows, columns=60)[0]
    theirs = PCA(MOST_DIMENSIONS, svd_solver="full").fit_transform(scale(X))
    np.testing.assert_allclose(pdist(points(X)), pdist(theirs))


def test_a_gap_is_filled_from_the_rows_own_cluster():
    y = np.arange(100) % 2
    X = np.random.default_rng(0).normal(size=(100, 3)) + 50 * y[:, None]
    X[:20, 0] = X[20:40, 1] = np.nan
    assert (np.abs(points(X) - (2 * y[:, None] - 1)) < 0.2).all()
