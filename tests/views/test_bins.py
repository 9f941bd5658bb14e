import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsample.errors import CannotFitError
from outsample.views.bins import binned, ranks
from tests.tables import features, training

VALUES = st.floats(allow_infinity=False) | st.sampled_from([0.0, 1.0, np.nan])


def one_column(values, most):
    return binned(training(np.array(values)[:, None], np.zeros(len(values))), most)


def ranks_of(codes, y):
    return ranks(training(features(np.empty((len(y), 0)), codes[:, None]), y)).ranks[0]


@settings(derandomize=True, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=40), st.integers(1, 12))
def test_bins_are_ordered_bound_their_values_and_are_exact_where_there_is_room(values, most):
    table, values = one_column(values, most), np.array(values)
    bins, size, known = table.bins[0], table.sizes[0], ~np.isnan(values)
    np.testing.assert_array_equal(bins > 0, known)
    assert size - 1 == min(most, len(np.unique(values[known])))
    assert (table.high[0, : size - 1] < table.low[0, 1:size]).all()
    for each in range(1, size):
        assert table.low[0, each] == values[bins == each].min()
        assert table.high[0, each] == values[bins == each].max()


def test_a_common_value_leaves_the_other_bins_to_the_other_values():
    table = one_column([0.0] * 9000 + list(range(1, 1001)), 11)
    assert np.bincount(table.bins[0]).tolist() == [0, 9000, *[100] * 10]


def test_levels_are_ranked_by_their_mean_target():
    found = ranks_of(np.array([0, 1, 3, 3, -1]), np.array([5.0, -1.0, 0.0, 4.0, 9.0]))
    np.testing.assert_array_equal(found, [2, 0, np.nan, 1, np.nan])


def test_many_levels_are_ranked_by_the_target_only_if_they_bear_on_it():
    rng = np.random.default_rng(0)
    codes, noise = rng.integers(0, 300, 6000), rng.normal(size=6000)
    for y, follows in ((noise, False), (noise + codes % 2, True)):
        means = np.bincount(codes, y) / np.bincount(codes)
        assert (np.corrcoef(ranks_of(codes, y)[:-1], means)[0, 1] > 0.3) == follows


def test_a_rare_level_among_many_counts_as_missing():
    codes = np.array([*range(40)] * 5 + [40])
    assert np.isnan(ranks_of(codes, codes % 3)).nonzero()[0].tolist() == [40, 41]


def test_rows_without_columns_are_refused():
    with pytest.raises(CannotFitError, match="no column"):
        binned(training(np.empty((4, 0)), np.arange(4)), 255)
