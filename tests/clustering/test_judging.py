import numpy as np

from outsample.clustering.judging import Half, choose
from outsample.clustering.result import Candidate
from outsample.clustering.sweep import METHODS
from outsample.data.features import Features
from tests.clustering.shapes import blobs


def candidate(method, k, strength=1.0, valley=5.0):
    return Candidate(method, k, strength, 1.0, 1.0, valley, silhouette=0.5)


def test_held_out_rows_never_change_a_half_or_each_other():
    X, _ = blobs(80, apart=2)
    X[::7, 0] = np.nan
    changed = np.vstack([X[:60], 100 * X[60:]])
    rows, others, plan = np.arange(40), np.arange(40, 80), dict.fromkeys(METHODS, (3,))
    first, second = (
        Half(Features.from_numbers(each), rows, others, plan, True, [0]) for each in (X, changed)
    )
    assert len(first.labels) == len(METHODS)
    for key, labels in first.labels.items():
        assert (labels == second.labels[key]).all()
        assert (first.placed[key][:20] == second.placed[key][:20]).all()


def test_the_most_clusters_that_are_clear_win_and_ties_go_to_the_first_method():
    candidates = [
        candidate("kmeans", 2),
        candidate("kmeans", 3),
        candidate("ward", 3),
        candidate("ward", 4, valley=1.0),
        candidate("ward", 5, strength=0.7),
    ]
    assert choose(candidates, insist=False) == candidates[1]


def test_a_much_deeper_valley_beats_a_simpler_method():
    candidates = [candidate("kmeans", 2, valley=2.0), candidate("spectral", 2, 0.9, valley=7.0)]
    assert choose(candidates, insist=False).method == "spectral"


def test_unclear_clusters_are_chosen_only_if_the_user_insists():
    candidates = [candidate("kmeans", 2, strength=0.5), candidate("ward", 2, strength=0.7)]
    assert choose(candidates, insist=False) is None
    assert choose(candidates, insist=True).method == "ward"
