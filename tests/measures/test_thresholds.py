from dataclasses import replace

import numpy as np
import pytest

from outsample.measures.predictions import Predictions, both_classes
from outsample.measures.thresholds import best_threshold, decide
from outsample.tasks.measures import find_measure
from tests.predictions import classified


def value_at(measure, rows, threshold):
    return measure.value(replace(rows, predicted=decide(rows.scores, rows.positive, threshold)))


@pytest.mark.parametrize("name", ["f1", "kappa", "balanced_accuracy", "mcc", "error"])
@pytest.mark.parametrize("positive", [0, 1])
def test_no_threshold_does_better_than_the_one_found(name, positive):
    measure = find_measure(name, "classify")
    rows = classified(80, digits=1, weighted=True, positive=positive)
    values = [value_at(measure, rows, cut) for cut in [0, *rows.scores[:, positive]]]
    best = np.nanmax(values) if measure.greater_is_better else min(values)
    assert value_at(measure, rows, best_threshold(measure, rows)) == pytest.approx(best)


def test_a_users_function_gets_a_threshold_about_as_good():
    def overlap(truth, predicted):
        return 2 * (truth * predicted).sum() / (truth.sum() + predicted.sum())

    rows, f1 = classified(2000), find_measure("f1", "classify")
    theirs = best_threshold(find_measure(overlap, "classify"), rows)
    assert value_at(f1, rows, theirs) > value_at(f1, rows, best_threshold(f1, rows)) - 0.005


def test_the_threshold_lies_midway_across_a_gap():
    scores = both_classes(np.array([0.1, 0.2, 0.4, 0.45]), 1)
    rows = Predictions(np.array([0, 0, 1, 1]), scores=scores, classes=2)
    assert best_threshold(find_measure("f1", "classify"), rows) == pytest.approx(0.3)


def test_costs_move_the_decision_to_the_bayes_rule():
    scores = both_classes(np.array([0.1, 0.16, 0.17, 0.6]), 1)
    assert decide(scores, costs=np.array([[0, 1], [5, 0]])).tolist() == [0, 0, 1, 1]
