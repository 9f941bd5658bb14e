"""What the readable learners add to a standard study: the same study with and without them.

Both run on one thread, in turns, and the least processor time of each is kept.
"""

import argparse
import contextlib
import time
import warnings
from unittest import mock

import pandas as pd

import outsample
from benchmarks.additive import TABLES, listed
from outsample.learners.catalogue import CATALOGUE, learner_class

NAMES = ("magic", "bank_marketing", "wind", "page_blocks", "titanic")
ROWS = 3_000
READABLE = [each for each in map(learner_class, CATALOGUE) if each.form in ("rules", "sum")]


def timed(table, task, without=()):
    """The processor seconds of a study, and the readable learners that entered it."""
    with contextlib.ExitStack() as stack:
        for learner in without:
            stack.enter_context(mock.patch.object(learner, "by_default", return_value=False))
        start = time.process_time()
        study = outsample.compare(table, "target", task=task, threads=1)
    entered = [each.name for each in READABLE if each.name in study.result.method.learners]
    return time.process_time() - start, entered


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--turns", type=int, default=2)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tasks, totals = listed("develop"), [0.0, 0.0]
    for name in ("titanic", "forest_fires"):  # loads the kernels
        timed(pd.read_csv(TABLES / f"{name}.csv.gz").head(300), tasks[name])
    print("| Table | Entered | Without, s | With, s | Added |\n|---|---|--:|--:|--:|")
    for name in arguments.names:
        table = pd.read_csv(TABLES / f"{name}.csv.gz")
        table = table.sample(min(len(table), ROWS), random_state=0)
        runs = [timed(table, tasks[name], out) for out in (READABLE, ()) * arguments.turns]
        (before, _), (after, entered) = min(runs[::2]), min(runs[1::2])
        totals = [totals[0] + before, totals[1] + after]
        times = f"{before:.2f} | {after:.2f} | {after / before - 1:.0%}"
        print(f"| {name} | {', '.join(entered)} | {times} |", flush=True)
    print(f"In all they add {totals[1] / totals[0] - 1:.1%}.")


if __name__ == "__main__":
    main()
