import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_softmax
from sklearn.linear_model import LogisticRegression

from outsample.measures.predictions import Predictions
from outsample.tasks.calibration import platt_scaling


def scored(classes, size=3000, seed=0):
    """Labels, and their true log probabilities."""
    rng = np.random.default_rng(seed)
    logits = log_softmax(rng.normal(size=(size, classes)) - np.arange(classes) / classes, axis=1)
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return Predictions(y, classes=classes), logits


def loss(probabilities, truth):
    return -np.log(probabilities[np.arange(len(truth)), truth.truth]).mean()


@pytest.mark.parametrize("classes", [2, 5, 40])
def test_timid_and_overconfident_scores_both_end_near_the_true_loss(classes):
    truth, logits = scored(classes)
    scores = np.array([0.1, 1, 4], np.float32)[:, None, None] * logits.astype(np.float32)
    for raw, calibration in zip(scores, platt_scaling(scores, truth), strict=True):
        probabilities = calibration.apply(raw)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
        assert loss(probabilities, truth) == pytest.approx(loss(np.exp(logits), truth), abs=0.01)


def test_log_odds_that_are_often_large_but_true_are_not_bent():
    rng = np.random.default_rng(0)
    odds = rng.uniform(-6, 6, 20_000)
    truth = Predictions((odds > rng.logistic(size=len(odds))).astype(int), classes=2)
    scores = np.column_stack([np.zeros(len(odds)), odds])
    [calibration] = platt_scaling(scores[None], truth)
    after = np.diff(np.log(calibration.apply(scores)))[:, 0]
    platt = LogisticRegression(C=1e6).fit(odds[:, None], truth.truth)
    np.testing.assert_allclose(after, platt.decision_function(odds[:, None]), atol=0.05)


def test_two_classes_get_platts_method():
    truth, logits = scored(2)
    votes = np.exp(logits) ** 3 / (np.exp(logits) ** 3).sum(axis=1, keepdims=True)
    odds = np.diff(np.log(votes + 0.01))
    platt = LogisticRegression(C=1e6).fit(odds, truth.truth).predict_proba(odds)
    [calibration] = platt_scaling(votes[None], truth, votes=True)
    np.testing.assert_allclose(calibration.apply(votes), platt, atol=0.005)


def test_newtons_method_finds_what_a_general_optimiser_finds():
    truth, logits = scored(6)
    votes = np.eye(6)[logits.argmax(axis=1)]
    shares = np.log(np.bincount(truth.truth) / len(truth))

    def naive(at):
        return loss(
            np.exp(log_softmax(at[0] * np.log(votes + 0.01) + at[1] * shares, axis=1)), truth
        )

    [calibration] = platt_scaling(votes[None], truth, votes=True)
    assert loss(calibration.apply(votes), truth) == pytest.approx(
        minimize(naive, [1, 0]).fun, abs=2e-4
    )


def test_scores_that_point_the_wrong_way_are_flattened_but_not_reversed():
    truth, logits = scored(2)
    [calibration] = platt_scaling(-logits[None], truth)
    assert 0 < calibration.slope < 0.02


def test_a_few_rows_without_a_mistake_do_not_give_certainty():
    scores = np.array([[[9.0, 0], [9, 0], [0, 9], [0, 9], [-np.inf, 0]]])
    [calibration] = platt_scaling(scores, Predictions(np.array([0, 0, 1, 1, 1]), classes=2))
    assert 0.7 < calibration.apply(scores[0])[0, 0] < 0.95


def test_a_rare_class_keeps_its_rate_when_rows_are_sampled():
    rng = np.random.default_rng(0)
    odds = rng.normal(-6, 1, 100_000)
    truth = Predictions((rng.random(len(odds)) < expit(odds)).astype(int), classes=2)
    scores = np.column_stack([np.zeros(len(odds)), odds + 4])
    [calibration] = platt_scaling(scores[None], truth)
    assert calibration.apply(scores)[:, 1].mean() == pytest.approx(truth.truth.mean(), rel=0.05)


@pytest.mark.parametrize("share", [0.01, 0.025, 0.1])
@pytest.mark.parametrize("spread", [0.02, 0.1, 0.3])
def test_narrow_scores_far_from_zero_still_give_the_rate_of_a_rare_class(share, spread):
    """As those of least squares do, for which slope and shift are nearly one parameter."""
    for seed in range(5):
        rng = np.random.default_rng(seed)
        truth = (np.arange(2000) < 2000 * share) * 1
        odds = -2 + spread * (rng.normal(size=2000) + 2.3 * truth)
        scores = np.column_stack([np.zeros(2000), odds])
        [calibration] = platt_scaling(scores[None], Predictions(truth, classes=2))
        assert calibration.apply(scores)[:, 1].mean() == pytest.approx(share, rel=0.04)


def test_a_class_that_the_scores_mask_gets_its_share_back():
    truth, logits = scored(4)
    masked = logits - [0, 1.5, 0, 0]
    [calibration] = platt_scaling(masked[None], truth)
    probabilities = calibration.apply(masked)
    shares = np.bincount(truth.truth) / len(truth)
    np.testing.assert_allclose(probabilities.mean(axis=0), shares, atol=0.005)
    assert loss(probabilities, truth) < loss(np.exp(log_softmax(masked, axis=1)), truth) - 0.05
