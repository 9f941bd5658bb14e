"""A date along which the target moves. Random splits then let a model see both sides of a day."""

import numpy as np

from outsample.data.dataset import Dataset
from outsample.data.dates import names_a_birth
from outsample.data.table import Kind
from outsample.finding import Finding
from outsample.findings.check import Overrides, noting, shared_target

PERIODS = 8
NOTABLE = 0.03  # of the target's variance lies between periods
BEYOND_CHANCE = 20  # rows × that share; chance passes about once in 3,000 tables


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if dataset.time is not None:
        return dataset
    for column, days in zip(dataset.table.columns, dataset.table.values, strict=True):
        if column.kind is not Kind.DATE or np.isnan(days).all():
            continue
        if names_a_birth(column.name) or overrides.keeps(column.name):
            continue  # a birth date stands for age, and does not order the rows
        known = np.flatnonzero(~np.isnan(days))
        edges = np.quantile(days[known], np.arange(1, PERIODS) / PERIODS)
        share = shared_target(np.searchsorted(edges, days[known]), dataset.take(known))
        if share >= max(NOTABLE, BEYOND_CHANCE / len(known)):
            message = (
                f'The target drifts along "{column.name}", and the splits ignore time. If you will '
                f'predict later dates, the estimate is too kind: add --time "{column.name}".'
            )
            dataset = noting(dataset, Finding("drift", message, (column.name,), serious=True))
    return dataset
