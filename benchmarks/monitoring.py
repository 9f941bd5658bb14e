"""How often `monitor` is right: `python -m benchmarks.monitoring [PART ...]`.

Each table is a population. A quick study is made of 1,500 of its rows, and all that is monitored
comes from the others. The rules were set on the `--tuning` tables, and none of those is among the
default 20. Studies, and Evidently's times, are kept in `--work`.
"""

import argparse
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import outsample
from benchmarks.harness import timed
from benchmarks.populations import Population, drawn

TRAINING_ROWS = 1_500
LEARNERS = {"classify": "logistic,boosting", "regress": "ridge,boosting"}
TUNING = (
    Population("accuracy/magic", "target", "classify"),
    Population("accuracy/bank_marketing", "target", "classify"),
    Population("accuracy/wind", "target", "regress"),
    Population("accuracy/house8l", "target", "regress"),
    Population("accuracy/pol", "target", "regress"),
    Population("AER/CPS1988", "wage", "regress"),
    Population("ISLR/Default", "default", "classify"),
    Population("Ecdat/HI", "whi", "classify"),
    Population("modeldata/lending_club", "Class", "classify"),
    Population("Ecdat/VietNamI", "lnhhexp", "regress", drop=("commune",)),
    Population("accuracy/page_blocks", "target", "classify"),
    Population("mlmRev/Chem97", "score", "ordinal", drop=("lea", "school", "student", "gcsecnt")),
)
TABLES = (
    Population("adult_train", "income", "classify"),
    Population("letter", "lettr", "classify"),
    Population("california_housing", "median_house_value", "regress"),
    Population("bike_hour", "cnt", "regress", drop=("instant", "casual", "registered", "dteday")),
    Population("ggplot2/diamonds", "price", "regress"),
    Population("AER/CPSSW8", "earnings", "regress"),
    Population("AER/GSS7402", "kids", "regress", drop=("agefirstbirth",)),
    Population("carData/GSSvocab", "vocab", "regress", drop=("ageGroup", "educGroup")),
    Population("causaldata/cps_mixtape", "re78", "regress", drop=("data_id", "treat")),
    Population("COUNT/rwm5yr", "outwork", "classify", drop=("id",)),
    Population("DAAG/nassCDS", "dead", "classify", drop=("caseid", "injSeverity")),
    Population("dplyr/storms", "status", "classify", drop=("name", "category")),
    Population("Ecdat/BudgetFood", "wfood", "regress"),
    Population("Ecdat/DoctorContacts", "health", "classify"),
    Population("modeldata/deliveries", "time_to_delivery", "regress"),
    Population("modeldata/wa_churn", "churn", "classify"),
    Population("nycflights13/weather", "humid", "regress", drop=("time_hour", "year")),
    Population("openintro/yrbss", "gender", "classify"),
    Population("stevedata/TV16", "votetrump", "classify", drop=("uid",)),
    Population("wooldridge/k401ksubs", "pira", "classify", drop=("incsq", "agesq")),
)
FRESH = {200: 20, 5_000: 5, 100_000: 1}  # samples of each size, for each table
FACTORS = (1000, 0.01, 2.2046, 1 / 2.54, 12, 0.001)
EVIDENTLY = """
import sys, time, warnings, pandas
warnings.simplefilter("ignore")
from evidently import Report
from evidently.presets import DataDriftPreset
def seconds(old, new):
    old, new = pandas.read_csv(old), pandas.read_csv(new)
    start = time.process_time()
    Report([DataDriftPreset()]).run(current_data=new, reference_data=old)
    return time.process_time() - start
seconds(*sys.argv[1:3])  # the first also loads modules
print(*map(seconds, sys.argv[1::2], sys.argv[2::2]))
"""


class Case:
    """A table's study, and the rows that it has not seen."""

    def __init__(self, population, work):
        self.name, self.target = population.source, population.target
        self.sample, self.rest = drawn(population, TRAINING_ROWS, 0)
        self.stem = work / self.name.replace("/", "-")
        if not (folder := self.stem.with_suffix(".study")).exists():
            learners = LEARNERS.get(population.task, LEARNERS["classify"])
            options = {"task": population.task, "effort": "quick", "threads": 1}
            study = outsample.compare(self.sample, self.target, learners=learners, **options)
            study.save(folder, report=False)
        self.study = outsample.load(folder)
        self.random = np.random.default_rng(1)
        kinds = {each.name: each.kind for each in self.study.model.schema.columns}
        # By the study's permutation importance, which monitoring does not read.
        ranked = self.study.importance["column"].to_list()
        self.numbers = [name for name in ranked if kinds[name] == "number"]
        self.numbers = [name for name in self.numbers if self.rest[name].dtype.kind in "if"]
        self.leading, self.columns = ranked[0], ranked

    def fresh(self, size):
        """Real rows or, beyond those that there are, rows drawn from them with replacement."""
        rows = self.random.choice(len(self.rest), size, replace=size > len(self.rest))
        return self.rest.iloc[rows].drop(columns=self.target)

    def monitor(self, rows):
        return outsample.monitor(self.study, rows)


def false_alarms(case, count):
    for size, samples in FRESH.items():
        for _ in range(samples):
            found = case.monitor(case.fresh(size))
            count(f"false alarms at {size:,} rows", found.changed, found.changed and found)


def planted(case, rows):
    """Each fault's name, the rows with it, and the columns that must be named."""
    number, random = case.numbers[0], case.random
    yield "unit change", rows.assign(**{number: rows[number] * random.choice(FACTORS)}), [number]
    yield "blank column", rows.assign(**{case.leading: np.nan}), [case.leading]
    other = random.choice(case.numbers[1:] or [c for c in case.columns if c != number])
    yield "swap", rows.rename(columns={number: other, other: number}), [number]
    step = random.choice([-0.5, 0.5]) * case.rest[number].std()
    yield "half a deviation", rows.assign(**{number: rows[number] + step}), [number]


def faults(case, count):
    for size in (200, 200, 200, 200, 5_000, 5_000):
        for fault, rows, names in planted(case, case.fresh(size)):
            found = case.monitor(rows)
            named = found.changed and {c.name for c in found.columns if c.changed} >= set(names)
            count(f"caught and named at {size:,} rows: {fault}", named, not named and found)
            count("caught and named, in all", named)
            if fault != "half a deviation":
                withheld = found.expected is None
                count(f"estimate withheld: {fault}", withheld, not withheld and found)


def tilted(case):
    """Rows chosen by their features alone: more of them where one leading column is high or low."""
    for name in case.columns[:3]:
        column = case.rest[name]
        if name not in case.numbers:
            levels = case.random.permutation(column.dropna().unique())
            column = column.map({level: at for at, level in enumerate(levels)}).astype(float)
        ranks = column.rank(pct=True).fillna(0.5).to_numpy()
        for strength in (-6, -3, 3, 6):
            chances = np.exp(strength * ranks)
            rows = case.random.choice(len(ranks), 2_000, p=chances / chances.sum())
            yield case.rest.iloc[rows]


def estimates(case, count):
    for rows in tilted(case):
        found = case.monitor(rows)  # the labels give the truth, and play no part in `expected`
        count("withheld after a true shift", found.expected is None, not found.expected and found)
        own = case.study.result.measure
        for name in (own, "accuracy", "auc", "mae", "r2"):
            if name not in found.estimate or (true := found.estimate[name].value) is None:
                continue
            label = "the study's measure" if name == own else name
            study, ours = case.study.estimate[name], (found.expected or {}).get(name)
            if not study.low <= true <= study.high:
                nearer = bool(ours) and abs(ours.value - true) < abs(study.value - true)
                figures = not nearer and name == own and f"{true:.4g} {study} {ours}"
                count(f"nearer than the study: {label}", nearer, figures)
            if ours and ours.low is not None:
                count(f"interval covers: {label}", ours.low <= true <= ours.high)


def speed(cases, python):
    """The same frames for both. Evidently is given the training rows, and we the study."""
    news = {case.name: case.rest.iloc[:5_000].drop(columns=case.target) for case in cases}
    if waiting := [case for case in cases if not case.stem.with_suffix(".evidently").exists()]:
        paths = [case.stem.with_suffix(end) for case in waiting for end in (".old", ".new")]
        for case, old, new in zip(waiting, paths[::2], paths[1::2], strict=True):
            case.sample.drop(columns=case.target).to_csv(old, index=False)
            news[case.name].to_csv(new, index=False)
        said = subprocess.check_output([python, "-c", EVIDENTLY, *paths], text=True)
        for case, seconds in zip(waiting, said.split(), strict=True):
            case.stem.with_suffix(".evidently").write_text(seconds)
    print("| Table | Ours, s | Evidently, s | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for case in cases:
        rows = pd.read_csv(case.stem.with_suffix(".new"))
        _, ours = timed(lambda: case.monitor(rows))  # noqa: B023
        theirs = float(case.stem.with_suffix(".evidently").read_text())
        ratios.append(theirs / ours)
        print(f"| {case.name} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f}x |")
    print(f"Median {np.median(ratios):.1f}x, least {min(ratios):.1f}x")


def main():
    parts = {"alarms": false_alarms, "faults": faults, "estimates": estimates}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="alarms, faults, estimates, speed; all by default")
    parser.add_argument("--tuning", action="store_true", help="the tables that set the rules")
    parser.add_argument("--work", type=Path, default=Path("monitoring.work"))
    parser.add_argument("--evidently", default=sys.executable, help="a Python that has it")
    parser.add_argument("--misses", action="store_true", help="print each case that went wrong")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    asked.work.mkdir(parents=True, exist_ok=True)
    cases = [Case(each, asked.work) for each in (TUNING if asked.tuning else TABLES)]
    hits, tries = Counter(), Counter()
    for part in (each for each in parts if each in (asked.parts or parts)):
        for case in cases:

            def count(what, hit, details=None, case=case):
                hits[what] += bool(hit)
                tries[what] += 1
                if asked.misses and details:
                    said = [each.message for each in getattr(details, "findings", ())[:3]]
                    print(f"{case.name}, {what}: {said or str(details)[:250]}")

            case.random = np.random.default_rng(list(parts).index(part))
            parts[part](case, count)
    for what in sorted(tries):
        print(f"{what}: {hits[what]} of {tries[what]} ({hits[what] / tries[what]:.1%})")
    if "speed" in (asked.parts or ["speed"]):
        speed(cases, asked.evidently)


if __name__ == "__main__":
    main()
