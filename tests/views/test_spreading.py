import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from sklearn.semi_supervised import LabelSpreading

from outsample.views.spreading import TOLERANCE, normalised, spread

ALPHAS = [0.0, 0.2, 0.9, 0.99]


def graph_of(nodes, density):
    half = np.triu(random_array((nodes, nodes), density=density, rng=0).toarray(), 1)
    return csr_array(half + half.T)


@pytest.mark.parametrize("outputs", [1, 3, 21])
def test_it_solves_the_linear_system_even_with_isolated_nodes(outputs):
    graph, seeds = graph_of(80, 0.03), np.random.default_rng(0).normal(size=(80, outputs))
    degrees = graph.sum(axis=1)
    assert (degrees == 0).any()
    S = graph.toarray() / np.sqrt(np.outer(degrees, degrees).clip(1e-300))
    for alpha, found in zip(ALPHAS, spread(normalised(graph), seeds, ALPHAS), strict=True):
        exact = (1 - alpha) * np.linalg.solve(np.eye(80) - alpha * S, seeds)
        assert np.linalg.norm(found - exact) <= TOLERANCE * np.linalg.norm(seeds)


def test_an_alpha_does_not_depend_on_the_others():
    graph, seeds = normalised(graph_of(50, 0.1)), np.eye(50)[:, :4]
    alone = [spread(graph, seeds, [alpha])[0] for alpha in ALPHAS]
    np.testing.assert_array_equal(spread(graph, seeds, ALPHAS), alone)


def test_it_agrees_with_scikit_learn():
    graph, y = graph_of(60, 0.2), np.r_[np.arange(12) % 3, np.full(48, -1)]
    theirs = LabelSpreading(lambda a, b: graph, alpha=0.8, max_iter=500, tol=1e-9)
    theirs.fit(np.zeros((60, 1)), y)
    [ours] = spread(normalised(graph), y[:, None] == np.arange(3), [0.8])
    shares = ours / ours.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(shares, theirs.label_distributions_, atol=1e-4)
