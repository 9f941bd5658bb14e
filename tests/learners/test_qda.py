import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from outsample.learners import QDA
from tests.learners.lines.fitting import (
    assert_posteriors_match_r,
    probabilities,
    table,
    vowel_errors,
)


def naive(X, y, weights, test, blend):
    scores = []
    for members in (y == code for code in range(y.max() + 1)):
        rows, shares, size = X[members], weights[members], members.sum()
        covariance = np.cov(rows.T, aweights=shares, ddof=0) * size / (size - 1)
        blended = (1 - blend) * covariance + blend * np.eye(X.shape[1])
        density = multivariate_normal(np.average(rows, 0, shares), blended)
        scores.append(density.logpdf(test) + np.log(shares.sum()))
    return softmax(scores, axis=0).T


@pytest.mark.parametrize("shape", [(100, 4, 2), (40, 12, 4), (20, 50, 2)])
def test_it_matches_each_classs_normal_density(shape):
    X, y, weights, test = table(*shape)
    blends = [1.0, 0.7, 0.01]
    ours = probabilities(QDA(reg_param=blends), X, y, test, weights=weights)
    np.testing.assert_allclose(ours, [naive(X, y, weights, test, b) for b in blends], atol=1e-8)


def test_it_matches_scikit_learn_but_for_the_divisor():
    X, y, _, test = table(6000, 4, 2)
    scale = X.std(axis=0)
    peer = QuadraticDiscriminantAnalysis(reg_param=0.2).fit(X / scale, y)
    ours = probabilities(QDA(reg_param=0.2), X, y, test)[0]
    np.testing.assert_allclose(ours, peer.predict_proba(test / scale), atol=1e-3)


def test_it_matches_r_and_the_book(shared):
    assert_posteriors_match_r(QDA(), shared)
    assert vowel_errors(QDA(), shared) == [6, 244]
