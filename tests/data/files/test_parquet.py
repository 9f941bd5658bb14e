import datetime
import decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from outsample.data.files import read_batches
from outsample.data.files.typed import as_text
from outsample.data.options import AS_FOUND
from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import days


@pytest.fixture
def saved(tmp_path):
    def saved(values, dtype, **options):
        pq.write_table(pa.table({"a": pa.array(values, dtype)}), tmp_path / "t", **options)
        return str(tmp_path / "t")

    return saved


def test_int96_dates_reach_beyond_nanoseconds(saved):
    moments = [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 1)]
    path = saved(
        moments, pa.timestamp("us"), use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert read_table(path).values[0].tolist() == days(*moments)


@pytest.mark.parametrize(("zone", "clock"), [("+05:30", "17:30"), ("-03:30", "08:30")])
def test_a_zone_may_be_any_offset(saved, zone, clock):
    noon = datetime.datetime(2020, 1, 1, 12, tzinfo=datetime.UTC)
    table = read_table(saved([noon, None], pa.timestamp("us", zone)))
    assert table.values[0][0] == days(f"2020-01-01T{clock}")[0]


def test_a_decimal_that_is_too_wide_is_named(saved):
    with pytest.raises(InputError, match=r'"a" .* 76 digits'):
        read_table(saved([decimal.Decimal("1.5")], pa.decimal256(76, 2)))


def test_a_json_column_is_its_text(saved):
    [raw] = read_batches(saved(['{"k": 1}', "[]"], pa.json_()), AS_FOUND)
    assert as_text(raw.original["a"]).to_list() == ['{"k": 1}', "[]"]


def test_pandas_categories_of_integers_stay_categories(tmp_path):
    pd.DataFrame({"a": pd.Categorical([1, 2, 1]), "b": [1, 2, 1]}).to_parquet(tmp_path / "t")
    assert [column.kind for column in read_table(tmp_path / "t").columns] == ["category", "number"]
