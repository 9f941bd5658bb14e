"""The interval for the score on a given number of new rows."""

import numpy as np
import pytest

from outsample.inference.assessment import assess
from outsample.inference.estimates import Evidence, nested_estimate
from outsample.measures.predictions import Predictions
from outsample.tasks.measures import measures_for


def classified(rng, rows, gap=2.0):
    truth = rng.integers(2, size=rows)
    chance = 1 / (1 + np.exp(-gap * (rng.normal(size=rows) + gap * (truth - 0.5))))
    return Predictions(truth, (chance > 0.5).astype(int), np.c_[1 - chance, chance], classes=2)


def regressed(rng, rows):
    predicted = rng.normal(size=rows)
    return Predictions(predicted + rng.normal(size=rows), predicted)


@pytest.mark.parametrize(
    ("draw", "name"),
    [(classified, "accuracy"), (classified, "auc"), (classified, "log_loss"), (regressed, "rmse"),
     (regressed, "r2")],
)  # fmt: skip
def test_it_holds_their_score(draw, name):
    rng, held = np.random.default_rng(0), []
    [measure] = [each for each in measures_for(draw(rng, 50)) if each.name == name]
    for _ in range(400):
        found = nested_estimate(measure, [Evidence(draw(rng, 600))], 150)
        held.append(found.low <= measure.value(draw(rng, 150)) <= found.high)
    assert 0.92 <= np.mean(held) <= 0.99


def test_it_reaches_a_perfect_score_and_no_further():
    rows = classified(np.random.default_rng(0), 3000, gap=4.5)
    found = assess([Evidence(rows)], new_rows=100).estimates
    assert found["accuracy"].value < found["accuracy"].high == found["auc"].high == 1
    assert found["log_loss"].low >= 0
