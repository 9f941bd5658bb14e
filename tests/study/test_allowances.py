"""What a plan gives the learners that matter most on a kind of table, or that were asked for."""

import numpy as np
import pytest

import outsample
from outsample.learners import Ridge
from outsample.learners.base import Shape
from outsample.study.planning import lineup
from tests.tables import frame


def planned(table, **options):
    return {each.name: each for each in outsample.preview(table, "y", **options).learners}


def longest(plan, length):
    return max(setting[length] for setting in plan.grid)


def test_the_linear_learners_train_on_all_of_a_few_thousand_texts():
    rng = np.random.default_rng(0)
    words = rng.choice([f"word{number}" for number in range(300)], (5000, 8))
    table = {"text": [" ".join(row) for row in words], "y": rng.choice(["ham", "spam"], 5000)}
    plans = planned(table)
    assert {plans[name].schedule.most_rows for name in ("ridge", "lasso", "logistic")} == {None}


def test_lambdamart_trains_on_all_of_a_few_thousand_ranked_rows():
    rng = np.random.default_rng(0)
    table = {f"x{number}": rng.normal(size=8000) for number in range(6)}
    table |= {"y": rng.integers(5, size=8000), "query": np.arange(8000) // 20}
    assert planned(table, query="query")["lambdamart"].schedule.most_rows is None


@pytest.mark.parametrize("asked", [{"learners": "boosting"}, {"set": {"boosting.num_leaves": 4}}])
def test_boosting_runs_at_full_length_when_asked_for(asked):
    usual, named = (planned(frame(400), **options)["boosting"] for options in ({}, asked))
    assert longest(usual, "n_estimators") < 100 < 200 < longest(named, "n_estimators")


@pytest.mark.parametrize(
    ("name", "rate", "length"),
    [
        ("network", "learning_rate_init", "max_iter"),
        ("symmetric_boosting", "learning_rate", "n_estimators"),
    ],
)
@pytest.mark.parametrize(("rate_factor", "length_factor"), [(2, 1), (0.25, 4), (0.001, 10)])
def test_a_lower_learning_rate_gets_a_longer_run(name, rate, length, rate_factor, length_factor):
    usual = planned(frame(), learners=name)[name]
    given = {f"{name}.{rate}": rate_factor * usual.grid[0][rate]}
    changed = planned(frame(), learners=name, set=given)[name]
    assert longest(changed, length) == pytest.approx(length_factor * longest(usual, length), 0.02)


def test_a_study_of_the_baseline_alone_does_not_say_that_nothing_beats_it(monkeypatch):
    monkeypatch.setattr(lineup, "allowance", lambda shape, learner: 0.0)
    summary = " ".join(str(outsample.compare(frame(), "y", report=False)).split())
    assert "Every other learner was left out, so none was compared with the baseline" in summary


def test_the_price_of_ridge_on_text_grows_in_step_with_the_classes():
    ridge = Ridge(alpha=1)
    [path] = ridge.paths(ridge.given_grid())
    few, many = (ridge.cost(Shape(1000, 1000, 0, 0, n, sparse=True), path) for n in (3, 30))
    assert 8 < many.seconds / few.seconds <= 10
