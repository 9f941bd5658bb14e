"""What the probabilities of two classes are worth, in words: calibration and net benefit."""

from outsample.inference.assessment import Assessment
from outsample.inference.decision_curve import DecisionCurve, decision_curve
from outsample.measures.predictions import Predictions
from outsample.numerals import percent, with_interval
from outsample.report.text import joined, sentence

_TITLES = {
    "calibration_slope": "calibration slope",
    "calibration_intercept": "intercept",
    "observed_expected": "observed/expected",
}
# The ideal, and what the probabilities are if the figure is below that or above.
_FAULTS = {
    "calibration_slope": (1, "too extreme", "too moderate"),
    "calibration_intercept": (0, "too high", "too low"),
}


def risks(assessment: Assessment, rows: Predictions, figures: bool = True) -> str:
    """Without `figures`, for a summary that has them in a table."""
    if (curve := decision_curve(rows)) is None:
        return ""
    sentences = [_figures(assessment) * figures, miscalibration(assessment)]
    auc = assessment.estimates.get("auc")
    if auc and (auc.low or 0) > 0.5:  # even guessing is ahead somewhere, by luck
        sentences.append(net_benefit(curve))
    return " ".join(filter(None, sentences))


def net_benefit(curve: DecisionCurve) -> str:
    if (useful := curve.useful()) is None:
        return "At no threshold does its net benefit beat treating all or none."
    span = " to ".join(dict.fromkeys(percent(end) for end in useful))
    return f"Its net benefit beats treating all or none at thresholds of {span}."


def _figures(assessment: Assessment) -> str:
    known = [
        f"{title} {with_interval(estimate)}"
        for name, title in _TITLES.items()
        if (estimate := assessment.estimates.get(name)) and estimate.value is not None
    ]
    return sentence(", ".join(known)) if known else ""


def miscalibration(assessment: Assessment) -> str:
    faults = []
    for name, (ideal, below, above) in _FAULTS.items():
        estimate = assessment.estimates.get(name)
        if estimate and estimate.low is not None and estimate.high is not None:
            faults += [below] * (estimate.high < ideal) + [above] * (estimate.low > ideal)
    return f"The probabilities are {joined(faults)}." if faults else ""
