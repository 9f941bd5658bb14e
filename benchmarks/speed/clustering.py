"""The sweep over methods and k = 2 to 10, against the same loop in scikit-learn.

Both get the same standardised points and the same tolerance for EM. For each k, k-means makes 13
runs here and 10 there, and a mixture has two starts here and one there.
"""

import warnings
from functools import partial

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from benchmarks.harness import Race, timed
from benchmarks.tables import arrays
from outsample.clustering.methods import mixture, spectral
from outsample.clustering.methods.hierarchy import LINKAGES
from outsample.clustering.sweep import METHODS, MIXTURES, Sweep

KS = range(2, 11)
FLOOR = 1e-6  # scikit-learn's reg_covar


def estimator(method, k, defaults):
    if method == "kmeans":
        return KMeans(k, n_init="auto" if defaults else 10, random_state=0)
    if method in MIXTURES:
        effort = {} if defaults else {"tol": mixture.TOLERANCE, "max_iter": mixture.MOST_STEPS}
        return GaussianMixture(k, covariance_type=MIXTURES[method], random_state=0, **effort)
    if method in LINKAGES:
        return AgglomerativeClustering(k, linkage=method)
    neighbours = spectral.NEIGHBOURS + 1  # theirs counts the row itself
    return SpectralClustering(
        k, affinity="nearest_neighbors", n_neighbors=neighbours, random_state=0
    )


def collapsed(covariances, kind):
    """Whether a variance fell to the floor. The likelihood then measures the floor, not the fit."""
    variances = np.linalg.eigvalsh(covariances) if kind in ("full", "tied") else covariances
    return variances.min() < 2 * FLOOR


def against_loop(table, rows, methods, defaults=False):
    X = scale(arrays(table, rows)[0])

    def ours():
        sweep = Sweep(X, np.full(X.shape[1], FLOOR), dict.fromkeys(methods, KS), [0])
        return sweep.fits, sweep.labels

    ours()  # load the kernels
    (fits, labels), our_seconds = timed(ours)
    with warnings.catch_warnings(action="ignore"):
        peers, peer_seconds = timed(lambda: {key: estimator(*key, defaults).fit(X) for key in fits})
    inertias = [
        np.square(X - fits[key].centres[labels[key]]).sum() / peer.inertia_
        for key, peer in peers.items()
        if key[0] == "kmeans"
    ]
    mixtures = [(fits[key], peer) for key, peer in peers.items() if key[0] in MIXTURES]
    gains = np.array([fit.log_likelihood / len(X) - peer.score(X) for fit, peer in mixtures])
    proper = [
        not collapsed(fit.covariances, "full")
        and not collapsed(peer.covariances_, peer.covariance_type)
        for fit, peer in mixtures
    ]
    answers, agrees = [], True
    if inertias:
        answers.append(f"inertia × {np.mean(inertias):.4f} (worst {max(inertias):.4f})")
        agrees &= np.mean(inertias) <= 1.0005
    if mixtures:
        answers.append(
            f"log-likelihood a row {gains.mean():+.3f} (worst {gains.min():+.3f}), and "
            f"{gains[proper].mean():+.3f} in the {sum(proper)} of {len(gains)} with no collapse"
        )
        agrees &= gains[proper].mean() >= -0.001
    peer = "scikit-learn" + " with its defaults" * defaults
    return Race(our_seconds, peer, peer_seconds, ", ".join(answers), bool(agrees))


CASES = {
    "sweep, iris": partial(against_loop, "iris", None, METHODS),
    "sweep, vehicle": partial(against_loop, "vehicle", None, METHODS),
    "sweep, letter (3,000 rows)": partial(against_loop, "letter", 3000, METHODS),
    "sweep, vehicle, quick peer": partial(against_loop, "vehicle", None, METHODS, True),
    "k-means, vehicle": partial(against_loop, "vehicle", None, ["kmeans"]),
    "k-means, letter": partial(against_loop, "letter", None, ["kmeans"]),
    "mixtures, vehicle": partial(against_loop, "vehicle", None, list(MIXTURES)),
}
