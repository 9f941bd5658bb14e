"""An operating point in the user's terms, and the threshold that gives it on new rows."""

import math
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import rows_by_code
from outsample.measures.predictions import Predictions
from outsample.measures.steps import Steps
from outsample.numerals import typed
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.tasks.decision import Decision

OPTIONS = {"recall": "recall", "precision": "precision", "flagged": "top"}  # by measure
FEWEST_FLAGGED = 10  # rows, for their precision to mean something
PRIOR_ROWS = 20  # what the flagged rows' mean probability counts for, beside their labels


@storable("goal")
@dataclass(frozen=True)
class Goal:
    """The `measure`, which is recall, precision or flagged, is to be `share` on average."""

    measure: str
    share: float

    def __str__(self) -> str:
        return f"--{OPTIONS[self.measure]} {typed(self.share)}"

    def check(self) -> None:
        require(self.measure in OPTIONS, "the goal is of no known measure")

    def excluded_by(self, low: float, high: float) -> bool:
        """Whether figures in this range all miss it. More recall or precision is no miss."""
        return high < self.share or (self.measure == "flagged" and low > self.share)

    def decision(self, rows: Predictions, copies: int = 1) -> Decision:
        """From out-of-fold probabilities, which hold `copies` of each row."""
        code = rows.positive_class
        positive, scores = rows.truth == code, rows.class_scores[:, code]
        if not 0 < (rate := rows.mean(positive)) < 1 or _constant_in_each_fold(rows, scores):
            return self._all_or_none(code, rate)
        if self.measure == "precision":
            steps = Steps.of(positive, scores, rows.weights)
            threshold, nearest = self._at_precision(steps, rows.effective_size() / copies)
        else:
            among = positive if self.measure == "recall" else np.ones(len(rows), bool)
            weights = None if rows.weights is None else rows.weights[among]
            steps = Steps.of(positive[among], scores[among], weights)
            threshold, nearest = self._at_share(steps, rows.effective_size(among) / copies)
        return Decision(code, threshold, nearest=nearest)

    def _all_or_none(self, code: int, rate: float) -> Decision:
        if self.measure == "recall" or (self.measure == "precision" and rate >= self.share):
            return Decision(code, 0.0)
        return Decision(code, 1.0, nearest=rate if self.measure == "precision" else 0.0)

    def _at_share(self, steps: Steps, size: float) -> tuple[float, float | None]:
        """A conformal quantile: a new row is as likely to fall in any of the n + 1 gaps."""
        weights = steps.positives + steps.negatives
        above = np.r_[0, weights.cumsum()] * (size / weights.sum())  # rows, above each gap
        wanted = self.share * (size + 1)
        reached = np.clip(wanted, above, np.minimum(above + 1, size)) / (size + 1)
        noise = math.sqrt(self.share * (1 - self.share) / size)
        gap = max(1, int(np.abs(reached - self.share).argmin()))
        # Tied scores move in large steps. Then find too many positives, or flag too few rows.
        if self.measure == "recall":
            gap = min(gap + (reached[gap] < self.share - noise), len(weights))
        else:
            gap = max(gap - (reached[gap] > self.share + noise), 1)
        missed = self.excluded_by(reached[gap] - noise, reached[gap] + noise)
        threshold = _within_gap(steps, int(gap), float(np.clip(wanted - above[gap], 0.1, 0.9)))
        return threshold, float(reached[gap]) if missed else None

    def _at_precision(self, steps: Steps, size: float) -> tuple[float, float | None]:
        weights = steps.positives + steps.negatives
        flagged, row = weights.cumsum(), weights.sum() / size
        # The top few rows are often all positive by luck, so the probabilities have a say too.
        claimed = (weights * steps.scores).cumsum() / np.where(flagged > 0, flagged, 1)
        prior = PRIOR_ROWS * row
        precision = (steps.positives.cumsum() + prior * claimed) / (flagged + prior)
        enough = flagged >= min(FEWEST_FLAGGED * row, steps.positives.sum() / 2) * (1 - 1e-9)
        meets = precision >= self.share
        if not len(places := np.flatnonzero(meets & enough)):
            best = int(np.flatnonzero(enough & (precision == precision[enough].max()))[-1])
            return _within_gap(steps, best + 1), float(precision[best])
        # Precision wanders across the goal several times, and the last crossing is a lucky one.
        # Flagging as many rows as lie at thresholds that meet it lands amid the crossings.
        middle = np.abs(flagged - weights @ meets).argmin()
        return _within_gap(steps, int(np.clip(middle, places[0], places[-1])) + 1), None


def _within_gap(steps: Steps, gap: int, depth: float = 0.5) -> float:
    """A threshold that has `gap` steps above it, this far down towards the next."""
    upper = float(steps.scores[gap - 1])
    lower = float(steps.scores[gap]) if gap < len(steps.scores) else 0.0
    between = upper - depth * (upper - lower)
    return between if between < upper else lower  # against rounding


def _constant_in_each_fold(rows: Predictions, scores: Array) -> bool:
    """As the baseline's scores are. A threshold among them would only tell the folds apart."""
    if rows.folds is None:
        return not np.ptp(scores)
    if np.ptp(scores[rows.folds == rows.folds[0]]):
        return False
    return not any(np.ptp(scores[fold]) for fold in rows_by_code(rows.folds) if len(fold))
