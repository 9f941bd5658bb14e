"""Exports of default studies: their gaps from `predict`, their sizes, and the time for one row.

Each table is cut to 2,000 rows for its study. An export runs on up to 300 rows that the study never
saw, 200 that it did, and 500 made-up ones with gaps, unseen levels and values at thresholds. ONNX
gets the default winner, and SQL the winner under --choose sql, in all three databases. Studies are
kept in --keep, and reused.
"""

import argparse
import sqlite3
import warnings
from pathlib import Path

import duckdb
import numpy as np
import onnxruntime

import outsample
from benchmarks.accuracy_tables import load
from benchmarks.harness import timed_once
from outsample.exporting import running
from outsample.exporting.checking import largest_gap
from outsample.exporting.describing.model import described
from outsample.exporting.probes import probes
from outsample.exporting.sql import query
from outsample.exporting.sql.dialects import DIALECTS
from tests.exporting import postgres

TABLES = [
    *("credit_data", "wa_churn", "Chile", "hpc_data", "german_credit", "vehicle"),
    *("abalone", "bike_day", "Hitters", "SaratogaHouses"),
]


def studied(name, choose, keep):
    """The model, and real rows to run it on."""
    frame, task = load(name)
    frame = frame.sample(frac=1, random_state=0)
    size = min(2_000, len(frame) * 4 // 5)
    folder = keep / f"{name}-{choose or 'default'}.study"
    if not folder.exists():
        study = outsample.compare(frame[:size], "target", task=task, choose=choose, threads=1)
        study.save(folder, report=False)
    return outsample.load(folder).model, frame[max(size - 200, 0) : size + 300]


def rows_for(model, frame):
    return model.schema.read(frame).followed_by(probes(model, described(model)))


def typical(function, *arguments):
    return np.median([timed_once(function, *arguments)[1] for _ in range(40)])


def in_onnx(name, keep):
    model, frame = studied(name, None, keep)
    made, seconds = timed_once(outsample.export, model, "onnx", keep / f"{name}.onnx")
    rows, content = rows_for(model, frame), made.out.read_bytes()
    gap = largest_gap(model, rows, running.in_onnx_runtime(content, rows))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, row = onnxruntime.InferenceSession(content, options), frame[-1:]
    theirs = typical(session.run, None, running.onnx_inputs(model.schema.read(row)))
    # `predict` at its best: on a row that is a frame, or a mapping of lists.
    ours = min(typical(model.predict, each) for each in (row, row.to_dict("list")))
    members = "+".join(member.learner for member in model.members)
    print(
        f"{name:15} gap {gap:.0e}  {len(content) / 1e6:.1f} MB in {seconds:.1f} s  one row "
        f"{theirs * 1e3:.2f} ms against {ours * 1e3:.2f}: {ours / theirs:.1f}x  {members}",
        flush=True,
    )


def in_sql(name, keep, server):
    model, frame = studied(name, "sql", keep)
    rows, key = rows_for(model, frame), running.key_for(model.schema.columns)
    connections = duckdb.connect(config={"threads": 1}), sqlite3.connect(":memory:"), server
    figures = []
    for dialect, connection in zip(DIALECTS.values(), connections, strict=True):
        text = query.written(described(model), dialect, "rows", [key], "")
        answers, seconds = timed_once(running.in_database, connection, text, rows, key)
        took = f" in {seconds:.1f} s" * (connection is not server)  # whose time is its own
        figures.append(f"{dialect.name} gap {largest_gap(model, rows, answers):.0e}{took}")
        connection.execute('DROP TABLE "rows"')
    members = "+".join(member.learner for member in model.members)
    print(f"{name:15} {len(text) / 1e6:.1f} MB", *figures, members, sep="  ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("to", choices=["onnx", "sql"])
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--keep", type=Path, default=Path("export.work"))
    given = parser.parse_args()
    given.keep.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", outsample.FindingWarning)
    if given.to == "onnx":
        for name in given.tables:
            in_onnx(name, given.keep)
        return
    with postgres.connection() as server:
        for name in given.tables:
            in_sql(name, given.keep, server)


if __name__ == "__main__":
    main()
