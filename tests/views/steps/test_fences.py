import numpy as np
import pytest

from outsample.views.steps.fences import fences, ordinary_ranges, target_range
from tests.tables import features, training


def held(column, new=None):
    column = np.asarray(column, float)
    train = training(column[:, None], np.zeros(len(column)))
    step, changed = fences(train)
    rows = (
        (changed or train) if new is None else step.apply(features(np.array(new, float)[:, None]))
    )
    return rows.features.numbers[:, 0]


def naive_range(column):
    ordered = np.sort(column[~np.isnan(column)])
    varied = np.count_nonzero(ordered != ordered[(len(ordered) - 1) // 2])
    suspects = min(int(np.ceil(varied / 25)), 10) if varied >= 10 else 0

    def upper(values):
        lengths = values[::-1] - values[suspects]
        tail = range(suspects + 1, min(varied // 4, 61))
        steps = [r * np.log(lengths[r - 1] / lengths[r]) for r in tail if lengths[r] > 0]
        stretch = np.clip(3 * np.exp(5 * (np.mean(steps) - 0.25)), 3, 30) if steps else 30
        wild = [r for r in range(1, suspects + 1) if lengths[r - 1] > stretch * lengths[r]]
        return values[::-1][max(wild, default=0)]

    return -upper(-ordered[::-1]), upper(ordered)


def test_all_columns_at_once_agree_with_one_at_a_time():
    rng = np.random.default_rng(0)
    for rows in 5, 12, 40, 300:
        numbers = rng.standard_t(rng.uniform(0.7, 9, 60), (rows, 60)).round(1)
        numbers[rng.random(numbers.shape) < rng.uniform(0, 0.9, 60)] = 0
        numbers[1:][rng.random((rows - 1, 60)) < 0.1] = np.nan
        numbers[0, ::2] = rng.choice([-1e4, 1e4], 30)
        expected = [naive_range(column) for column in numbers.T]
        np.testing.assert_array_equal(ordinary_ranges(numbers).ends.T, expected)


@pytest.mark.parametrize("wild", [153, -99])
def test_a_wild_cell_is_read_as_the_nearest_usual_value(wild):
    usual = np.random.default_rng(0).normal(15, 3, 160)
    end = usual.max() if wild > 0 else usual.min()
    np.testing.assert_array_equal(held([*usual, wild]), [*usual, end])
    assert held(usual, [wild]) == [end]


@pytest.mark.parametrize("absurd", [15_300, -999, 1.7e308, -1.7e308])
def test_an_absurd_cell_is_read_as_the_median(absurd):
    usual = np.random.default_rng(0).normal(15, 3, 161)
    assert held([*usual, absurd])[-1] == pytest.approx(np.median(usual), abs=0.1)
    assert held(usual, [absurd]) == [np.median(usual)]


def test_wild_cells_do_not_hide_each_other():
    usual = np.arange(200) % 5 + 1
    assert held([*usual, 30, 30, 4000, -99, -20]).tolist()[-5:] == [5, 5, 3, 3, 1]


def test_ordinary_extrapolation_and_gaps_are_untouched():
    np.testing.assert_array_equal(held(np.arange(100), [-150, 250, np.nan]), [-150, 250, np.nan])


@pytest.mark.parametrize("zeros", [0, 0.9, 0.99])
@pytest.mark.parametrize("spread", [0.5, 1, 1.5])
def test_a_heavy_tail_stays_intact_also_among_zeros(zeros, spread):
    rng = np.random.default_rng(0)
    numbers = rng.lognormal(8, spread, (500, 200)) * (rng.random((500, 200)) >= zeros)
    assert np.mean(ordinary_ranges(numbers).ends[1] < numbers.max(axis=0)) <= 0.02


def test_rows_without_a_wild_cell_keep_what_they_have_shared():
    train = training(np.arange(60.0).reshape(30, 2), np.zeros(30))
    assert fences(train)[1] is None


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 7], (0, np.inf)),
        ([0.2, 1], (0, 1)),
        ([-3, 0], (-np.inf, 0)),
        ([-1, 1], (-np.inf, np.inf)),
    ],
)
def test_a_target_can_lie_only_on_its_side_of_zero(values, expected):
    assert target_range(np.array(values)) == expected
