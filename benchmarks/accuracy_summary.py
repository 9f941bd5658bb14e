"""The runs that `benchmarks.accuracy` kept, as tables: python -m benchmarks.accuracy_summary FOLDER

A run labelled `before` is the standard study of an earlier commit.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean

from benchmarks.accuracy import figure, row_losses, split

EFFORTS = "quick", "standard", "thorough"
COLUMNS = "before", *EFFORTS, "chimeraboost", "autogluon"
PAIRS = [
    ("standard", "before"),
    ("quick", "standard"),
    ("thorough", "standard"),
    ("quick", "chimeraboost"),
    ("standard", "autogluon"),
    ("thorough", "autogluon"),
]


class Run(NamedTuple):
    losses: np.ndarray  # of each test row
    loss: float
    seconds: float
    estimate: list[float] | None  # of the mean of `losses`: low, value and high


def runs_of(folder):
    _, test, task = split(folder.name)
    runs = {}
    for file in folder.glob("*.json"):
        kept = json.loads(file.read_text())
        losses = row_losses(np.array(kept["predicted"]), test["target"].to_numpy(), task)
        runs[file.stem] = Run(losses, figure(losses, task), kept["seconds"], kept.get("estimate"))
    return runs


def noise(losses):
    return 1.96 * losses.std() / np.sqrt(len(losses))


def clearly_worse(run, other):
    """By more than both 3% and the paired noise of the test rows."""
    gaps = run.losses - other.losses
    return run.loss > 1.03 * other.loss and gaps.mean() > noise(gaps)


def interval_held(run):
    """The interval is for endless new rows, so the test rows' own noise is allowed for."""
    low, value, high = run.estimate
    side = high if run.losses.mean() > value else low
    return abs(run.losses.mean() - value) <= np.hypot(side - value, noise(run.losses))


def cell(run):
    if run is None:
        return ""
    loss = f"{run.loss:,.0f}" if run.loss >= 1000 else f"{run.loss:#.4g}"
    return f"{loss} ({run.seconds:.{int(run.seconds < 10)}f} s)"


def print_pair(tables, first, second):
    both = {n: (r[first], r[second]) for n, r in tables.items() if {first, second} <= r.keys()}
    if not both:
        return
    losses = np.array([ours.loss / theirs.loss for ours, theirs in both.values()])
    speed = gmean([theirs.seconds / ours.seconds for ours, theirs in both.values()])
    worse = ", ".join(name for name, pair in both.items() if clearly_worse(*pair)) or "none"
    print(
        f"| {first} | {second} | {np.sum(losses < 1)} of {len(both)} | {gmean(losses) - 1:+.1%} "
        f"| {np.median(losses) - 1:+.1%} | {speed:.2f}x | {worse} |"
    )


def main():
    tables = {folder.name: runs_of(folder) for folder in sorted(Path(sys.argv[1]).iterdir())}
    print("| Table |", " | ".join(COLUMNS), "|\n|---|" + "--:|" * len(COLUMNS))
    for name, runs in tables.items():
        print("|", name, "|", " | ".join(cell(runs.get(column)) for column in COLUMNS), "|")
    print("\n| Run | Against | Better on | Loss | Median | Speed | Clearly worse on |")
    print("|---|---|--:|--:|--:|--:|---|")
    for pair in PAIRS:
        print_pair(tables, *pair)
    for effort in EFFORTS:
        held = [interval_held(runs[effort]) for runs in tables.values() if effort in runs]
        print(f"\n{effort}: the interval held the test score on {sum(held)} of {len(held)}.")


if __name__ == "__main__":
    main()
