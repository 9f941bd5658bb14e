"""Columns that alone predict the target almost perfectly. They may have been filled in later."""

import math

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, named_by, noting, plain_features, some_rows, tamed
from outsample.findings.ordered_rows import trending, warn_of_trend
from outsample.findings.vocabulary import PERIODS, mentions

SAMPLE = 1000
FEWEST_ROWS = 30
NEARLY_PERFECT = 0.985
# How well one column, or each of several, must do if no other column comes near.
ALONE = {"two classes": 0.8, "classes": 0.8, "numbers": 0.95}
SEVERAL = {"two classes": 0.85, "classes": 0.95, "numbers": 0.98}
MOST_LEADERS = 5
LEAD = 3  # how many times as often the next best column errs
CHANCE = 1e-3  # of a false alarm on a table of noise


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if len(dataset) < FEWEST_ROWS:
        return dataset
    sample = dataset.take(telling_rows(dataset))
    skill = skills(sample)
    said = named_by(dataset, "too_good", "follow_up")
    names = [
        name
        for name in _leaders(skill, len(dataset.target.labels))
        if name not in said
        and not overrides.keeps(name)
        and not _was_set(name, dataset)
        and _beyond_chance(skill[name], sample, len(skill))
    ]
    series = trending(dataset, names)
    dataset = warn_of_trend(dataset, series, overrides)
    names = [name for name in names if name not in series]
    if not names:
        return dataset
    if len(names) == 1:
        return warn(dataset, names, "alone predicts the target almost perfectly")
    return warn(dataset, names, "each predict the target almost perfectly")


def warn(dataset: Dataset, names: list[str], evidence: str) -> Dataset:
    """The dataset with a warning that these columns may leak the target."""
    stays, which = ("It stays", "it") if len(names) == 1 else ("They stay", "one")
    message = (
        f"{quoted(names)} {evidence}. {stays} in. If {which} is not known before the target is, "
        "the estimate is too kind: leave it out with --drop."
    )
    return noting(dataset, Finding("too_good", message, tuple(names), serious=True))


def _leaders(skill: dict[str, float], classes: int) -> list[str]:
    """The columns that are nearly perfect, or very good and far ahead of all the rest."""
    ranked = sorted(skill, key=lambda name: -skill[name])
    perfect = [name for name in ranked if skill[name] >= NEARLY_PERFECT]
    target = {0: "numbers", 2: "two classes"}.get(classes, "classes")
    for count in range(min(MOST_LEADERS, len(ranked) - 1), len(perfect), -1):
        last, following = skill[ranked[count - 1]], skill[ranked[count]]
        enough = (ALONE if count == 1 else SEVERAL)[target]
        if last >= enough and 1 - following >= LEAD * (1 - last):
            return ranked[:count]
    return perfect


def _was_set(name: str, dataset: Dataset) -> bool:
    """Whether a quantity follows the calendar, or a few numbers that each come equally often.

    A series along its dates, or a response along the doses of an experiment, is no leak.
    """
    position = dataset.table.position(name)
    kind, values = dataset.table.columns[position].kind, dataset.table.values[position]
    if dataset.target.labels or kind is Kind.CATEGORY:
        return False
    if kind is Kind.DATE or (mentions(name, PERIODS) and (values[1:] >= values[:-1]).all()):
        return True
    sizes = np.unique(values, return_counts=True)[1]
    return bool(sizes.min() >= max(2, 0.9 * sizes.max()))


def _beyond_chance(skill: float, sample: Dataset, columns: int) -> bool:
    """A handful of rare rows can lie side by side in some column by luck."""
    if not sample.target.labels:
        usual = np.unique(sample.y, return_counts=True)[1].max()
        counts = np.array([usual, len(sample) - usual])
        if usual < len(sample) / 2:
            return True
    else:
        counts = np.bincount(sample.y)
    rows, classes = len(sample), np.count_nonzero(counts)
    changes = min(rows - 1, classes - 1 + (1 - skill) * _changes_by_chance(counts))
    # Of all orders of the labels, at most this share changes class so seldom.
    orders = _log_orders(counts.tolist())
    as_tidy = _log_orders([changes, rows - 1 - changes]) + changes * math.log(classes - 1)
    return as_tidy + math.log(classes * columns) - orders <= math.log(CHANCE)


def _log_orders(counts: list[float]) -> float:
    return math.lgamma(sum(counts) + 1) - sum(math.lgamma(count + 1) for count in counts)


def _changes_by_chance(counts: Array) -> float:
    """How often shuffled labels change class, beyond the changes that sorted ones need."""
    return max(1.0, float(counts.sum() - counts @ counts / counts.sum() - (counts > 0).sum() + 1))


def skills(sample: Dataset) -> dict[str, float]:
    """For each column, how alike the targets of rows that are adjacent in it are, from 0 to 1.

    The rows must be in random order, which then breaks ties.
    """
    y, table = sample.y if sample.target.labels else tamed(sample.y), sample.table
    places = plain_features(table)
    if not places or y.min() == y.max():
        return {}
    in_order = y[np.argsort([table.values[at] for at in places], axis=1, kind="stable")]
    steps = np.diff(in_order, axis=1)
    if sample.target.labels:
        counts = np.bincount(y)
        # Passing from one class to the next is no mistake.
        changes = np.count_nonzero(steps, axis=1) - (np.count_nonzero(counts) - 1)
        errors = changes / _changes_by_chance(counts)
    else:
        errors = np.mean(steps**2, axis=1) / (2 * y.var())
    return {
        table.columns[at].name: float(1 - error) for at, error in zip(places, errors, strict=True)
    }


def telling_rows(dataset: Dataset) -> Array:
    """A sample in random order, in which a rare class is not lost."""
    rows = some_rows(len(dataset), 100 * SAMPLE)
    if not dataset.target.labels or len(rows) <= SAMPLE:
        return rows[:SAMPLE]
    each = max(10, SAMPLE // len(dataset.target.labels))
    kept = [members[:each] for members in rows_by_code(dataset.y[rows])]
    return np.asarray(np.random.default_rng(0).permutation(rows[np.concatenate(kept)]))
