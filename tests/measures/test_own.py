from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from outsample.errors import InputError
from outsample.inference.estimates import standard_estimate
from outsample.inference.spread import variance
from outsample.measures.own import custom
from outsample.tasks.measures import find_measure
from tests.predictions import classified, ranked, regressed


@pytest.mark.parametrize(
    ("function", "greater", "needs"),
    [
        (metrics.f1_score, True, "labels"),
        (metrics.roc_auc_score, True, "probabilities"),
        (metrics.log_loss, False, "probabilities"),
        (partial(metrics.zero_one_loss, normalize=True), False, "labels"),
        (lambda y, guess: 0, True, "labels"),
        (
            custom(lambda y, x: 0, greater_is_better=False, needs="probabilities"),
            False,
            "probabilities",
        ),
    ],
)
def test_direction_and_input_are_read_from_the_function_unless_stated(function, greater, needs):
    measure = find_measure(function, "classify")
    assert (measure.greater_is_better, measure.needs) == (greater, needs)


def test_a_function_gets_labels_in_their_own_type():
    rows = classified(positive=0, weighted=True)
    recall = partial(metrics.recall_score, pos_label="bad")
    ours = find_measure(recall, "classify", np.array(["bad", "good"]))
    assert ours.value(rows) == pytest.approx(find_measure("recall", "classify").value(rows))


@pytest.mark.parametrize("labels", [["bad", "good"], ["2", "10", "1"]])
def test_probabilities_line_up_with_the_truth_whatever_the_labels(labels):
    rows = classified(classes=len(labels), positive=0 if len(labels) == 2 else None)
    ours = find_measure(metrics.log_loss, "classify", np.array(labels))
    assert ours.value(rows) == pytest.approx(find_measure("log_loss", "classify").value(rows))


@pytest.mark.parametrize("groups", [None, np.arange(25).repeat(4)])
def test_the_jackknife_of_a_mean_has_the_variance_of_a_mean(groups):
    rows = regressed(25) if groups is None else replace(regressed(25).take(groups), groups=groups)
    ours = find_measure(lambda y, guess: np.abs(y - guess).mean(), "regress").read(rows)
    expected = np.abs(regressed(25).truth - regressed(25).predicted).var(ddof=1) / 25
    assert variance(rows, ours.influence) == pytest.approx(expected, rel=0.05)


def test_a_ranking_function_is_called_for_each_query():
    ours = find_measure(lambda y, score: metrics.ndcg_score([y], [score], k=10), "rank")
    assert ours.value(ranked()) == pytest.approx(find_measure("ndcg", "rank").value(ranked()))


def test_a_function_never_takes_the_name_of_one_of_ours():
    assert find_measure(metrics.log_loss, "classify").name == "custom_log_loss"


def test_a_function_that_changes_its_arguments_harms_nothing():
    def spoil(truth, predicted):
        truth[:] = predicted[:] = 0
        return 1.0

    rows = regressed()
    estimate = standard_estimate(find_measure(spoil, "regress"), rows)
    assert np.array_equal(rows.truth, regressed().truth)
    assert (estimate.value, estimate.low) == (1, None)


def test_a_function_that_fails_or_ignores_weights_is_reported():
    with pytest.raises(InputError, match="failed: TypeError"):
        find_measure(lambda y: 0, "regress").value(regressed())
    with pytest.raises(InputError, match="sample_weight"):
        find_measure(lambda y, guess: 0, "regress").value(regressed(weighted=True))
