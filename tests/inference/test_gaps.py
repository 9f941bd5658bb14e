import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from outsample.inference.estimates import Estimate
from outsample.inference.gaps import widest_gap


def share(count, rows):
    return Estimate(count / rows, *proportion_confint(count, rows, method="wilson"))


def test_two_levels_get_newcombes_interval():
    gap = widest_gap({"a": share(3, 200), "b": share(9, 60)})
    limits = confint_proportions_2indep(9, 60, 3, 200, method="newcomb")
    assert (gap.estimate.low, gap.estimate.high) == pytest.approx(limits)
    assert (gap.highest, gap.lowest, gap.beyond_chance) == ("b", "a", ("b", "a"))


def test_a_small_level_is_not_blamed_for_a_gap_between_large_ones():
    gap = widest_gap({"few": share(1, 3), "a": share(100, 1000), "b": share(300, 1000)})
    assert (gap.highest, gap.beyond_chance) == ("few", ("b", "a"))


def test_like_levels_are_seldom_told_apart_however_many_there_are():
    sizes = [400, 200, 100, 100, 50, 50, 30, 20]
    draws = np.random.default_rng(0).binomial(sizes, 0.2, (200, 8))
    gaps = [widest_gap(dict(zip("abcdefgh", map(share, row, sizes), strict=True))) for row in draws]
    assert np.mean([gap.beyond_chance is not None for gap in gaps]) <= 0.05


def test_one_level_with_a_figure_has_no_gap():
    assert widest_gap({"a": share(1, 5), "b": Estimate(None)}) is None


def test_no_gap_between_shares_is_wider_than_one():
    levels = {name: share(at % 2, 2) for at, name in enumerate("abcdefgh")}
    assert widest_gap(levels, 1.0).estimate.high == 1 < widest_gap(levels).estimate.high
