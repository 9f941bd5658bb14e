from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

from outsample.data.memory import number_matrix, raw_table_of
from outsample.data.reading import read_table
from outsample.data.schema import Schema

TRAINED = {"a": [1.5, 2.5, 0.0], "^b$": [3, 4, 9]}


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize(
    ("columns", "whole"),
    [
        ({"a": [0.5, None], "^b$": [7, 8]}, True),
        ({"^b$": [7, None], "note": ["x", "y"], "a": [0.5, 1.0]}, True),
        ({"a": [0.5, np.inf], "^b$": [7, 8]}, True),
        ({"a": ["0,5", "1,5"], "^b$": [7, 8]}, False),
        ({"A": [0.5, 1.5], "^b$": [7, 8]}, False),
    ],
)
def test_a_frame_of_numbers_reads_the_same_whole_as_column_by_column(frame, columns, whole):
    schema, new = Schema.of(read_table(TRAINED)), frame(columns)
    assert (number_matrix(new, list(TRAINED)) is not None) == whole
    read, expected = schema.read(new), schema.read(raw_table_of(new))
    np.testing.assert_array_equal(read.features().numbers, expected.features().numbers)
    assert read.findings == expected.findings
    assert read.row_numbers.tolist() == [1, 2]


@pytest.mark.parametrize("rows", [1, 3])
@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame, dict])
def test_zoned_times_keep_their_clock_and_their_offset(frame, rows):
    winter, summer = (datetime(2024, m, 1, 9, tzinfo=ZoneInfo("Europe/Paris")) for m in (1, 7))
    [cells] = raw_table_of(frame({"at": [winter, summer, None][:rows]})).columns
    assert cells.values[0] == np.datetime64("2024-01-01T09")
    np.testing.assert_array_equal(cells.utc_offsets, [3_600, 7_200, np.nan][:rows])
