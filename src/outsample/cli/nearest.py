"""`outsample nearest`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from typer import Option

from outsample.cli.options import Drop, Embed, Encoder, Json, TableArgument, Threads
from outsample.cli.output import check_output, note
from outsample.cli.reading import with_reading_options
from outsample.data.options import ReadOptions
from outsample.errors import InputError, listing

if TYPE_CHECKING:
    from outsample.api.nearest import Encoded
    from outsample.arrays import Array

_LINES_AT_ONCE = 100_000


@with_reading_options()
def nearest(
    table: TableArgument,
    to: Annotated[
        str | None, Option(metavar="TABLE", help="Find neighbours for this table's rows instead.")
    ] = None,
    k: Annotated[int, Option("--k", metavar="N", help="Neighbours for each row.")] = 5,
    distance: Annotated[
        str, Option(metavar="NAME", help="euclidean, manhattan or cosine.")
    ] = "euclidean",
    drop: Drop = None,
    embed: Embed = None,
    encoder: Encoder = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="A .csv or .json file.")] = None,
    json: Json = False,
    threads: Threads = None,
    *,
    options: ReadOptions,
) -> None:
    """List the rows of TABLE that are nearest to each of its rows, or to another table's."""
    from outsample.api.nearest import encode, search
    from outsample.data.writing import atomic_file
    from outsample.kernels.interpreting import sparing_numba

    if out and out.suffix.lower() not in ("", ".csv", ".json"):
        raise InputError(f"neighbours cannot be written as {out.suffix}.", "Use .csv or .json.")
    check_output(out, table, to)
    options = replace(options, embed=embed or (), encoder=encoder or (), threads=threads)
    encoded = encode(table, to, drop or (), options)
    for finding in encoded.findings:
        note(f"note: {finding.message}")
    with sparing_numba():
        found = search(encoded.points, encoded.queries, k, distance, threads)
    if encoded.columns:
        note(f"Compared by: {listing(encoded.columns)}")
    if out is None:
        _write(sys.stdout.buffer, encoded, *found, json)
        return
    with atomic_file(out) as file:
        _write(file, encoded, *found, json or out.suffix.lower() == ".json")
    note(f"Wrote the neighbours of {len(encoded.query_rows):,} rows to {out}.")


def _write(
    stream: BinaryIO, encoded: "Encoded", distances: "Array", indices: "Array", as_json: bool
) -> None:
    """A line for each row and neighbour, or a JSON item for each row."""
    import numpy as np
    import polars as pl

    count, k = indices.shape
    size = _LINES_AT_ONCE // k + 1
    if as_json:
        stream.write(b'{"rows": %d, "k": %d, "nearest": [\n' % (count, k))
    for start in range(0, count, size):
        block = slice(start, start + size)
        rows, neighbours = encoded.query_rows[block], encoded.point_rows[indices[block]]
        if as_json:
            items = {"row": rows, "neighbours": neighbours, "distances": distances[block]}
            if encoded.pictures:
                items["image"] = encoded.pictures[1][block].astype(str)
                items["neighbour_images"] = encoded.pictures[0][indices[block]].astype(str).tolist()
            text = pl.DataFrame(items).write_ndjson().rstrip().replace("\n", ",\n")
            text = ",\n" * bool(start) + text
        else:
            lines = {
                "row": rows.repeat(k),
                "rank": np.tile(np.arange(1, k + 1), len(rows)),
                "neighbour": neighbours.ravel(),
                "distance": distances[block].ravel(),
            }
            if encoded.pictures:
                lines["image"] = encoded.pictures[1][block].astype(str).repeat(k)
                lines["neighbour_image"] = encoded.pictures[0][indices[block].ravel()].astype(str)
            text = pl.DataFrame(lines).write_csv(include_header=not start)
        stream.write(text.encode())
    if as_json:
        stream.write(b"\n]}\n")
    stream.flush()
