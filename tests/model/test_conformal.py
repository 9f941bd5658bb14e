import numpy as np
import pytest

from outsample.model.conformal import Scores, effective_rows, misses_allowed


@pytest.mark.parametrize("rows", [19, 39, 100, 1_001])
def test_with_equal_weights_a_rank_is_an_order_statistic(rows):
    values = np.random.default_rng(rows).normal(size=rows)
    scores = Scores(values, np.ones(rows), rows)
    assert [scores.lowest(rank) for rank in range(1, rows + 1)] == sorted(values)


def test_the_new_row_counts_as_one_more():
    assert [misses_allowed(0.95, rows) for rows in (18, 19, 38, 39)] == [0, 1, 1, 2]
    assert misses_allowed(1e-12, 50) == 50


def test_unequal_weights_and_alike_groups_are_worth_fewer_rows():
    rng = np.random.default_rng(0)
    groups, noise, ones = np.repeat(np.arange(200), 10), rng.normal(size=2_000), np.ones(2_000)
    assert effective_rows(noise, np.tile([1.0, 3.0], 1_000), None) == pytest.approx(1_600)
    assert effective_rows(noise, ones, groups) > 1_600
    assert effective_rows(noise[groups], ones, groups) == pytest.approx(200)
    assert effective_rows(noise * np.exp(3 * noise[groups]), ones, groups) < 400
