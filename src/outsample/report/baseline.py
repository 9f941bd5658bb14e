"""How good a model is against doing nothing, in a sentence or two."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.inference.gains import class_shares, rare_class, top_tenth
from outsample.inference.paired import baseline_measure
from outsample.measures.losses import spoken
from outsample.measures.predictions import Predictions
from outsample.measures.thresholds import decide
from outsample.numerals import decimals_for, figure, interval, percent, percents, value_of
from outsample.report.text import named
from outsample.tasks import task_of
from outsample.tasks.measures import measures_for

_DOING_NOTHING = {
    "auc": "guessing",
    "balanced_accuracy": "guessing",
    "weighted_kappa": "guessing",
    "accuracy": "always saying the commonest class",
    "cost": "the cheapest single decision",
    "rmse": "always predicting the mean",
    "ndcg": "a random order",
}


@dataclass(frozen=True)
class Standing:
    """A model's figures on some rows, beside the baseline's."""

    target: Target
    assessment: Assessment
    rows: Predictions
    baseline: Mapping[str, Estimate] | None = None  # otherwise it is worked out from `rows`
    exposed: bool = False
    exposure: Array | None = None  # of `rows`

    @property
    def judged_on(self) -> str | None:
        """The measure that beating the baseline is judged on, or the nearest that is defined."""
        usual = spoken(baseline_measure(self.rows, self.exposed).name)
        of_labels = "accuracy" if rare_class(self.rows) is None else "balanced_accuracy"
        return next((name for name in (usual, of_labels, "accuracy") if name in self._known), None)

    @property
    def doubt(self) -> str:
        """A caution, unless the interval lies wholly on the better side of the baseline."""
        name = self.judged_on
        if name is None or (theirs := self.of_baseline(name)) is None:
            return ""
        ours = self._known[name]
        worst = ours.low if self.higher_is_better else ours.high
        if worst is None or (worst > theirs if self.higher_is_better else worst < theirs):
            return ""
        return "It does not clearly beat doing nothing."

    @property
    def higher_is_better(self) -> bool:
        return any(m.greater_is_better for m in measures_for(self.rows) if m.name == self.judged_on)

    def sentences(self, where: str, measure: str | None = None, goal: bool = False) -> list[str]:
        """That measure, and then the one that was asked for or the plainest figure there is."""
        if (judged := self.judged_on) is None:
            return ["No measure is defined on these rows."]
        first, usual = self.against(judged, where), spoken(task_of(self.rows).default_measure.name)
        if goal:
            return [first, self._flagging()]
        if measure in self._known and measure not in (judged, usual):
            return [first, self.against(measure)]
        if {"weighted_kappa", "steps_error"} <= {*self._known}:
            steps = value_of(self._known["steps_error"])
            return [
                first,
                f"It misses by {steps} steps on average.",
                self.against("weighted_kappa"),
            ]
        return [first, self._of_classes(judged) if self.rows.classes else self._of_amounts()]

    def against(self, name: str, where: str | None = None) -> str:
        """With `where`, which says on which rows, it has its interval."""
        ours = self._known[name]
        words = f"{self.assessment.titles[name]} {value_of(ours)}{' a row' * (name == 'cost')}"
        if where is not None:
            limits = interval(ours)
            words += f" (95% interval {limits})" * bool(limits) + f" {where}".rstrip()
        if (theirs := self.of_baseline(name)) is None:
            return f"{words}."
        rule = "a flat rate" if self.exposed else _DOING_NOTHING.get(name, "the baseline")
        return f"{words}, against {figure(theirs, decimals_for([ours]))} for {rule}."

    @property
    def _known(self) -> dict[str, Estimate]:
        return {name: e for name, e in self.assessment.estimates.items() if e.value is not None}

    def _share(self, name: str) -> str:
        return percent(self._known[name].value or 0)

    def of_baseline(self, name: str) -> float | None:
        if self.baseline is not None:
            return self.baseline[name].value if name in self.baseline else None
        idle = _ignoring_features(self.rows, self.exposure)
        values = (each.value(idle) for each in measures_for(idle) if each.name == name)
        return next((value for value in values if np.isfinite(value)), None)

    def _flagging(self) -> str:
        if not {"recall", "precision"} <= {*self._known} or self.target.positive is None:
            return ""
        positive = named(self.target.labels[self.target.positive])
        return (
            f"It finds {self._share('recall')} of the {positive} rows, and "
            f"{self._share('precision')} of its flags are right."
        )

    def _of_classes(self, judged: str) -> str:
        known, rare = self._known, rare_class(self.rows)
        if self.target.horizon is not None and "calibration_slope" in known:
            return f"Calibration slope {value_of(known['calibration_slope'])}, where 1 is ideal."
        top = top_tenth(self.rows)
        if judged in ("cost", "accuracy") or (rare is not None and top is None):
            return self._flagging()
        if rare is not None and top is not None:
            label = named(self.target.labels[rare])
            return f"Its top-ranked tenth holds {percent(top.value or 0)} of the {label} rows."
        if "accuracy" not in known:
            return ""
        shares = class_shares(self.rows)
        ours, theirs = percents(known["accuracy"].value or 0, shares.max())
        commonest = named(self.target.labels[shares.argmax()])
        return f"It is right for {ours} of rows; always saying {commonest} gets {theirs}."

    def _of_amounts(self) -> str:
        known = self._known
        if self.exposed or not {"mae", "r2"} <= {*known}:  # these then say more of the exposure
            return ""
        explained = self._share("r2") if (known["r2"].value or 0) > 0 else "none"
        return (
            f"It misses by {value_of(known['mae'])} on average (MAE), and explains {explained} "
            "of the variance (R²)."
        )


def _ignoring_features(rows: Predictions, exposure: Array | None) -> Predictions:
    """The best that one answer for every row can do."""
    if not rows.classes:
        sizes = np.ones(len(rows)) if exposure is None else exposure
        return replace(rows, predicted=sizes * rows.mean(rows.truth) / rows.mean(sizes))
    scores = np.tile(class_shares(rows), (len(rows), 1))
    decided = decide(scores, rows.positive, None, rows.costs)
    return replace(rows, scores=scores, probabilities=True, predicted=decided)
