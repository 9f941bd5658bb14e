"""What a model is worth with a rare class, where doing nothing is already accurate."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.inference.estimates import Estimate, standard_estimate
from outsample.measures.labels import RECALL
from outsample.measures.predictions import Predictions

RARE = 0.2  # of the rows, or fewer
TOP = 0.1


def class_shares(rows: Predictions) -> Array:
    totals = np.bincount(rows.truth, rows.weights, rows.classes)
    return np.asarray(totals / totals.sum())


def rare_class(rows: Predictions) -> int | None:
    """The rare one of two classes, if one is."""
    if rows.classes != 2:
        return None
    shares = class_shares(rows)
    return int(shares.argmin()) if 0 < shares.min() <= RARE else None


def top_rows(rows: Predictions, code: int) -> Array:
    """The tenth of the rows, by weight, that score highest for this class.

    Ties are broken at random, since a file may be sorted by its target.
    """
    luck = np.random.default_rng(0).random(len(rows))
    order = np.lexsort((luck, -rows.class_scores[:, code]))
    shares = rows.row_shares[order]
    return np.asarray(order[np.cumsum(shares) - shares / 2 < TOP])


def top_tenth(rows: Predictions) -> Estimate | None:
    """The share of a rare class that lies in the top tenth of rows (cumulative gain)."""
    code = rare_class(rows)
    if code is None or rows.scores is None or len(rows) < math.ceil(2 / TOP):
        return None
    flagged = np.full(len(rows), 1 - code)
    flagged[top_rows(rows, code)] = code
    return standard_estimate(RECALL, replace(rows, predicted=flagged, positive=code))


def top_tenth_json(predictions: Predictions) -> dict[str, Any]:
    """Only where one of two classes is rare."""
    found = top_tenth(predictions)
    return {"top_tenth": found.to_json()} if found else {}
