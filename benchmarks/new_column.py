"""How often `score A.study B.study` calls a column helpful, on real tables.

Each trial draws 300 rows and runs three quick studies: with every column, with a column of noise as
well, and without a column that matters. Run it as `python -m benchmarks.new_column`.
"""

import argparse
import sys
import time
import warnings

import numpy as np

import outsample
from benchmarks.populations import Population, drawn

ROWS, JUDGED_ROWS = 300, 2000
TABLES = (
    Population("modeldata/credit_data", "Status", "classify", "Records"),
    Population("modeldata/mlc_churn", "churn", "classify", "international_plan"),
    Population("accuracy/magic", "target", "classify", "FAlpha"),
    Population("ggplot2/diamonds", "price", "regress", "clarity"),
    Population("california_housing", "median_house_value", "regress", "median_income"),
)


def trial(population, seed, learners):
    """Whether noise is called helpful, whether the real column is, and what that truly saves."""
    sample, rest = drawn(population, ROWS, seed)
    noisy = sample.assign(noise=np.random.default_rng([1, seed]).normal(size=len(sample)))
    options = {"effort": "quick", "learners": learners, "seed": seed, "threads": 1, "report": False}
    whole, wider, narrower = (
        outsample.compare(table, population.target, task=population.task, **options)
        for table in (sample, noisy, sample.drop(columns=population.leading))
    )
    noise, real = outsample.score(whole, wider).addition, outsample.score(narrower, whole).addition
    after, before = (
        study.test(rest[:JUDGED_ROWS]).estimate[study.result.measure].value
        for study in (whole, narrower)
    )
    return noise.helpful, real.helpful, 1 - after / before


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.new_column", description=__doc__)
    parser.add_argument("--samples", type=int, default=20, help="of each table")
    parser.add_argument("--learners")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", outsample.FindingWarning)
    print("| Table | Noise called helpful | Real column | It cuts the loss by | Called helpful |")
    print("|---|--:|---|--:|--:|")
    alarms = found = 0
    for table in TABLES:
        trials = [trial(table, seed, asked.learners) for seed in range(asked.samples)]
        noise, real, saved = zip(*trials, strict=True)
        alarms, found = alarms + sum(noise), found + sum(real)
        cells = table.source, sum(noise), table.leading, f"{np.median(saved):.0%}", sum(real)
        print("|", " | ".join(map(str, cells)), "|")
    pairs = len(TABLES) * asked.samples
    print(f"\nOf {pairs} pairs each: noise {alarms}, real {found}. {time.process_time():.0f} s.")
    sys.exit(0 if alarms <= pairs / 10 else 1)


if __name__ == "__main__":
    main()
