"""Whether an export answers as its model does."""

import numpy as np

from outsample.data.table import Table
from outsample.errors import InputError
from outsample.exporting.running import Returned
from outsample.model.model import Model
from outsample.numerals import number

TOLERANCE = 1e-5  # of the range of the predictions
LEAST_RANGE = 1e-6  # of their size, for a model that predicts one value


def largest_gap(model: Model, table: Table, returned: Returned) -> float:
    """Relative to the range of the model's own outputs. Infinite if a class is decided wrongly."""
    ours, theirs = model.scores(table), returned.outputs
    spread = max(np.ptp(ours, axis=0).max(), LEAST_RANGE * np.abs(ours).max()) or 1.0
    gap = float(np.abs(theirs - ours).max() / spread)
    if labels := model.target.labels:
        # Within rounding of a tie, the export may follow its own probabilities.
        either = [
            np.array(labels, object)[model.ensemble.decision.apply(p)] for p in (ours, theirs)
        ]
        if not (np.array(returned.predicted, object) == either).any(axis=0).all():
            return np.inf
    return np.inf if np.isnan(gap) else gap


def checked_gap(model: Model, table: Table, returned: Returned) -> float:
    if (gap := largest_gap(model, table, returned)) > TOLERANCE:
        raise InputError(
            f"the export disagrees with the model by {number(gap, 2)} of the range of its "
            "predictions, so nothing is written.",
            "This is a fault in outsample. Use `outsample predict`, or choose another learner.",
        )
    return gap
