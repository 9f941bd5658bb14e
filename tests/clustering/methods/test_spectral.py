import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian

from outsample.clustering.methods.spectral import affinities, eigenvectors, spectral
from outsample.views.neighbours import nearest
from tests.clustering.shapes import blobs, rings, same_partition


@pytest.mark.parametrize(("rows", "apart"), [(40, 3), (300, 3), (300, 50)])
def test_the_smallest_eigenvalues_are_found_even_if_they_repeat(rows, apart):
    graph = affinities(*nearest(blobs(rows, 6, apart=apart)[0], None, 10))
    matrix = laplacian(graph.toarray(), normed=True)
    vectors = eigenvectors(graph, 8, np.random.default_rng(0))
    expected = np.diag(np.linalg.eigvalsh(matrix)[:8])
    np.testing.assert_allclose(vectors.T @ matrix @ vectors, expected, atol=1e-8)


def test_it_tells_one_ring_from_another():
    X, y = rings()
    found = spectral(affinities(*nearest(X, None, 10)), [2, 3], np.random.default_rng(0))
    assert same_partition(found[2], y)
