"""Studies whose target, threshold or rows are of a special kind."""

import numpy as np
import pytest

from tests.monitoring.tables import changes, monitored, patients
from tests.studies import codes, quick


def claims(size, seed, years=1.0):
    rng = np.random.default_rng(seed)
    age, power = rng.normal(size=(2, size))
    cover = years * rng.uniform(0.1, 1, size)
    count = rng.poisson(cover * np.exp(0.6 * age + 0.3 * power))
    return {"age": age, "power": power, "years": cover, "y": count}


def followed(size, seed, longest=6.0):
    """Some sites lose them sooner, so the rows with a known outcome are not like the others."""
    rng = np.random.default_rng(seed)
    age, dose, site = rng.normal(size=(3, size))
    event = rng.exponential(6 * np.exp(-age - 0.5 * dose))
    lost = rng.uniform(0, longest, size) * np.where(site > 0, 0.4, 1.5)
    return {"age": age, "dose": dose, "site": site, "t": np.fmin(event, lost), "y": event < lost}


def test_the_estimate_grows_with_exposure_and_a_change_in_its_unit_is_named():
    study, shorter = quick(claims(1_500, 0), "glm", exposure="years"), claims(4_000, 1)
    shorter = {name: values[shorter["years"] < 0.5] for name, values in shorter.items()}
    shorter["years"][:20] = 0
    shorter["y"][:20] = 0
    found = monitored(study, shorter)
    assert found.estimate["mse"].value < study.estimate["mse"].low
    for name in ("mse", "poisson_deviance"):
        assert found.expected[name].low < found.estimate[name].value < found.expected[name].high
    assert changes(monitored(study, claims(300, 1, years=12))) == {"years": "unit_change"}


@pytest.mark.filterwarnings("ignore:.*censored early")
def test_with_follow_up_new_rows_are_compared_with_the_censored_ones_too():
    study = quick(followed(2_000, 0), "logistic", follow_up="t", horizon=2)
    rows = followed(2_000, 1)
    found = monitored(study, rows)
    assert not found.changed
    assert not any(each.change for each in found.columns)
    assert found.estimate == study.test(rows).estimate
    assert (
        found.expected["brier"].low < found.estimate["brier"].value < found.expected["brier"].high
    )

    recent = followed(2_000, 2, longest=0.5)
    both = {name: np.r_[rows[name], recent[name]] for name in rows}
    early, late = monitored(study, both | {"year": np.repeat([1, 2], 2_000)}, "year").periods
    assert early.real.estimates["brier"] == found.estimate["brier"]
    assert (late.real, late.changed) == (None, False)
    assert "unusable_labels" in codes(monitored(study, recent))


def test_a_threshold_set_for_a_recall_is_the_one_that_is_estimated():
    study = quick(patients(1_500, 0, labelled=True), "logistic", recall=0.9)
    rows = patients(2_000, 1, labelled=True, older=-1)
    found = monitored(study, rows)
    recall = found.expected["recall"]
    assert recall.low < found.estimate["recall"].value < recall.high < 0.9
    flagged = np.mean(study.model.predict(rows) == "ill")
    assert found.expected["flagged"].value == pytest.approx(flagged)
    assert "Recall" in repr(found)
    assert "calibration_slope" in found.estimate.keys() - found.expected.keys()


def test_a_trend_that_the_model_has_learned_is_no_change():
    rng = np.random.default_rng(0)
    days, price = np.arange(400), rng.normal(size=400)
    rows = {"year": 2000 + days / 40, "price": price, "y": days / 50 - price + rng.normal(size=400)}
    past, later = ({k: v[part] for k, v in rows.items()} for part in (days < 300, days >= 300))
    study = quick(past, "ridge", time="year")
    found = monitored(study, later)
    assert found.whole.prediction.value > found.whole.prediction.training + 2
    assert not found.changed
    assert found.expected["mse"].low < found.estimate["mse"].value < found.expected["mse"].high
    assert changes(monitored(study, later | {"price": later["price"] + 1})) == {
        "price": "column_shift"
    }


def test_a_ranking_gets_its_columns_checked_and_a_score_only_with_labels():
    def searches(seed):
        rows = patients(600, seed, "cost")
        return rows | {"q": np.arange(600) // 10, "y": np.searchsorted([42, 50], rows["y"])}

    study, rows = quick(searches(0), "ridge", query="q", measure="ndcg@3"), searches(1)
    found = monitored(study, rows)
    assert (found.changed, found.expected) == (False, None)
    assert found.estimate == study.test(rows).estimate
    assert changes(monitored(study, rows | {"age": rows["age"] * 12})) == {"age": "unit_change"}
