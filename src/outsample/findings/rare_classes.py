"""Classes with too few rows to learn or to judge."""

import numpy as np

from outsample.data.dataset import Dataset
from outsample.data.words import counted
from outsample.errors import listing
from outsample.finding import Finding
from outsample.findings.check import Overrides, noting

ENOUGH_ROWS = 10


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    labels = dataset.target.labels
    if not labels:
        return dataset
    counts = np.bincount(dataset.y, minlength=len(labels))
    rare = [
        f'"{labels[code]}" ({counted(counts[code], "row")})'
        for code in np.argsort(counts, kind="stable")
        if counts[code] < ENOUGH_ROWS
    ]
    if not rare:
        return dataset
    message = (
        f"Too rare to judge: {listing(rare, 6)}. "
        "They stay in the study, but figures for them say little."
    )
    return noting(dataset, Finding("rare_class", message, (dataset.target.name,)))
