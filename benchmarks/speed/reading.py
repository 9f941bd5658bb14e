"""Reading and typing a CSV file, against a bare `polars.read_csv`."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Race, timed
from outsample.data.reading import read_table


def mixed(rows=1_000_000):
    """Measurements, counts, a column with gaps, categories and a date."""
    rng = np.random.default_rng(0)
    columns = {f"x{n}": rng.normal(size=rows).round(5) for n in range(8)}
    columns |= {f"count{n}": rng.poisson(10**n, rows) for n in range(3)}
    columns["gaps"] = np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows).round(4))
    for levels in (2, 12, 200):
        names = pl.Series([f"level {n}" for n in range(levels)])
        columns[f"one of {levels}"] = names.gather(rng.integers(levels, size=rows))
    columns["day"] = np.datetime64("2015-01-01") + rng.integers(3_000, size=rows)
    return pl.DataFrame(columns, nan_to_null=True)


def logged(rows=1_000_000):
    """The same with an identifier and a time to the second, where no two cells are alike."""
    order = np.random.default_rng(1).permutation(rows)
    moments = pl.Series("moment", np.datetime64("2015-01-01", "ms") + order * 97_000)
    identifiers = "C" + pl.Series(order).cast(pl.String)
    return mixed(rows).with_columns(moments.dt.strftime("%F %T"), customer=identifiers)


def numbers(rows, width):
    return pl.DataFrame(np.random.default_rng(0).normal(size=(rows, width)).round(5))


def race(make):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        make().write_csv(path)
        frame, theirs = timed(lambda: pl.read_csv(path))
        table, ours = timed(lambda: read_table(path))
    same = all(
        np.array_equal(values, series.to_numpy(), equal_nan=True)
        for values, series in zip(table.values, frame.get_columns(), strict=True)
        if series.dtype.is_numeric()
    )
    return Race(
        ours, "polars.read_csv, which types no category or date", theirs, "same numbers", same
    )


CASES = {
    "read 1,000,000 × 16, mixed": partial(race, mixed),
    "read 1,000,000 × 18, with identifiers and times": partial(race, logged),
    "read 1,000,000 × 20, numbers": partial(race, partial(numbers, 1_000_000, 20)),
    "read 200 × 10,000, numbers": partial(race, partial(numbers, 200, 10_000)),
}
