"""A column that alone predicts the target almost perfectly. It may have been filled in later."""

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.study.findings.check import Wishes, noting, plain_features, some_rows

SAMPLE = 1000
FEWEST_ROWS = 30
NEARLY_PERFECT = 0.985
SUSPECT = {"classify": 0.8, "regress": 0.95, "rank": 0.95}  # if no other column comes near
LEAD = 3  # how many times as often the next best column errs


def check(dataset: Dataset, wishes: Wishes) -> Dataset:
    if len(dataset) < FEWEST_ROWS or any(each.code == "too_good" for each in dataset.findings):
        return dataset
    skill = skills(dataset.take(_telling_rows(dataset)))
    ranked = sorted(skill, key=lambda name: -skill[name])
    names = [name for name in ranked if skill[name] >= NEARLY_PERFECT]
    if not names and len(ranked) > 1 and skill[ranked[0]] >= SUSPECT[dataset.target.task]:
        names = ranked[:1] if 1 - skill[ranked[1]] >= LEAD * (1 - skill[ranked[0]]) else []
    names = [name for name in names if not wishes.keeps(name)]
    if not names:
        return dataset
    message = (
        f"{quoted(names)} alone predicts the target almost perfectly, and stays in. "
        "If it is not known before the target is, leave it out with --drop."
    )
    return noting(dataset, Finding("too_good", message, tuple(names), serious=True))


def skills(sample: Dataset) -> dict[str, float]:
    """For each column, how alike the targets of rows that are adjacent in it are, from 0 to 1.

    The rows must be in random order, which then breaks ties.
    """
    y, table = sample.y, sample.table
    places = plain_features(table)
    if not places or y.min() == y.max():
        return {}
    in_order = y[np.argsort([table.values[at] for at in places], axis=1, kind="stable")]
    steps = np.diff(in_order, axis=1)
    if sample.target.labels:
        shares = np.bincount(y) / len(y)
        # Passing from one class to the next is no mistake.
        changes = np.count_nonzero(steps, axis=1) - (np.count_nonzero(shares) - 1)
        errors = changes / (len(y) * (1 - shares @ shares) - np.count_nonzero(shares) + 1).clip(1)
    else:
        errors = np.mean(steps**2, axis=1) / (2 * y.var())
    return {
        table.columns[at].name: float(1 - error) for at, error in zip(places, errors, strict=True)
    }


def _telling_rows(dataset: Dataset) -> Array:
    """A sample in which a rare class is not lost."""
    rows = some_rows(len(dataset), 100 * SAMPLE)
    if not dataset.target.labels or len(rows) <= SAMPLE:
        return rows[:SAMPLE]
    each = max(10, SAMPLE // len(dataset.target.labels))
    kept = [members[:each] for members in rows_by_code(dataset.y[rows])]
    return np.asarray(rows[np.sort(np.concatenate(kept))])
