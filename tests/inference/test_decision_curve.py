from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import sem, t

from outsample.inference.decision_curve import THRESHOLDS, decision_curve
from tests.predictions import classified, regressed


def worth(rows):
    """Thresholds × rows."""
    code, at = rows.positive_class, THRESHOLDS[:, None]
    return (rows.scores[:, code] >= at) * np.where(rows.truth == code, 1, -at / (1 - at))


@pytest.mark.parametrize("positive", [0, 1])
def test_net_benefit_is_the_weighted_mean_of_each_rows_worth(positive):
    rows = classified(weighted=True, positive=positive)
    rows = replace(rows, scores=rows.scores.round(1))  # some lie on a threshold
    curve, everyone = decision_curve(rows), replace(rows, scores=np.ones((200, 2)))
    assert curve.net_benefit == pytest.approx(worth(rows) @ rows.shares)
    assert curve.treat_all == pytest.approx(worth(everyone) @ rows.shares)


def test_its_interval_is_students_and_copies_within_a_group_add_nothing():
    rows = classified()
    curve = decision_curve(rows)
    assert curve.net_benefit - curve.low == pytest.approx(t.ppf(0.975, 199) * sem(worth(rows), 1))
    copies = np.repeat(np.arange(200), 3)
    assert decision_curve(replace(rows.take(copies), groups=copies)).low == pytest.approx(curve.low)


def test_the_useful_thresholds_beat_treating_all_and_none():
    rows = classified()
    perfect = replace(rows, scores=np.where(np.eye(2)[rows.truth], 0.805, 0.195))
    assert decision_curve(perfect).useful() == (0.2, 0.8)
    assert decision_curve(replace(rows, scores=np.full((200, 2), 0.5))).useful() is None


def test_only_probabilities_of_two_classes_have_one():
    others = regressed(), classified(classes=3), replace(classified(), probabilities=False)
    assert [decision_curve(rows) for rows in others] == [None] * 3
