import numpy as np

from outsample.data.codes import commonest, random_blocks, rows_by_code, shuffled_by_code

CODES = np.random.default_rng(0).integers(0, 40, 500) * 9


def test_rows_are_grouped_in_their_own_order():
    expected = [np.flatnonzero(code == CODES).tolist() for code in np.unique(CODES)]
    assert [rows.tolist() for rows in rows_by_code(CODES)] == expected


def test_shuffling_moves_rows_only_within_their_code():
    order = shuffled_by_code(CODES, np.random.default_rng(0))
    assert sorted(order) == list(range(len(CODES)))
    np.testing.assert_array_equal(CODES[order], np.sort(CODES))
    assert (order != np.argsort(CODES, kind="stable")).any()


def test_blocks_get_whole_units_in_equal_numbers():
    blocks = random_blocks(len(CODES), CODES, 5)
    assert [len(set(CODES[blocks == block])) for block in range(5)] == [8] * 5


def test_a_tie_among_the_commonest_goes_to_the_earlier():
    assert commonest(np.array([1, 3, 2, 3, 5]), 2).tolist() == [1, 4]
