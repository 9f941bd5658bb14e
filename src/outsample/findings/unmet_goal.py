"""A recall, precision or share flagged that the saved model cannot give."""

from outsample.finding import Finding
from outsample.inference.estimates import Estimate
from outsample.numerals import typed
from outsample.tasks.decision import Decision
from outsample.tasks.goals import Goal

_WHY = {
    "recall": "A higher one takes more positive rows to set the threshold by.",
    "precision": "A higher one takes columns that tell the classes apart better.",
    "flagged": "Many rows get the same probability; a learner such as logistic has fewer ties.",
}


def nearest_to(goal: Goal, decision: Decision, estimate: Estimate) -> float | None:
    """What can be had in the goal's place, or None if the goal can.

    The best of many thresholds is lucky, so the nested estimate is believed before it.
    """
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or not goal.excluded_by(value, value):
        return decision.nearest
    if decision.nearest is not None:
        return value if goal.measure == "precision" else decision.nearest
    return value if low is not None and high is not None and goal.excluded_by(low, high) else None


def unmet_goal(goal: Goal | None, nearest: float | None) -> tuple[Finding, ...]:
    if goal is None or nearest is None:
        return ()
    places = 2 if round(nearest, 2) not in (round(goal.share, 2), 1) else 4
    message = (
        f"{goal} cannot be met on new rows. The nearest that can is about "
        f"{typed(round(nearest, places))}, and the saved threshold gives that. {_WHY[goal.measure]}"
    )
    return (Finding("goal_not_met", message, serious=True),)


def flags_every_row(goal: Goal) -> Finding:
    """The splits' models may each have had a step that the saved one lacks."""
    message = (
        f"To meet {goal}, the saved model flags every row, whatever the estimate says. Ask for "
        "less, or use a learner that gives more different probabilities."
    )
    return Finding("flags_every_row", message, serious=True)
