import json
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from outsample.inference.estimates import Evidence, nested_estimate, standard_estimate
from outsample.measures.predictions import Predictions, both_classes
from outsample.tasks.measures import find_measure, measures_for
from tests.predictions import classified, ranked, regressed

ACCURACY, AUC, LOG_LOSS = (find_measure(n, "classify") for n in ("accuracy", "auc", "log_loss"))


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize(("found", "positives"), [(0, 8), (3, 8), (8, 8), (40, 90)])
def test_a_proportion_gets_wilsons_interval(found, positives):
    rows = Predictions(np.arange(100) < positives, np.arange(100) < found, classes=2)
    estimate = standard_estimate(find_measure("recall", "classify"), rows)
    expected = proportion_confint(found, positives, method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rows, seed: classified(
            rows, seed=seed, weighted=True, costs=np.array([[0, 1], [5, 0]])
        ),
        lambda rows, seed: classified(rows, 3, seed, signal=2.5),
        regressed,
        lambda rows, seed: ranked(rows // 4, 8, seed),
    ],
    ids=["two classes", "three classes", "numbers", "ranking"],
)
def test_standard_intervals_cover_the_value_on_a_large_sample(draw):
    population = draw(40_000, 0)
    random = np.random.default_rng(1)
    if population.queries is None:
        samples = [population.take(random.integers(40_000, size=150)) for _ in range(200)]
    else:
        samples = [draw(150, seed) for seed in range(1, 201)]
    for measure in measures_for(population):
        truth = measure.value(population)
        estimates = [standard_estimate(measure, sample) for sample in samples]
        assert np.mean([e.low <= truth <= e.high for e in estimates]) >= 0.895, measure.name
        assert np.mean([width(e) for e in estimates]) < 6.5 * np.std([e.value for e in estimates])


@pytest.mark.parametrize("rows", [classified(60), regressed(60)], ids=["classes", "numbers"])
def test_copies_of_a_row_in_one_group_add_no_certainty(rows):
    groups = np.arange(60).repeat(10)
    copied = replace(rows.take(groups), groups=groups)
    for measure in measures_for(rows):
        once, tenfold = standard_estimate(measure, rows), standard_estimate(measure, copied)
        assert width(tenfold) == pytest.approx(width(once), rel=0.12), measure.name


def test_perfect_predictions_of_few_rows_are_not_certain():
    truth = np.arange(20) % 2
    rows = Predictions(truth, truth, both_classes(truth * 0.98 + 0.01, 1), classes=2)
    for measure in measures_for(rows):
        if measure.name != "calibration_slope":  # which is infinite here
            assert width(standard_estimate(measure, rows)) > 0.05, measure.name


def test_the_nested_interval_reaches_from_the_nested_score_to_the_winners_own():
    nested, own = classified(signal=1), classified(signal=2)
    both = nested_estimate(ACCURACY, [Evidence(nested, own)])
    assert both.value == ACCURACY.value(nested)
    assert both.low == pytest.approx(standard_estimate(ACCURACY, nested).low)
    assert both.high == pytest.approx(standard_estimate(ACCURACY, own).high)


@pytest.mark.parametrize("measure", [ACCURACY, AUC, LOG_LOSS], ids=lambda measure: measure.name)
def test_unstable_models_widen_the_interval_up_to_a_limit(measure):
    rows = classified(2000)
    by_class = np.argsort(rows.truth, kind="stable")
    swapped = np.empty(2000, int)  # within each class, so that the model is as good as before
    swapped[by_class] = np.lexsort((-np.arange(2000), rows.truth))
    unstable = rows.take(swapped)
    plain, steady, shaken = (
        width(nested_estimate(measure, [Evidence(rows, None, probes)]))
        for probes in ([], [rows] * 4, [unstable] * 4)
    )
    assert steady == pytest.approx(plain)
    assert shaken == pytest.approx(plain * 1.4**0.5, rel=0.03)


def test_recall_may_be_anywhere_that_the_winners_fits_have_put_it():
    truth, folds = np.arange(250) % 2, np.arange(250) // 50
    guesses = np.random.default_rng(0).random(250)

    def recall(flagged):
        rows = Predictions(truth, (guesses < flagged[folds]).astype(int), classes=2, folds=folds)
        return nested_estimate(find_measure("recall", "classify"), [Evidence(rows, rows, [rows])])

    steady, swinging = recall(np.full(5, 0.3)), recall(np.array([0, 0, 0.6, 0, 0.9]))
    assert 0.15 < steady.low < steady.high < 0.45
    assert swinging.low == 0
    assert swinging.high > 0.85


def test_the_interval_reaches_along_a_steep_learning_curve():
    rows, mse = regressed(20_000), find_measure("mse", "regress")

    def trained_on(folds):  # the squared error falls as one over the training rows
        return replace(rows, predicted=rows.truth + (rows.predicted - rows.truth) / folds**0.5)

    estimate = nested_estimate(mse, [Evidence(trained_on(4), None, [trained_on(3)] * 4)])
    assert estimate.value == mse.value(trained_on(4))
    assert 0.95 < estimate.low / mse.value(trained_on(5)) < 1


def test_a_holdout_allows_for_the_refit_however_many_rows_it_scores():
    rows = regressed(200_000)
    mse = find_measure("mse", "regress")
    worse = replace(rows, predicted=rows.truth + 1.02 * (rows.predicted - rows.truth))
    still, moving = (
        nested_estimate(mse, [Evidence(rows, refit=(before, rows))]) for before in (rows, worse)
    )
    next_refit = still.value - 0.7 * (mse.value(worse) - still.value)
    assert moving.low < next_refit < still.low


def test_the_bootstraps_interval_rests_on_all_rows_that_any_sample_left_out():
    rows = classified(3000)
    thirds = [Evidence(rows.take(part), rows=part) for part in np.arange(3000).reshape(3, -1)]
    repeated = nested_estimate(ACCURACY, [Evidence(rows)] * 3)
    assert width(nested_estimate(ACCURACY, thirds)) == pytest.approx(width(repeated), rel=0.01)


def test_an_undefined_value_is_none_with_its_reason():
    rows = replace(classified(), predicted=np.zeros(200, int))
    assert standard_estimate(find_measure("precision", "classify"), rows).to_json() == {
        "value": None,
        "low": None,
        "high": None,
        "reason": "no row is predicted to be of the positive class",
    }


def test_a_macro_average_says_which_classes_it_left_out():
    rows = classified(classes=3)
    rows = replace(rows, predicted=np.minimum(rows.predicted, 1))
    assert "2 of 3 classes" in standard_estimate(find_measure("precision", "classify"), rows).reason


@pytest.mark.parametrize("scale", [1e-200, 1e-40, 1e40, 1e100, 1e200])
def test_numbers_of_any_size_give_the_right_r2_or_none(scale):
    rows = regressed()
    scaled = replace(rows, truth=rows.truth * scale, predicted=rows.predicted * scale)
    found = {m.name: standard_estimate(m, scaled) for m in measures_for(rows)}
    json.dumps([estimate.to_json() for estimate in found.values()], allow_nan=False)
    expected = find_measure("r2", "regress").value(rows) if 1e-150 < scale < 1e150 else None
    assert found["r2"].value == pytest.approx(expected)


def test_classes_of_one_row_each_do_not_make_a_macro_figure_certain():
    truth = np.arange(200)
    predictions = Predictions(truth, np.where(truth % 2, truth, 0), classes=200)
    plain, macro = (
        standard_estimate(find_measure(name, "classify"), predictions)
        for name in ("accuracy", "balanced_accuracy")
    )
    assert macro.high - macro.low == pytest.approx(plain.high - plain.low, rel=0.1)
