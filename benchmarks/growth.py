"""Processor time and peak memory of each command, at a size and at ten times that size.

Each case has a process of its own. It first runs on a tenth of the size, which loads the libraries,
so the times leave out start-up. Memory is the peak of the whole process, read from Linux's /proc.
"""

import argparse
import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.commands import run
from benchmarks.matrix.tables import zipf
from benchmarks.shapes import Sample, documents, mixed, sparse_rows

ONE = "--threads", 1


def table(rows):
    return mixed(rows, 8, (3, 8))


def comparing(make):
    def words(size, folder):
        options = "--effort", "quick", *ONE, "--out", folder / "study"
        return "compare", *make(size).written(folder), *options

    return words


def with_study(command, out):
    def words(size, folder):
        study = folder.parent / "study"
        if not study.exists():
            options = "--effort", "quick", "--learners", "logistic,boosting", "--no-report"
            run("compare", *table(2000).written(folder), *options, *ONE, "--out", study)
        return command, study, table(size).written(folder)[0], "--out", folder / out

    return words


def alone(command, make, out, *options):
    def words(size, folder):
        return command, make(size).written(folder)[0], *options, "--out", folder / out

    return words


def scores(rows):
    rng = np.random.default_rng(0)
    old, new = rng.random((2, rows)).round(6)
    return Sample(pl.DataFrame({"y": (rng.random(rows) < new).astype(int), "a": old, "b": new}))


def purchases(baskets):
    """Eight items each, of 500. Most come from one of 20 themes."""
    rng = np.random.default_rng(0)
    themes = 25 * rng.integers(20, size=(baskets, 1)) * (rng.random((baskets, 8)) < 0.7)
    items = (rng.choice(500, (baskets, 8), p=zipf(500)) + themes) % 500
    return Sample(pl.DataFrame({"basket": np.arange(baskets).repeat(8), "item": items.ravel()}))


def texts(rows):
    return documents(rows, 150, 5)


TEXT, PAIRS = ("--text", "text"), ("--basket", "basket", "--item", "item")
CASES = {
    "compare, rows": (10_000, comparing(table)),
    "compare, columns": (500, comparing(lambda columns: mixed(300, columns))),
    "compare, levels": (100, comparing(lambda levels: mixed(3000, 4, (levels,) * 3))),
    "compare, words in a text": (500, comparing(lambda words: documents(300, words))),
    "compare, sparse width": (1_000_000, comparing(lambda width: sparse_rows(500, width))),
    "predict": (100_000, with_study("predict", "predictions.csv")),
    "test": (30_000, with_study("test", "test.html")),
    "score": (
        50_000,
        alone("score", scores, "s.html", "--truth", "y", "--score", "a", "--score", "b"),
    ),
    "cluster": (5_000, alone("cluster", table, "clusters", *ONE)),
    "nearest": (10_000, alone("nearest", table, "nearest.csv", *ONE)),
    "monitor": (30_000, with_study("monitor", "monitor.html")),
    "baskets": (10_000, alone("baskets", purchases, "rules", *PAIRS)),
    "topics": (500, alone("topics", texts, "topics", *TEXT, "--k", 5, *ONE)),
    "sentences": (1_000, alone("sentences", texts, "sentences", *TEXT)),
}


def run_here(words):
    """The command, in this process and silently."""
    from outsample.cli.main import main

    sys.argv = ["outsample", *map(str, words)]
    with tempfile.TemporaryFile("w+") as said, redirect_stdout(said), redirect_stderr(said):
        try:
            main()
        except SystemExit as stop:
            said.seek(0)
            if stop.code:
                raise RuntimeError(said.read()) from None


def measured(commands):
    """The seconds of each command in turn, and the most megabytes so far."""
    found = []
    for words in commands:
        start = time.process_time()
        run_here(words)
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        found.append((time.process_time() - start, int(peak[1]) / 1e3))
    return found


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("cases", nargs="*", help="those whose names hold any of these words")
    wanted = parser.parse_args().cases or [""]
    print("| Case | Size | Seconds | Growth | Peak MB | Growth |\n|---|---|---|---|---|---|")
    for name, (size, words) in CASES.items():
        if not any(word in name for word in wanted):
            continue
        spawning = multiprocessing.get_context("spawn")
        with tempfile.TemporaryDirectory() as root, ProcessPoolExecutor(1, spawning) as process:
            sizes = size // 10, size, 10 * size
            commands = [words(each, Path(tempfile.mkdtemp(dir=root))) for each in sizes]
            _, usual, tenfold = process.submit(measured, commands).result()
        seconds, memory = zip(usual, tenfold, strict=True)
        print(
            f"| {name} | {size:,} | {seconds[0]:.2f} to {seconds[1]:.2f} "
            f"| {seconds[1] / seconds[0]:.1f}x | {memory[0]:.0f} to {memory[1]:.0f} "
            f"| {memory[1] / memory[0]:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
