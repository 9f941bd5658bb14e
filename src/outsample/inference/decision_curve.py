"""Decision curve analysis (Vickers and Elkin): what acting on the probabilities is worth."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.lazy_polars import pl
from outsample.errors import InputError
from outsample.inference.spread import CROSS_VALIDATED, critical_value
from outsample.measures.predictions import Predictions

THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit at each of `THRESHOLDS`, from treating the rows whose risk is at least that.

    It is the share of rows that are found, less the share that are false alarms times the odds
    of the threshold. Treating no one has none.
    """

    net_benefit: Array
    low: Array
    high: Array
    treat_all: Array

    def useful(self) -> tuple[float, float] | None:
        """The longest run of thresholds at which it beats treating all, and treating none."""
        ahead = self.net_benefit > np.maximum(self.treat_all, 0) + 1e-9
        starts, ends = np.flatnonzero(np.diff(np.r_[0, ahead, 0])).reshape(-1, 2).T
        if not len(starts):
            return None
        longest = (ends - starts).argmax()
        return float(THRESHOLDS[starts[longest]]), float(THRESHOLDS[ends[longest] - 1])


def decision_curve(rows: Predictions) -> DecisionCurve | None:
    """For probabilities of two classes, with a 95% interval at each threshold."""
    if rows.classes != 2 or rows.scores is None or not rows.probabilities:
        return None
    code, stops = rows.positive_class, np.arange(len(THRESHOLDS) + 1)
    events = rows.truth == code
    # A row's worth depends only on its cell: its class, and how many thresholds it reaches.
    cells = THRESHOLDS.searchsorted(rows.scores[:, code], "right") + len(stops) * events
    treated, odds = stops[1:, None] <= stops, THRESHOLDS / (1 - THRESHOLDS)
    worth = np.hstack([-odds[:, None] * treated, treated])  # thresholds × cells
    benefit, rate = worth @ np.bincount(cells, rows.row_shares, 2 * len(stops)), rows.mean(events)
    margin = _margins(rows, cells, worth - benefit[:, None])
    highest = np.minimum(benefit + margin, 1)
    return DecisionCurve(benefit, benefit - margin, highest, rate - (1 - rate) * odds)


def _margins(rows: Predictions, cells: Array, deviations: Array) -> Array:
    """Every threshold's variance from one pass, with the rows of a unit moving together."""
    from scipy.sparse import csr_array

    units = np.arange(len(rows)) if rows.units is None else rows.units
    shape = units.max() + 1, deviations.shape[1]
    by_unit = csr_array((rows.row_shares, (units, cells)), shape=shape)
    variances = ((deviations @ (by_unit.T @ by_unit).toarray()) * deviations).sum(axis=1)
    count = max(2.0, rows.effective_units)
    variances *= count / (count - 1) * (CROSS_VALIDATED if rows.several_folds else 1)
    return np.asarray(critical_value(count - 1) * np.sqrt(np.maximum(variances, 0)))


def decision_curve_json(rows: Predictions) -> dict[str, Any]:
    """Only where there is one."""
    if (curve := decision_curve(rows)) is None:
        return {}
    columns = THRESHOLDS, curve.net_benefit, curve.low, curve.high, curve.treat_all
    points = [
        {"threshold": at, "net_benefit": {"value": v, "low": low, "high": high}, "treat_all": every}
        for at, v, low, high, every in np.column_stack(columns).tolist()
    ]
    return {"decision_curve": points}


def decision_curve_frame(rows: Predictions) -> "pl.DataFrame":
    """A row for each threshold."""
    if (curve := decision_curve(rows)) is None:
        raise InputError("only probabilities of two classes have a decision curve.")
    return pl.DataFrame({"threshold": THRESHOLDS, **vars(curve)})
