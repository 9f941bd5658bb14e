"""How often the 95% interval holds the saved model's score, on real tables.

Each study draws 300 rows from a large table and runs with the default learners. The saved model is
then scored on all the other rows. Run it as `python -m benchmarks.real_coverage`.
"""

import argparse
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import outsample
from benchmarks.coverage import coverage, p_below, prepare_worker, trials_on
from benchmarks.populations import Population, drawn
from outsample.inference.comparisons import holm

ROWS = 300
TUNING = (
    Population("california_housing", "median_house_value", "regress", "median_income", wild="rest"),
    Population("ggplot2/diamonds", "price", "regress"),
    Population("accuracy/magic", "target", "classify", "FAlpha", wild="sample"),
    Population("ISLR/Default", "default", "classify"),
    Population("accuracy/bank_marketing", "target", "classify", drop=("duration",)),
    Population("mlmRev/Chem97", "score", "regress", group="school", drop=("lea", "student")),
)
REPORTED = (
    Population("adult_train", "income", "classify", "age", wild="rest"),
    Population("spam", "type", "classify"),
    Population("accuracy/waveform_40", "target", "classify"),
    Population("accuracy/sick", "target", "classify"),
    Population("modeldata/stackoverflow", "Remote", "classify"),
    Population("lme4/VerbAgg", "r2", "classify", group="id", drop=("resp",)),
    Population("abalone", "rings", "regress", "shell_weight", wild="sample"),
    Population("accuracy/wind", "target", "regress", "CLO", wild="rest"),
    Population("accuracy/house8l", "target", "regress"),
    Population("AER/NMES1988", "visits", "regress"),
    Population("bike_hour", "cnt", "regress", drop=("instant", "casual", "registered")),
    Population("mlmRev/egsingle", "math", "regress", group="childid", drop=("schoolid",)),
)


def trials(population, effort, seed):
    """One study's trial of each measure that has an interval and a true value."""
    sample, rest = drawn(population, ROWS, seed)
    options = {"task": population.task, "group": population.group, "threads": 1, "report": False}
    study = outsample.compare(sample, population.target, effort=effort, seed=seed, **options)
    return trials_on(study, rest)


def short_after_holm(cells):
    """The cells that are significantly below 92%, at a family-wise 5%."""
    adjusted = holm([p_below(found, 0.92) for found in cells.values()])
    return [key for key, p in zip(cells, adjusted, strict=True) if p < 0.05]


def report(studies):
    """Print the coverage of (table, effort, trials) triples, and say whether it passes."""
    by = {title: defaultdict(list) for title in ("Table", "Measure", "Effort", "Cell")}
    for table, effort, found in studies:
        for measure, trial in found.items():
            for title, key in zip(by, (table, measure, effort, (table, measure)), strict=True):
                by[title][key].append(trial)
    for side, title in enumerate(("Table", "Measure")):
        print(f"\n| {title} | Covered | Lowest cell |\n|---|--:|---|")
        for key, found in by[title].items():
            cells = {c[1 - side]: coverage(t) for c, t in by["Cell"].items() if c[side] == key}
            worst = min(cells, key=cells.get)
            print(f"| {key} | {coverage(found):.1%} | {worst}, {cells[worst]:.0%} |")
    overall = np.mean([t.covers for found in by["Effort"].values() for t in found])
    efforts = ", ".join(f"{effort} {coverage(t):.1%}" for effort, t in by["Effort"].items())
    short = short_after_holm(by["Cell"])
    print(f"\n{len(studies)} studies cover {overall:.1%} ({efforts}).")
    print(f"Significantly below 92% after Holm's correction: {short or 'none'}.")
    return 0.94 <= overall <= 0.975 and not short


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_coverage", description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the tables the recipe was set on")
    parser.add_argument("--quick", type=int, default=50, help="studies of each table")
    parser.add_argument("--standard", type=int, default=100, help="studies in all")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--processes", type=int, default=1)
    asked = parser.parse_args()
    tables = TUNING if asked.tuning else REPORTED
    runs = [(table, "quick", asked.seed + n) for table in tables for n in range(asked.quick)]
    runs += [
        (tables[n % len(tables)], "standard", asked.seed + 1000 + n) for n in range(asked.standard)
    ]
    with ProcessPoolExecutor(asked.processes, get_context("spawn"), prepare_worker) as pool:
        found = pool.map(trials, *zip(*runs, strict=True))
        studies = [(run[0].source, run[1], each) for run, each in zip(runs, found, strict=True)]
    sys.exit(0 if report(studies) else 1)


if __name__ == "__main__":
    main()
