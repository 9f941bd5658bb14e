"""What a plan gives the learners that matter most on a kind of table, or that were asked for."""

import numpy as np
import pytest

import outsample
from outsample.learners import KNN, Boosting, Lasso, Logistic, Ridge
from outsample.learners.base import Shape
from outsample.study.planning import budget, lineup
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
    assert "No other learner was compared with the baseline: all were left out" in summary


def test_the_price_of_ridge_on_text_grows_in_step_with_the_classes():
    ridge = Ridge(alpha=1)
    [path] = ridge.paths(ridge.given_grid())
    few, many = (ridge.cost(Shape(5000, 5000, 0, 0, n, sparse=True), path) for n in (3, 30))
    assert 8 < many.seconds / few.seconds <= 10


def test_the_price_of_logistic_on_text_follows_its_length_and_classes():
    [path] = Logistic().paths(Logistic().given_grid())
    usual, longer, more = (
        Logistic().cost(Shape(20_000, 20_000, 0, 0, classes, sparse=True, nonzeros=n), path).seconds
        for classes, n in ((4, 100), (4, 1000), (40, 100))
    )
    assert 7 < longer / usual <= 10
    assert 7 < more / usual <= 10


def test_lasso_stays_out_of_a_standard_study_of_text_with_many_classes():
    shapes = (Shape(400, 300, 0, 0, classes, sparse=True) for classes in (0, 10, 11))
    assert [Lasso().by_default(shape) for shape in shapes] == [True, True, False]


def test_knn_pays_for_every_held_out_row_however_few_it_trains_on():
    shape = Shape(600_000, 600_000, 30, 30, 2)
    paths = KNN().paths(KNN().grid(shape))
    few, many = (
        budget.Scheduler(KNN(), paths, shape, budget.Workload([600_000], [10**6], 1, (n, n)))
        for n in (1000, 400_000)
    )
    assert many.within(3).most_rows < few.within(3).most_rows / 2
    assert 10 < many.within(3).seconds <= 3 * (1 + budget.PREDICTING)


def test_a_time_limit_prices_nothing_twice(monkeypatch):
    priced, price = [], budget.path_cost

    def noting(learner, shape, path):
        priced.append((learner.name, shape.rows, id(path)))
        return price(learner, shape, path)

    monkeypatch.setattr(budget, "path_cost", noting)
    assert any(each.schedule.most_rows for each in planned(frame(3000), time_limit=1).values())
    assert len(priced) == len(set(priced))


def test_trees_meet_only_the_most_telling_of_very_many_columns():
    def kept(rows, columns):
        return {s.get("select") for s in Boosting().grid(Shape(rows, rows, columns, columns, 2))}

    assert kept(300, 10_000) == {1000}
    assert kept(300, 3000) == kept(20_000, 10_000) == {None}


def test_the_expected_time_counts_the_text_and_the_report():
    def expected(words, **options):
        texts = [f"word{row % 7} " * words + str(row) for row in range(200)]
        table = {"text": texts, "y": np.arange(200) % 2}
        return outsample.preview(table, "y", threads=1, **options).method.expected_seconds

    assert expected(20, report=False) < expected(20) < expected(5000) / 1.5
