from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar

from outsample.inference.paired import beats_baseline, difference, mcnemar, tied_with_best
from outsample.measures.curves import AUC
from outsample.measures.losses import MSE
from outsample.measures.predictions import Predictions, both_classes
from tests.predictions import classified, regressed


def rescored(rows, signal, seed):
    """Another model's predictions of the same rows."""
    logits = np.random.default_rng(seed).normal(size=len(rows)) + signal * (rows.truth - 0.5)
    return replace(rows, predicted=logits > 0, scores=both_classes(1 / (1 + np.exp(-logits)), 1))


def constant(rows):
    return replace(rows, predicted=np.zeros(len(rows), int), scores=np.full((len(rows), 2), 0.5))


def test_a_difference_of_losses_is_the_paired_t_test():
    a = regressed(30)
    b = replace(a, predicted=a.predicted * 0.7)
    theirs = stats.ttest_rel((a.truth - a.predicted) ** 2, (b.truth - b.predicted) ** 2)
    ours = difference(MSE, [a], [b])
    assert ours.p == pytest.approx(theirs.pvalue)
    assert (ours.estimate.low, ours.estimate.high) == pytest.approx(theirs.confidence_interval())


def test_mcnemars_test_is_exact():
    a = classified()
    b = rescored(a, 0.8, 1)
    table = np.bincount(2 * (a.predicted == a.truth) + (b.predicted == b.truth)).reshape(2, 2)
    assert mcnemar(a, b).p == pytest.approx(their_mcnemar(table, exact=True).pvalue)


def test_a_model_does_not_differ_from_itself():
    rows = classified()
    assert difference(AUC, [rows], [rows]).p == mcnemar(rows, rows).p == 1


def test_equally_good_models_are_rarely_told_apart_however_many_there_are():
    rows = classified()
    first_is_tied = [
        tied_with_best(AUC, {k: [rescored(rows, 1, [seed, k])] for k in range(12)})[0]
        for seed in range(100)
    ]
    assert np.mean(first_is_tied) >= 0.93


def test_a_much_worse_model_is_not_tied():
    rows = classified()
    models = {"perfect": [rescored(rows, 50, 0)], "fair": [rows], "constant": [constant(rows)]}
    assert tied_with_best(AUC, models) == {"perfect": True, "fair": False, "constant": False}


def test_signal_beats_the_baseline_and_noise_rarely_does():
    rows = classified(120, folds=np.arange(120) % 5)
    passed = [beats_baseline([rescored(rows, 0, seed)], [constant(rows)]) for seed in range(500)]
    assert np.mean(passed) <= 0.025
    assert beats_baseline([rows], [constant(rows)])
    assert not beats_baseline([rescored(rows, -2, 0)], [constant(rows)])


@pytest.mark.parametrize(("size", "beats"), [(4, False), (30, True)])
def test_a_perfect_order_beats_the_baseline_only_on_enough_rows(size, beats):
    rows = rescored(Predictions(np.arange(size) % 2, classes=2), 50, 0)
    assert beats_baseline([rows], [constant(rows)]) is beats


def test_with_costs_good_scores_do_not_excuse_costly_decisions():
    rows = classified(costs=np.array([[0, 50], [1, 0]]))
    assert not beats_baseline([rows], [constant(rows)])
    assert beats_baseline([replace(rows, costs=None)], [constant(rows)])


def test_a_model_that_errs_wildly_in_one_row_is_not_tied_with_the_best():
    steady = regressed()
    wild = replace(steady, predicted=steady.predicted + 1000 * (np.arange(len(steady)) == 0))
    tied = tied_with_best(MSE, {"steady": [steady], "wild": [wild]})
    assert tied == {"steady": True, "wild": False}
