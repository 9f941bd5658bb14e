import math

import numpy as np
import pytest
from sklearn import metrics

import outsample
from outsample import measures

PEERS = {
    "mape": metrics.mean_absolute_percentage_error,
    "rmsle": metrics.root_mean_squared_log_error,
    "poisson_deviance": metrics.mean_poisson_deviance,
}


@pytest.mark.parametrize("name", PEERS)
def test_it_matches_scikit_learn_and_has_an_interval(name):
    rng = np.random.default_rng(0)
    predicted, weights = rng.gamma(2, 1, 200), rng.uniform(0, 2, 200)
    y = rng.poisson(predicted) + (name == "mape")
    expected = PEERS[name](y, predicted, sample_weight=weights)
    assert getattr(measures, name)(y, predicted, weights=weights) == pytest.approx(expected)
    card = outsample.score({"y": y, "p": predicted}, "y", "p", weight=weights)
    estimate = card.models["p"].estimate[name]
    assert 0.6 * expected < estimate.low < expected < estimate.high < 1.5 * expected


def test_they_are_reported_only_where_the_truth_allows_unless_asked_for():
    table = {"y": [0.0, 1.5, 2.5, 4.0], "p": [0.5, 1.0, 3.0, 3.5]}
    assert PEERS.keys() - outsample.score(table, "y", "p").models["p"].estimate.keys() == {"mape"}
    asked = outsample.score(table, "y", "p", measure="mape").models["p"].estimate["mape"]
    assert (asked.value, asked.reason) == (None, "some true values are 0 or negative")


def test_a_prediction_of_zero_is_costly_and_a_negative_one_is_undefined():
    assert 30 < measures.poisson_deviance([1, 0], [0, 0]) < 40
    assert math.isnan(measures.poisson_deviance([1, 0], [1, -1]))
    assert math.isnan(measures.rmsle([-1, 0], [1, 1]))
