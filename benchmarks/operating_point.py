"""Whether a threshold that is set for a goal gives it on new rows, on real tables.

Each study draws enough rows of a large table for about 60 positives, at least 50, and runs the
default learners. The saved model is then scored on all the other rows. Run it as
`python -m benchmarks.operating_point`.
"""

import argparse
import itertools
import math
import sys
import time
import warnings

import numpy as np

import outsample
from benchmarks.coverage import coverage, p_below, trials_on
from benchmarks.populations import Population, drawn, rows_of
from outsample.tasks.goals import OPTIONS

TABLES = (
    Population("ISLR/Default", "default", "classify"),
    Population("modeldata/lending_club", "Class", "classify"),
    Population("accuracy/sick", "target", "classify"),
    Population("modeldata/stackoverflow", "Remote", "classify"),
    Population("accuracy/bank_marketing", "target", "classify", drop=("duration",)),
    Population("modeldata/mlc_churn", "churn", "classify"),
    Population("adult_train", "income", "classify"),
    Population("modeldata/credit_data", "Status", "classify"),
)
POSITIVES, FEWEST = 60, 50
ALSO = ("flagged", "lift", "ks", "calibration_slope", "calibration_intercept", "observed_expected")


def samples(population):
    """The rarer label, and endless pairs of a sample and the other rows."""
    shares = rows_of(population)[population.target].value_counts(normalize=True)
    rare, size = shares.idxmin(), math.ceil(POSITIVES / shares.min())
    for seed in itertools.count():
        sample, rest = drawn(population, size, seed)
        if (sample[population.target] == rare).sum() >= FEWEST:
            yield rare, sample, rest


def trials(population, count, **options):
    """For each study: the nearest share, if its goal is out of reach, and each measure's trial."""
    for seed, (rare, sample, rest) in zip(range(count), samples(population), strict=False):
        study = outsample.compare(
            sample, population.target, positive=rare, seed=seed, threads=1, report=False, **options
        )
        yield study.chosen.nearest, trials_on(study, rest)


def row(name, studies, measure):
    met = [found[measure].truth for said, found in studies if said is None and measure in found]
    every = [found[measure] for _, found in studies if measure in found]
    figures = f"{np.mean(met):.3f} | {np.std(met):.3f}" if met else " | "
    print(f"| {name} | {len(met)} of {len(studies)} | {figures} | {coverage(every):.1%} |")
    return met, every


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.operating_point")
    parser.add_argument("measure", nargs="?", default="recall", choices=OPTIONS)
    parser.add_argument("share", nargs="?", default=0.8, type=float)
    parser.add_argument("--samples", type=int, default=25, help="of each table")
    parser.add_argument("--effort", default="quick")
    parser.add_argument("--learners")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", outsample.FindingWarning)
    options = {OPTIONS[asked.measure]: asked.share, "effort": asked.effort}
    print("| Table | Said to be met | Mean on other rows | Its spread | Covered |")
    print("|---|--:|--:|--:|--:|")
    studies = []
    for table in TABLES:
        found = [*trials(table, asked.samples, learners=asked.learners, **options)]
        row(table.source, found, asked.measure)
        studies += found
    met, every = row("All", studies, asked.measure)
    if unmet := [
        (said, found[asked.measure].truth)
        for said, found in studies
        if said is not None and asked.measure in found
    ]:
        said, truths = np.transpose(unmet)
        print(
            f"\nOf {len(unmet)} said to be out of reach, {np.sum(truths < asked.share)} were. The "
            f"nearest was said to be {said.mean():.3f} on average, and was {truths.mean():.3f}."
        )
    p = p_below(every, 0.93)
    print(f"\nAgainst a coverage of 93%, p is {p:.2f}. Other intervals cover:")
    for name in ALSO:
        print(f"  {name} {coverage([found[name] for _, found in studies if name in found]):.1%}")
    print(f"{time.process_time():.0f} processor seconds.")
    sys.exit(0 if abs(np.mean(met) - asked.share) <= 0.02 and p >= 0.05 else 1)


if __name__ == "__main__":
    main()
