import json

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

import outsample
from outsample.clustering.methods import mixture
from outsample.clustering.methods.mixture import KINDS, mixtures
from tests.clustering.shapes import blobs

X, Y = blobs(200, 3, columns=3, apart=3.5)
X = X @ np.array([[1, 0.5, 0], [0, 1, 0.3], [0, 0, 2]])
FLOOR = np.full(3, 1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_likelihood_and_labels_follow_from_the_densities(kind):
    fit = mixtures(X, kind, [(3, Y)], FLOOR)[3]
    parts = zip(fit.weights, fit.means, fit.covariances, strict=True)
    densities = np.array([w * multivariate_normal(m, c).pdf(X) for w, m, c in parts])
    assert fit.log_likelihood == pytest.approx(np.log(densities.sum(axis=0)).sum(), abs=1e-3)
    assert (fit.assign(X) == densities.argmax(axis=0)).all()


@pytest.mark.parametrize("kind", KINDS)
def test_bic_is_that_of_scikit_learn_with_the_other_sign(kind, monkeypatch):
    monkeypatch.setattr(mixture, "TOLERANCE", 1e-6)
    fit = mixtures(X, kind, [(3, Y)], FLOOR)[3]
    theirs = GaussianMixture(
        3, covariance_type=kind, means_init=fit.means, tol=1e-6, max_iter=500, random_state=0
    )
    assert fit.bic == pytest.approx(-theirs.fit(X).bic(X), abs=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_fitting_together_changes_nothing(kind):
    starts = [(1, 0 * Y), (2, Y % 2), (3, Y), (4, np.arange(len(Y)) % 4)]
    together = mixtures(X, kind, starts, FLOOR)
    for k, labels in starts:
        alone = mixtures(X, kind, [(k, labels)], FLOOR)[k]
        np.testing.assert_allclose(together[k].means, alone.means, atol=1e-5)


def test_the_better_of_two_starts_is_kept():
    good, poor = (3, Y), (3, np.arange(len(Y)) % 3)
    alone = mixtures(X, "tied", [good], FLOOR)[3].log_likelihood
    for starts in ([good, poor], [poor, good]):
        assert mixtures(X, "tied", starts, FLOOR)[3].log_likelihood == pytest.approx(alone)


@pytest.mark.parametrize("table", ["iris", "faithful"])
def test_bic_agrees_with_mclust(shared, table):
    theirs = json.loads((shared / "reference" / "mclust.json").read_text())[table]["bic"]
    models = {"spherical": "VII", "diag": "VVI", "tied": "EEE", "full": "VVV"}
    found = outsample.cluster(
        shared / "data" / f"{table}.csv",
        [2, 3],
        methods="mixture",
        scale=False,
        drop=["species"] * (table == "iris"),
    )
    assert len(found.result.candidates) == 12
    for each in found.result.candidates:
        gap = each.bic - theirs[models[each.method.removeprefix("mixture_")]][each.k - 1]
        assert abs(gap) < 0.05 if each.k < 3 else gap > -1, each  # at 3, optima differ
