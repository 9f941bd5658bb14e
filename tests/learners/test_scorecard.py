import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import outsample
from outsample.learners import Scorecard
from outsample.learners.conditions import points
from outsample.views.conditions import offered
from tests.tables import features, fitted, frame, mixed, rows, training


def support_of(train, size):
    supports = points.Search(offered(train), train.directions).supports()
    return next(itertools.islice(supports, size, None))


def test_it_finds_a_hidden_card():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 10, (20_000, 6))
    total = 3 * (X[:, 0] > 6) + 2 * (X[:, 1] <= 2) - (X[:, 2] > 5)
    train = training(X, (rng.random(len(X)) < expit(0.8 * total - 1)) * 1)
    [card] = fitted(Scorecard(max_conditions=3, max_points=3), train).cards
    words = [each.words(train.features.names) for each in card.conditions]
    assert dict(zip(words, card.points, strict=True)) == {"x0 > 6": 3, "x1 <= 2": 2, "x2 > 5": -1}
    assert (card.intercept, card.slope) == pytest.approx((-1, 0.8), abs=0.05)


def test_before_rounding_it_is_scikit_learns_logistic_regression():
    train = training(*mixed(400), weights=np.random.default_rng(0).uniform(0.5, 2, 400))
    support, choice = support_of(train, 4), offered(train)
    X = np.column_stack([choice.condition(at).holds(train.features) for at in support.conditions])
    peer = LogisticRegression(C=1 / points.RIDGE, tol=1e-8).fit(X, train.target, train.weights)
    np.testing.assert_allclose(
        support.fit.coefficients, [*peer.intercept_, *peer.coef_[0]], atol=0.01
    )


def test_a_swap_undoes_a_greedy_first_choice():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 4000)) < 0.3
    decoy = (a | b) & (rng.random(4000) < 0.95)
    train = training(
        np.column_stack([decoy, a, b]), (rng.random(4000) < expit(2 * a + 2 * b - 2)) * 1
    )
    one, two = fitted(Scorecard(max_conditions=[1, 2]), train).cards
    assert [each.column for each in one.conditions] == [0]
    assert sorted(each.column for each in two.conditions) == [1, 2]


def test_rounding_finds_the_best_whole_points_of_all():
    support = support_of(training(*mixed(400)), 3)

    def loss(each):
        design = np.column_stack([support.design[:, 0], support.design[:, 1:] @ each])
        return points.fitted(design, support.counts, np.zeros(2), points.RIDGE * each @ each).loss

    every = (np.array(each) for each in itertools.product(range(-3, 4), repeat=3) if any(each))
    assert loss(points.whole_points(support, 3)[0]) == pytest.approx(
        min(map(loss, every)), abs=0.01
    )


@pytest.mark.parametrize(("word", "sign"), [("increasing", 1), ("decreasing", -1)])
def test_the_risk_never_moves_against_a_direction(word, sign):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 600)
    y = (rng.random(600) < expit(2 * x**2 - 2)) * 1
    X = features(np.where(rng.random(600) < 0.1, np.nan, x)[:, None])
    line = rows(np.linspace(-2, 2, 50)[:, None])
    free, held = (
        sign * np.diff(fitted(Scorecard(), training(table, y)).predict(line)[0, :, 1])
        for table in (X, replace(X, names=replace(X.names, **{word: ("x0",)})))
    )
    assert free.min() < 0 == held.min() < held.max()


def test_three_classes_are_told_why_there_is_no_card():
    with pytest.raises(outsample.InputError, match="two classes"):
        outsample.compare(frame(90, 3), "y", learners="scorecard", choose="scorecard", report=False)


def test_a_wide_table_is_screened_and_the_card_keeps_the_columns_own_names():
    X = np.random.default_rng(0).normal(size=(60, 400))
    columns = {f"gene {at}": column for at, column in enumerate(X.T)} | {
        "y": X[:, 333] > 0.5 + X[:, 0] / 2
    }
    options = {"effort": "quick", "folds": 3, "report": False, "threads": 1}
    study = outsample.compare(columns, "y", learners="scorecard", **options)
    assert study.chosen.settings["select"] < 400
    assert "if gene 333 >" in study.model.rules()
