"""Files to cells."""

from collections.abc import Collection

import polars as pl

from outsample.data.cells import Cells, Grid, counted_from_one
from outsample.data.options import ReadOptions


def read_file(path: str, options: ReadOptions, as_text: Collection[str] | None) -> Grid:
    frame = pl.read_csv(path, infer_schema=False)
    return Grid(path, tuple(Cells(s.name, s) for s in frame), counted_from_one(len(frame)))
