"""Reasons as `outsample predict` writes them."""

import numpy as np

from outsample.model.reason_cells import reason_columns


def written(base, values):
    columns = reason_columns("abc", [None] * 3, np.array([base]), np.array([values]), 3)
    return [column[0] for column in columns.values()]


def test_a_column_with_no_effect_is_no_reason():
    assert written(0.5, [0.0, -0.25, 1e-17]) == ["b (-0.25)", "", ""]
    assert written(0.0, [0.0, 0.0, 0.0]) == ["", "", ""]


def test_a_rows_reasons_share_one_notation():
    small = ["a (+0.000000059)", "b (-0.00000000445)", "c (+0.00000000092)"]
    assert written(4e-7, [5.9e-8, -4.45e-9, 9.2e-10]) == small
    assert all("×10^" in each for each in written(1e20, [5e18, 2e15, 3e10]))
