"""The options that set the threshold, checked against each other and against the target."""

from outsample.data.target import TASK_WORDS, Target
from outsample.errors import InputError
from outsample.measures.labels import LIFT
from outsample.study.options import Options
from outsample.tasks.goals import OPTIONS, Goal
from outsample.tasks.objective import Objective


def goal_of(options: Options, target: Target, has_costs: bool) -> Goal | None:
    """What --recall, --precision or --top asks for."""
    shares = {measure: getattr(options, option) for measure, option in OPTIONS.items()}
    goals = [Goal(measure, float(share)) for measure, share in shares.items() if share is not None]
    if not goals:
        return None
    rivals = [*map(str, goals), *["--threshold"] * (options.threshold is not None)]
    rivals += ["--cost"] * has_costs
    if len(rivals) > 1:
        raise InputError(
            f"{rivals[0]} and {rivals[1]} each set the threshold, and there is only one.",
            "Give one of them. The result says what recall, precision and share flagged it gives.",
        )
    if (classes := len(target.labels)) != 2:
        what = f"has {classes}" if classes else f"is for {TASK_WORDS[target.task]}"
        raise InputError(
            f'{goals[0]} is for a target with two classes, and "{target.name}" {what}.',
            "Leave it out, or make a yes-or-no column of what you want to find.",
        )
    return goals[0]


def check_choosable(objective: Objective) -> None:
    """Refuse a measure that cannot say which model is better."""
    measure, goal = objective.measure, objective.goal
    if measure.descriptive:
        raise InputError(
            f"no model can be chosen on {measure.name}, as neither more nor less of it is better.",
            "Leave out --measure. Every study of two classes reports it.",
        )
    if goal and goal.measure == measure.name:
        other = "precision" if goal.measure == "recall" else "recall"
        raise InputError(
            f"{goal} gives every model the same {measure.name}, so none can be chosen on it.",
            f"Leave out --measure, or give --measure {other}.",
        )
    unset = not goal and objective.threshold is None and objective.truth.costs is None
    if measure is LIFT and unset:
        raise InputError(
            "lift is highest for a model that flags almost no one.",
            "Say how many rows to flag, as in --top 0.1.",
        )
