from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from outsample.data import files
from outsample.data.options import AS_FOUND
from outsample.monitoring import reservoir
from tests.monitoring.tables import changes, message, monitored, patients

FRAME = pl.DataFrame({name: list(values) for name, values in patients(3_000, 1).items()})


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(files, "BATCH_BYTES", 30_000)
    monkeypatch.setattr(reservoir, "MOST_ROWS", 600)
    monkeypatch.setattr(reservoir, "FEWEST_ROWS", 600)


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("form", ["csv", "parquet", "ndjson"])
def test_a_file_in_batches_gives_the_sample_that_the_whole_table_does(risk, tmp_path, form):
    getattr(FRAME, f"write_{form}")(path := tmp_path / f"rows.{form}")
    assert len(list(files.read_batches(str(path), AS_FOUND))) > 2
    schema = risk.model.schema
    (raw, total), (whole, _) = (reservoir.read_sample(s, schema, AS_FOUND) for s in (path, FRAME))
    assert (total, len(raw)) == (3_000, 600)
    assert raw.row_numbers.tolist() == whole.row_numbers.tolist()
    assert np.histogram(raw.row_numbers, 3)[0].min() > 160
    np.testing.assert_array_equal(schema.read(raw).values[3], FRAME["left"][raw.row_numbers - 1])


@pytest.mark.usefixtures("small_limits")
def test_a_fault_late_in_a_long_file_is_seen(risk, tmp_path):
    late = pl.when(pl.int_range(3_000) < 2_000).then("age")
    FRAME.with_columns(age=late).write_csv(tmp_path / "rows.csv")
    found = monitored(risk, tmp_path / "rows.csv")
    assert changes(found) == {"age": "blank_column"}
    assert "600 of the 3,000 rows" in message(found, "sampled_rows")


@pytest.mark.usefixtures("small_limits")
def test_queries_are_sampled_whole(risk, tmp_path):
    FRAME.with_columns(q=pl.int_range(3_000) % 300).write_csv(tmp_path / "rows.csv")
    schema = replace(risk.model.schema, role_names={"query": "q"})
    raw, _ = reservoir.read_sample(tmp_path / "rows.csv", schema, AS_FOUND)
    assert np.unique(raw.row_numbers % 300, return_counts=True)[1].tolist() == [10] * 60
