import doctest
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

from outsample import measures
from outsample.errors import InputError
from outsample.inference.estimates import standard_estimate
from outsample.tasks.measures import MEASURES, find_measure
from tests.predictions import amounts, classified, ranked


@pytest.mark.parametrize("module", [measures, measures.functions])
def test_the_examples_run(module):
    assert doctest.testmod(module).failed == 0


def test_the_textbook_confusion_matrix():
    matrix = [[130, 41], [22, 38]]
    assert round(measures.accuracy(matrix), 4) == 0.7273
    assert round(measures.chance_agreement(matrix), 4) == 0.5759
    assert round(measures.kappa(matrix), 2) == 0.36


@pytest.mark.parametrize("measure", MEASURES, ids=lambda m: f"{m.name} {MEASURES[m]}")
def test_every_measure_has_a_function_that_agrees(measure):
    task = MEASURES[measure]
    name = "precision_at" if (measure.name, task) == ("precision", "rank") else measure.name
    rows = {
        "classify": classified(weighted=True, costs=np.array([[0, 1], [5, 0]])),
        "regress": amounts(weighted=True),
        "rank": ranked(),
        "ordinal": classified(classes=4, weighted=True),
    }[task]
    given = rows.predicted if measure.needs in ("labels", "numbers") else rows.scores[:, 1]
    more = [{(1, 0): 5}] if name == "cost" else [rows.queries] if task == "rank" else []
    function = getattr(measures, name)
    value = function(rows.truth, given, *more, weights=rows.weights)
    assert value == pytest.approx(measure.value(rows))
    assert find_measure(function, task) is measure


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pd.Categorical, pl.Series])
@pytest.mark.parametrize(
    "labels",
    [(0, 1), (False, True), (-1.0, 1.0), ("no", "yes"), ("well", "ill"), ("EU", "NA"), (1, 2)],
)
def test_labels_of_any_type_give_the_same_figures(column, labels):
    rows = classified(30)
    y, predicted = (
        column([labels[code] for code in codes]) for codes in (rows.truth, rows.predicted)
    )
    assert measures.recall(y, predicted) == metrics.recall_score(rows.truth, rows.predicted)
    expected = metrics.roc_auc_score(rows.truth, rows.scores[:, 1])
    assert measures.auc(y, rows.scores[:, 1]) == pytest.approx(expected)


def test_positive_picks_one_class_of_two_or_of_many():
    two, three = classified(), classified(classes=3)
    assert measures.recall(two.truth, two.predicted, positive=0) == pytest.approx(
        measures.specificity(two.truth, two.predicted)
    )
    assert measures.auc(three.truth, three.scores, positive=2) == pytest.approx(
        metrics.roc_auc_score(three.truth == 2, three.scores[:, 2])
    )


def test_labels_names_the_columns_of_scores():
    scores = [[0.2, 0.1, 0.7], [0.5, 0.25, 0.25]]
    assert measures.log_loss(["a", "c"], scores, labels="cba") == pytest.approx(-math.log(0.35) / 2)


def test_an_undefined_value_is_nan():
    assert math.isnan(measures.precision([0, 1], [0, 0]))
    assert math.isnan(measures.recall([0, 0], [0, 0]))
    assert math.isnan(measures.auc(np.ones(3), np.arange(3)))
    assert math.isnan(measures.r2([0.1] * 7, np.linspace(0, 1, 7)))


def test_the_confusion_matrix_names_both_axes():
    matrix = measures.confusion_matrix(["a", "a", "b"], ["a", "c", "a"])
    assert np.asarray(matrix).tolist() == [[1, 0, 1], [1, 0, 0], [0, 0, 0]]
    assert repr(matrix).splitlines()[0] == "true \\ predicted  a  b  c"


def test_the_bootstrap_interval_is_near_delongs():
    rows = classified(1000)
    delong = standard_estimate(find_measure("auc", "classify"), rows)
    limits = measures.bootstrap_auc(rows.truth, rows.scores[:, 1])
    assert limits == pytest.approx((delong.low, delong.high), abs=0.003)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: measures.auc(np.array([0, 1]), np.array([0.5, np.nan])), "at position 1"),
        (lambda: measures.auc(np.array([0, np.nan, 1]), np.arange(3)), "at position 1"),
        (lambda: measures.auc(np.arange(3), np.arange(3)), "for 2 classes"),
        (lambda: measures.auc([0, 1], ["a", "b"]), "must be numbers"),
        (lambda: measures.accuracy([0, 1], [0]), "has 1 values"),
        (lambda: measures.accuracy([], []), "empty"),
        (lambda: measures.accuracy([0, 1]), "square confusion matrix"),
        (lambda: measures.accuracy([0, 1], [0, None]), "at position 1"),
        (lambda: measures.recall([0, 1], [0, 1], positive=2), 'no class "2"'),
        (lambda: measures.mse([0, 1], [0, 1], weights=[1, -1]), "not a weight"),
        (lambda: measures.log_loss([0, 1], [-1, 2]), "needs probabilities"),
        (lambda: measures.cost([0, 1], [0, 1], {(0, 1): math.inf}), "finite"),
        (lambda: measures.accuracy(range(5000), range(5000)), "1,000 classes"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
