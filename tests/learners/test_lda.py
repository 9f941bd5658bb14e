import numpy as np
import pytest
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from outsample.learners import LDA
from tests.learners.lines.fitting import (
    assert_posteriors_match_r,
    probabilities,
    table,
    vowel_errors,
)


def naive(X, y, weights, test, shrinkage):
    shares = np.bincount(y, weights) / len(y)
    means = np.array([np.average(X[y == c], 0, weights[y == c]) for c in range(len(shares))])
    offsets = X - means[y]
    pooled = (offsets.T * weights) @ offsets / (len(y) - len(shares))
    sphere = np.eye(len(pooled)) * pooled.diagonal().mean()
    slopes = np.linalg.solve((1 - shrinkage) * pooled + shrinkage * sphere, means.T)
    return softmax(test @ slopes - (means.T * slopes).sum(axis=0) / 2 + np.log(shares), axis=1)


@pytest.mark.parametrize("shape", [(100, 5, 2), (100, 5, 4), (30, 90, 3)])
def test_it_matches_inverting_each_shrunken_covariance(shape):
    X, y, weights, test = table(*shape)
    shrinkages = [1.0, 0.3, 0.001]
    ours = probabilities(LDA(shrinkage=shrinkages), X, y, test, weights=weights)
    np.testing.assert_allclose(ours, [naive(X, y, weights, test, s) for s in shrinkages], atol=1e-7)


def test_it_matches_scikit_learn_but_for_the_divisor():
    X, y, _, test = table(3000, 5, 3)
    scale = X.std(axis=0)
    peer = LinearDiscriminantAnalysis("lsqr", 0.2).fit(X / scale, y)
    ours = probabilities(LDA(shrinkage=0.2), X, y, test)[0]
    np.testing.assert_allclose(ours, peer.predict_proba(test / scale), atol=1e-3)


def test_it_matches_r_and_the_book(shared):
    assert_posteriors_match_r(LDA(), shared)
    assert vowel_errors(LDA(), shared) == [167, 257]


def test_a_column_that_is_constant_within_classes_decides():
    X, y, _, _ = table(60, 3, 2)
    X[:, 0] = y
    np.testing.assert_allclose(probabilities(LDA(), X, y, X)[0, :, 1], y)
