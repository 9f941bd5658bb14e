"""With links, the rows to predict are known, and the estimate is for the score on just those."""

from collections.abc import Sequence

import numpy as np

from outsample.data.dataset import Dataset
from outsample.inference.assessment import Assessment, assess
from outsample.inference.estimates import Evidence
from outsample.study.planning.plan import Plan

FEWEST_ROWS = 100  # the score on fewer is mostly luck, and says little of the model


def on_unlabelled(plan: Plan, evidence: Sequence[Evidence]) -> Assessment | None:
    """None where the estimate is for rows like them, or comes from a test table."""
    dataset = plan.dataset
    if plan.linked is None or plan.test is not None or not dataset.unlabelled:
        return None
    if (rows := _worth(dataset)) < FEWEST_ROWS:
        return None
    return assess(evidence, dataset.target.labels, also=[plan.objective.measure], new_rows=rows)


def _worth(dataset: Dataset) -> float:
    """The unlabelled rows, counted as fewer if they lie in larger groups than the others do."""
    assert dataset.unlabelled is not None
    raw, rows = dataset.unlabelled.raw, float(len(dataset.unlabelled))
    for role, codes in (("group", dataset.groups), ("query", dataset.queries)):
        if codes is not None and (name := dataset.role_names.get(role)) in raw.names:
            theirs = len(np.unique(raw.columns[raw.position(name)].spellings()[1]))
            rows = min(rows, theirs * len(codes) / len(np.unique(codes)))
    return rows
