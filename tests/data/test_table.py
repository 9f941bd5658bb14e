import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import contents, days

COLUMNS = {
    "n": [1.5, None, 3.0],
    "i": [1, 2, None],
    "c": ["b", None, "a"],
    "flag": [True, False, True],
    "d": [datetime.date(2020, 1, 2), None, datetime.date(2021, 3, 4)],
}
EXPECTED = {
    "n": ("number", [1.5, None, 3.0]),
    "i": ("number", [1, 2, None]),
    "c": ("category", ["b", None, "a"]),
    "flag": ("category", ["True", "False", "True"]),
    "d": ("date", [*days("2020-01-02"), None, *days("2021-03-04")]),
}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
        lambda columns: pd.DataFrame(columns).astype({"c": "category", "d": "datetime64[ns]"}),
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: pl.DataFrame(columns).to_dicts(),
    ],
)
def test_every_container_gives_the_same_table(make):
    assert contents(read_table(make(COLUMNS))) == EXPECTED


@pytest.mark.parametrize("make", [list, lambda rows: np.array(rows, object), np.array])
def test_rows_without_names_are_typed_by_column(make):
    table = read_table(make([[1, "a"], [2.5, "b"]]))
    assert contents(table) == {"x0": ("number", [1, 2.5]), "x1": ("category", ["a", "b"])}


def test_a_declared_category_stays_one():
    assert read_table(pd.DataFrame({"c": pd.Categorical([1, 2, 1])})).columns[0].levels == (
        "1",
        "2",
    )


def test_a_float_matrix_reaches_learners_without_a_copy():
    matrix = np.random.default_rng(0).random((5, 3))
    table = read_table(matrix)
    assert table.features().numbers is matrix
    np.testing.assert_array_equal(table.take(np.array([4, 0])).features().numbers, matrix[[4, 0]])
    np.testing.assert_array_equal(table.select([2, 0]).features().numbers, matrix[:, [2, 0]])
    assert not table.with_values(1, np.zeros(5)).features().numbers[:, 1].any()


def test_features_skip_constants_and_identifiers_and_are_writable():
    columns = {"id": [f"p{n}" for n in range(12)], "one": [1.0] * 12, "x": np.arange(12.0)}
    features = read_table(pl.DataFrame(columns)).features()
    assert (features.names.numbers, features.codes.shape) == (("x",), (12, 0))
    assert features.numbers.flags.writeable
    assert features.numbers.flags.c_contiguous


def test_narrow_sparse_input_becomes_columns_and_wide_input_stays_sparse():
    narrow, wide = (sparse.random(30, width, 0.3, rng=0) for width in (4, 2_000))
    np.testing.assert_array_equal(read_table(narrow).features().numbers, narrow.toarray())
    features = read_table(wide).take(np.array([3])).features()
    np.testing.assert_array_equal(features.sparse.toarray(), wide.toarray()[[3]])


def test_a_name_matches_in_any_case_only_if_one_column_fits():
    table = read_table({"Status": [1, 2], "ab": [1, 2], "AB": [1, 2]})
    assert (table.position("status"), table.position("AB")) == (0, 2)
    with pytest.raises(InputError, match='no column "Ab"'):
        table.position("Ab")
    with pytest.raises(InputError, match='Did you mean "Status"'):
        table.position("Staus")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.arange(3), "Reshape"),
        ([[1, 2], [3]], "equal length"),
        ({"a": [1], "b": [1, 2]}, '"b" has 2 values'),
        (None, "not a table"),
        ({}, "no columns"),
        (np.empty((0, 2)), "no rows"),
        (np.ones((2, 2), complex), "Complex"),
    ],
)
def test_what_is_not_a_table_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source)
