import numpy as np
import pytest
from scipy import stats

from outsample.data.reading import read_table
from outsample.findings.sketch import comparable, intraclass_correlation, sketch
from outsample.monitoring.distributions import Distribution, _g_statistics


def trained(values):
    table = read_table({"x": values})
    return Distribution.of(sketch(table), 0, table.columns[0], 1.0)


@pytest.mark.parametrize("seed", range(3))
def test_the_shift_and_the_move_are_scipys_statistics(seed):
    rng = np.random.default_rng(seed)
    old, new = rng.poisson(4, 900).astype(float), np.sort(rng.poisson(3.6, 400).astype(float))
    found = trained(old).compare(new, 400, 0.01)
    assert found.shift == pytest.approx(stats.ks_2samp(old, new).statistic)
    z = stats.norm.isf(stats.mannwhitneyu(old, new).pvalue / 2)
    assert -found.move / np.sqrt(1 / 900 + 1 / 400) == pytest.approx(z, rel=0.05)


def test_the_g_statistic_is_scipys_on_the_corrected_table():
    expected = stats.chi2_contingency([[300, 700], [89.5, 110.5]], False, "log-likelihood")
    [found] = _g_statistics(np.array([0.3]), 1000, np.array([0.45]), 200)
    assert found == pytest.approx(expected.statistic)


@pytest.mark.parametrize("rows", [10, 200])
def test_chance_is_called_a_difference_no_more_often_than_allowed(rows):
    rng = np.random.default_rng(0)

    def draw(size):
        return np.where(rng.random(size) < 0.1, np.nan, np.maximum(rng.normal(size=size), 0))

    olds = [trained(draw(500)) for _ in range(20)]
    news = [np.sort(comparable(draw(rows))) for _ in range(400)]
    alarms = [olds[at % 20].compare(new, rows, 0.05).differs for at, new in enumerate(news)]
    assert np.mean(alarms) <= 0.05


def test_drawn_values_are_like_the_training_values():
    rng = np.random.default_rng(0)
    old = np.where(rng.random(2_000) < 0.2, np.nan, rng.lognormal(size=2_000))
    drawn = trained(old).draw(200, rng)
    assert np.isinf(drawn).mean() == pytest.approx(0.2, abs=0.03)
    assert stats.ks_2samp(comparable(old), drawn).statistic < 0.06


def test_the_intraclass_correlation_is_the_share_of_variance_between_groups():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(1_000), 5)
    values = rng.normal(size=1_000)[groups] + rng.normal(0, 2, 5_000)
    assert intraclass_correlation(values, groups) == pytest.approx(0.2, abs=0.04)
