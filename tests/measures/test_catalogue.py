"""Promises that every measure in the catalogue keeps."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from outsample.errors import InputError
from outsample.inference.estimates import Evidence, nested_estimate, standard_estimate
from outsample.measures.predictions import Predictions
from outsample.tasks.measures import MEASURES, find_measure, measures_for
from tests.predictions import amounts, classified, ranked, regressed

COSTS = np.array([[0, 1, 2], [5, 0, 1], [3, 2, -1.0]])
SAMPLES = {
    "two classes": classified(weighted=True, digits=0, costs=COSTS[:2, :2]),
    "first is positive": classified(weighted=True, positive=0),
    "three classes": classified(classes=3, weighted=True, costs=COSTS),
    "folds": classified(weighted=True, folds=np.arange(200) % 3),
    "ordered": replace(classified(classes=4, weighted=True), scores=None, declared_task="ordinal"),
    "numbers": regressed(weighted=True),
    "amounts": amounts(weighted=True),
    "ranking": replace(ranked(digits=0), weights=np.linspace(1, 2, 450)),
}
CASES = [
    pytest.param(measure, sample, id=f"{measure.name}, {name}")
    for name, sample in SAMPLES.items()
    for measure in measures_for(sample)
]


def test_the_samples_reach_every_measure():
    assert {case.values[0] for case in CASES} == set(MEASURES)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 4])
def test_measures_of_classes_equal_scikit_learns(classes, weighted):
    rows = classified(300, classes, digits=1, weighted=weighted)
    labels, scores = (
        (rows.truth, rows.predicted),
        rows.scores[:, 1] if classes == 2 else rows.scores,
    )
    indicators = rows.truth if classes == 2 else np.eye(classes)[rows.truth]
    weights = {"sample_weight": rows.weights}
    average = {"average": "binary" if classes == 2 else "macro", **weights}
    rests = [(rows.truth != k, rows.predicted != k) for k in range(classes == 2, classes)]
    expected = {
        "accuracy": metrics.accuracy_score(*labels, **weights),
        "error": metrics.zero_one_loss(*labels, **weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(*labels, **weights),
        "kappa": metrics.cohen_kappa_score(*labels, **weights),
        "precision": metrics.precision_score(*labels, **average),
        "recall": metrics.recall_score(*labels, **average),
        "specificity": np.mean([metrics.recall_score(*rest, **weights) for rest in rests]),
        "f1": metrics.f1_score(*labels, **average),
        "mcc": metrics.matthews_corrcoef(*labels, **weights),
        "auc": metrics.roc_auc_score(indicators, scores, **weights),
        "average_precision": metrics.average_precision_score(indicators, scores, **weights),
        "log_loss": metrics.log_loss(rows.truth, scores, **weights),
        "brier": metrics.brier_score_loss(rows.truth, scores, **weights),
    }
    if classes == 2:
        alarms, found, _ = metrics.roc_curve(rows.truth, scores, **weights)
        rate, flagged, risk = (np.average(v, weights=rows.weights) for v in (*labels, scores))
        expected |= {"flagged": flagged, "lift": expected["precision"] / rate}
        expected |= {"ks": np.abs(found - alarms).max(), "observed_expected": rate / risk}
    ours = {m.name: m.value(rows) for m in measures_for(rows) if "calibration" not in m.name}
    assert ours == pytest.approx(expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_measures_of_numbers_equal_scikit_learns(weighted):
    rows = regressed(weighted=weighted)
    theirs = {
        "mse": metrics.mean_squared_error,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    expected = {
        k: f(rows.truth, rows.predicted, sample_weight=rows.weights) for k, f in theirs.items()
    }
    assert {m.name: m.value(rows) for m in measures_for(rows)} == pytest.approx(expected)


@pytest.mark.parametrize(("measure", "rows"), CASES)
def test_influence_is_the_change_from_weighing_a_unit_more(measure, rows):
    reading = measure.read(rows)
    assert reading.value == pytest.approx(measure.value(rows))
    units = np.arange(len(rows)) if rows.queries is None else rows.queries
    for unit in range(8):
        heavier = replace(rows, weights=rows.weights * (1 + 1e-6 * (units == unit)))
        slope = (measure.value(heavier) - reading.value) / 1e-6
        # Influences carry the factor that makes their variance unbiased.
        assert reading.influence[units == unit].sum() == pytest.approx(slope, rel=0.015, abs=1e-8)


@pytest.mark.parametrize(("measure", "rows"), CASES)
def test_row_order_weight_scale_and_weightless_rows_change_nothing(measure, rows):
    def figures(predictions):
        estimate = standard_estimate(measure, predictions)
        return estimate.low, estimate.value, estimate.high

    expected = pytest.approx(figures(rows), rel=1e-9)
    assert figures(rows.take(np.random.default_rng(1).permutation(len(rows)))) == expected
    assert figures(replace(rows, weights=rows.weights * 1e-7)) == expected
    kept = (np.arange(len(rows)) if rows.queries is None else rows.queries) % 4 > 0
    weightless = figures(replace(rows, weights=rows.weights * kept))
    assert weightless == pytest.approx(figures(rows.take(kept)), rel=1e-9)


@pytest.mark.parametrize("seed", range(150))
def test_tiny_samples_give_ordered_finite_figures_or_a_reason(seed):
    random = np.random.default_rng(seed)
    size, classes = random.integers(1, 7), int(random.choice([0, 0, 2, 2, 3]))

    def codes(count):
        return random.integers(count, size=size)

    def sometimes(values):
        return values if random.random() < 0.3 else None

    roles = {"groups": sometimes(codes(3)), "weights": sometimes(np.r_[0.1, codes(3)[1:] / 3])}
    if classes:
        scores = np.eye(classes)[codes(classes)] + np.eye(classes)[codes(classes)]
        roles |= {"folds": sometimes(codes(2)), "costs": sometimes(COSTS[:classes, :classes])}
        rows = Predictions(codes(classes), codes(classes), scores / 2, classes=classes, **roles)
    else:
        rows = Predictions(codes(2) * 0.1, codes(2) * 0.1, queries=sometimes(codes(2)), **roles)
    for measure in measures_for(rows):
        evidence = [Evidence(rows, rows, [replace(rows, predicted=rows.predicted[::-1])])]
        for estimate in (standard_estimate(measure, rows), nested_estimate(measure, evidence)):
            if estimate.low is None:
                assert estimate.reason, measure.name
            else:
                assert -np.inf < estimate.low <= estimate.value <= estimate.high < np.inf
                assert estimate.low < estimate.high, measure.name


@pytest.mark.parametrize(
    ("name", "task", "message"),
    [
        ("roc_auc", "classify", 'Did you mean "auc"'),
        ("neg_mean_squared_error", "regress", 'Did you mean "mse"'),
        ("sensitivity", "classify", 'Did you mean "recall"'),
        ("acuracy", "classify", 'Did you mean "accuracy"'),
        ("rmse", "classify", "is a measure for regression"),
        ("precision@5", "classify", "is a measure for ranking"),
        ("ndcg@0", "rank", "needs a number of ranks"),
        ("auc@5", "classify", 'no measure "auc@5"'),
    ],
)
def test_a_wrong_name_is_answered_with_the_right_one(name, task, message):
    with pytest.raises(InputError, match=message):
        find_measure(name, task)


def test_scores_that_are_not_probabilities_allow_only_measures_of_their_order():
    rows = replace(classified(), predicted=None, probabilities=False)
    assert [measure.name for measure in measures_for(rows)] == ["auc", "average_precision", "ks"]
