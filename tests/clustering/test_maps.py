import numpy as np
from scipy.spatial.distance import cdist

from outsample.clustering.maps import manifold_map
from outsample.views.neighbours import nearest
from tests.clustering.shapes import arc, blobs


def laid_out(X):
    return manifold_map(nearest(X, None, 10), cdist(X, X))


def test_a_curve_is_unrolled():
    X = arc(300, 2.6)
    assert abs(np.corrcoef(laid_out(X)[:, 0], np.arctan2(*X.T))[0, 1]) > 0.995


def test_separate_clusters_stay_apart_and_keep_their_spread():
    X, y = blobs(150, apart=30)
    flat = laid_out(X)
    assert (y[nearest(flat, None, 1)[1][:, 0]] == y).all()
    assert min(flat[y == cluster].std(axis=0).max() for cluster in range(3)) > 0.3
