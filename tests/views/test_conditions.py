import numpy as np
import pytest

from outsample.views.conditions import MOST_LEVELS, Condition, exactly, offered
from tests.tables import features, mixed, training


def sorted_by_class(X, y):
    order = np.argsort(y, kind="stable")
    return training(X.take(order), y[order])


def many_levels():
    rng = np.random.default_rng(0)
    codes = np.column_stack([rng.integers(0, 20, 300), rng.integers(-1, 40, 300)])
    return features(rng.integers(0, 4, (300, 1)), codes), rng.integers(0, 2, 300)


@pytest.mark.parametrize("table", [mixed(), many_levels()])
def test_a_condition_picks_the_rows_that_the_search_saw_and_is_offered_once(table):
    train = sorted_by_class(*table)
    choice = offered(train)
    conditions = [choice.condition(index) for index in range(len(choice))]
    picked = np.array([condition.holds(train.features) for condition in conditions])
    np.testing.assert_array_equal(picked, [choice.holds(index) for index in range(len(choice))])
    assert picked.any(axis=1).all()
    assert not picked.all(axis=1).any()
    distinct = {
        (each.column, rows.tobytes()) for each, rows in zip(conditions, picked, strict=True)
    }
    assert len(distinct) == len(choice)
    assert {
        (column, (~np.frombuffer(rows, bool)).tobytes()) for column, rows in distinct
    } == distinct
    assert max(len(each.levels) for each in conditions if each.test == "in") <= MOST_LEVELS


@pytest.mark.parametrize(
    ("condition", "words", "holds"),
    [
        (Condition(0, "<=", 2.0), "x0 <= 2", [1, 0, 0]),
        (Condition(0, ">", 2.0), "x0 > 2", [0, 1, 0]),
        (Condition(0, ">", 2.0, negated=True), "x0 <= 2 or missing", [1, 0, 1]),
        (Condition(0, "known", negated=True), "x0 is missing", [0, 0, 1]),
        (Condition(1, "in", levels=(1,), negated=True), "c0 != level 0001", [1, 0, 1]),
        (Condition(1, "in", levels=(0, 1)), "c0 in {level 0000, level 0001}", [1, 1, 0]),
        (Condition(1, "known", levels=(0,)), "c0 is known", [1, 0, 0]),
    ],
)
def test_a_condition_does_what_its_words_say(condition, words, holds):
    rows = features([[2], [3], [np.nan]], np.array([[0], [1], [-1]]))
    assert condition.words(rows.names) == words
    assert condition.holds(rows).tolist() == holds


@pytest.mark.parametrize("value", [0.1 + 0.2, 50.0, -1e-300, 1e22, 123456789.125])
def test_a_threshold_reads_back_as_itself(value):
    assert float(exactly(value)) == value
