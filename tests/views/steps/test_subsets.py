import itertools

import numpy as np
import pytest

from benchmarks.subsets import planted
from outsample.views.standard import softened
from outsample.views.steps.columns import genetic_selection
from outsample.views.steps.selection import selection
from outsample.views.steps.subsets import best_subset, moments_of
from tests.tables import training


def kept(learn, count, table):
    train = training(table.drop(columns="y").to_numpy(), table.y.to_numpy(int))
    return set(learn(train, count)[1].features.names.numbers)


def test_a_subset_scores_as_least_squares_on_its_rows_does():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(90, 4)), rng.uniform(0.5, 1.5, 90)
    y, root = X[:, 0] + X[:, 2] ** 2 + rng.normal(size=90), np.sqrt(weights)
    z = X - np.average(X, axis=0, weights=weights)
    z /= np.sqrt(np.average(z**2, axis=0, weights=weights))
    design = np.column_stack([np.ones(90), z[:, [0, 2]], softened(z[:, [0, 2]]) ** 2])
    left, total = (np.linalg.lstsq(d * root[:, None], y * root)[1] for d in (design, design[:, :1]))
    subsets = moments_of(training(X, y, weights=weights), np.arange(4))
    expected = 90 * np.log(total / left) - 2 * 4
    assert subsets.scores(np.array([[0, 2]]), 2.0) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_trying_every_subset_does(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(120, 14)) @ rng.normal(size=(14, 14))
    train = training(X, X @ rng.normal(size=14) + 5 * rng.normal(size=120))
    every = np.array([*itertools.combinations(range(14), 4)])
    best = every[moments_of(train, np.arange(14)).scores(every, 2.0).argmax()]
    assert best_subset(train, range(14), 4).tolist() == best.tolist()


def test_it_keeps_two_columns_that_tell_only_through_their_difference():
    tables = [*map(planted, range(10))]
    assert sum(kept(genetic_selection, 5, table) == useful for table, useful in tables) >= 9
    assert sum(kept(genetic_selection, None, table) == useful for table, useful in tables) >= 8
    assert not any(kept(selection, 5, table) == useful for table, useful in tables)


def test_a_wide_table_is_screened_first():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 700))
    assert best_subset(training(X, X[:, 9] + X[:, 650]), range(700), 2).tolist() == [9, 650]
