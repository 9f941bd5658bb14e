from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import ks_2samp

from outsample import InputError, measures
from outsample.inference.estimates import standard_estimate
from outsample.measures.calibration import INTERCEPT, OBSERVED_EXPECTED, SLOPE
from outsample.measures.predictions import Predictions, both_classes
from outsample.measures.separation import KS
from tests.predictions import classified


@pytest.mark.parametrize("weighted", [False, True])
def test_slope_and_intercept_equal_statsmodels_with_robust_errors(weighted):
    rows = classified(300, weighted=weighted)
    odds, given = logit(rows.scores[:, 1]), {"var_weights": rows.weights}
    models = {
        SLOPE: sm.GLM(rows.truth, sm.add_constant(odds), sm.families.Binomial(), **given),
        INTERCEPT: sm.GLM(rows.truth, np.ones(300), sm.families.Binomial(), odds, **given),
    }
    for measure, model in models.items():
        fitted, ours = model.fit(cov_type="HC0", tol=1e-12), standard_estimate(measure, rows)
        theirs = fitted.params[-1], *fitted.conf_int()[-1]
        assert (ours.value, ours.low, ours.high) == pytest.approx(theirs, abs=1e-7)


@pytest.mark.parametrize(("slope", "shift"), [(0.01, 0), (8, 0), (1, -25), (-1, 3)])
def test_badly_scaled_probabilities_still_give_their_figures(slope, shift):
    rows = classified(300)
    odds = slope * logit(rows.scores[:, 1]) + shift
    bent = replace(rows, scores=np.c_[expit(-odds), expit(odds)])
    assert SLOPE.value(bent) == pytest.approx(SLOPE.value(rows) / slope)
    assert expit(odds + INTERCEPT.value(bent)).sum() == pytest.approx(rows.truth.sum())


def test_rows_given_a_certainty_are_left_out_and_counted():
    rows = classified(300)
    scores = rows.scores.copy()
    scores[:2] = np.eye(2)
    reading = SLOPE.read(replace(rows, scores=scores))
    assert reading.value == pytest.approx(SLOPE.value(rows.take(np.arange(2, 300))))
    assert "2 rows" in reading.reason


@pytest.mark.parametrize(
    ("y", "risk", "reason"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.6, 0.7], "separate"),
        ([0, 1, 0, 1], [0.3] * 4, "same probability"),
        ([0, 0, 0, 0], [0.1, 0.2, 0.6, 0.7], "one class"),
        ([0, 1, 0, 1], [0, 1, 1, 0], "0 or 1"),
    ],
)
def test_a_slope_that_has_no_value_says_why(y, risk, reason):
    rows = Predictions(np.array(y), None, both_classes(np.array(risk, float), 1), classes=2)
    assert reason in standard_estimate(SLOPE, rows).reason


def test_no_event_among_many_expected_excludes_a_ratio_of_one():
    rows = Predictions(np.zeros(100, int), None, both_classes(np.full(100, 0.1), 1), classes=2)
    estimate = standard_estimate(OBSERVED_EXPECTED, rows)
    assert (estimate.value, estimate.low) == (0, 0)
    assert estimate.high == pytest.approx(0.384, abs=0.001)  # the score limit for a count, over 10


def test_the_widest_gap_of_a_useless_score_is_put_down_to_luck():
    estimates = [standard_estimate(KS, classified(seed=seed, signal=0)) for seed in range(200)]
    assert min(each.value for each in estimates) > 0.03
    assert np.mean([each.low == 0 for each in estimates]) > 0.9


def test_functions_take_labels_of_any_type():
    y, risk = np.array(["well", "ill", "well", "ill", "well"]), np.array([0.1, 0.8, 0.5, 0.4, 0.2])
    said = np.where(risk > 0.3, "ill", "well")
    assert measures.observed_expected(y, risk) == pytest.approx(1)
    assert measures.calibration_intercept(y, risk) == pytest.approx(0, abs=1e-9)
    assert measures.ks(y, risk) == pytest.approx(ks_2samp(risk[y == "ill"], risk[y != "ill"])[0])
    assert measures.flagged(y, said) == pytest.approx(3 / 5)
    assert measures.lift(y, said) == pytest.approx((2 / 3) / (2 / 5))


def test_many_classes_need_one_named():
    rows = classified(classes=3)
    with pytest.raises(InputError, match="needs two classes"):
        measures.calibration_slope(rows.truth, rows.scores)
    one = measures.calibration_slope(rows.truth, rows.scores, positive=2)
    assert one == pytest.approx(measures.calibration_slope(rows.truth == 2, rows.scores[:, 2]))
