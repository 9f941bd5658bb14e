"""A column that tells how long a row was followed, as the year of entry does.

Censoring weights assume that none does. Of the rows that entered late, only those with an early
event have a known outcome, so a model would learn that late entry means the event.
"""

from collections.abc import Iterator

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, noting, some_rows
from outsample.findings.likeness import some_features

MOST_ROWS = 5_000
LEAST_CENSORED = 0.1  # of the rows; with fewer, wrong weights do little harm
LEAST_CONCORDANCE, STANDARD_ERRORS = 0.7, 4.0
COMMON_LEVEL = 0.1  # of the rows


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if dataset.follow_up is None or dataset.censored is None:
        return dataset
    sample = dataset.take(some_rows(len(dataset), MOST_ROWS))
    follow_up = sample.follow_up
    assert follow_up is not None
    censored = dataset.censored.take(follow_up.places)
    times = np.r_[follow_up.times, follow_up.censored_times]
    if len(censored) < LEAST_CENSORED * len(times):
        return dataset
    lost, names = np.arange(len(times)) >= len(sample), []
    for at in some_features(sample.table):
        column = sample.table.columns[at]
        values = np.r_[sample.table.values[at], censored.values[censored.position(column.name)]]
        telling = (_tells(each, times, lost) for each in _as_numbers(values, column.kind))
        if not overrides.keeps(column.name) and any(telling):
            names.append(column.name)
    if not names:
        return dataset
    message = (
        f"{quoted(names)} {'tells' if len(names) == 1 else 'tell'} which rows were censored early, "
        "as a date of entry does. The censoring weights assume that no column does, so the risks "
        "and the estimate may be wrong. Leave it out with --drop, or give an earlier --horizon. "
        "--keep overrules this."
    )
    return noting(dataset, Finding("dependent_censoring", message, tuple(names), serious=True))


def _as_numbers(values: Array, kind: Kind) -> Iterator[Array]:
    if kind is Kind.CATEGORY:
        common = np.bincount(values + 1) >= COMMON_LEVEL * len(values)
        yield from (values + 1 == code for code in np.flatnonzero(common))
    else:
        yield values


def _tells(values: Array, times: Array, lost: Array) -> bool:
    """Whether a censored row ranks clearly above or below the rows that were still followed."""
    ordered = np.sort(values)
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / (
        2 * len(values)
    )
    order = np.argsort(times, kind="stable")
    followed = ranks[order][::-1].cumsum()[::-1] / np.arange(len(times), 0, -1)
    gaps = ranks[lost] - followed[times[order].searchsorted(times[lost])]
    chance = STANDARD_ERRORS * ranks.std() / np.sqrt(len(gaps))
    return bool(abs(gaps.mean()) > max(LEAST_CONCORDANCE - 0.5, chance))
