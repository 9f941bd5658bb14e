"""Finding a task's measures."""

from dataclasses import replace

from outsample.arrays import Array
from outsample.data.target import TASK_WORDS
from outsample.errors import InputError, listing, suggestion
from outsample.measures.base import Measure
from outsample.measures.catalogue import ALIASES, MeasureLike
from outsample.measures.losses import COST
from outsample.measures.own import Custom, custom
from outsample.measures.predictions import Predictions
from outsample.measures.ranking import RankMeasure
from outsample.tasks import TASKS, task_of

# Every measure, and the first task that has it.
MEASURES = {measure: name for name in reversed(TASKS) for measure in TASKS[name].measures}


def find_measure(wanted: MeasureLike, task: str, labels: Array | None = None) -> Measure:
    """The measure with this name, or a function as one. A function gets classes as `labels`."""
    if isinstance(wanted, str):
        return _named(wanted, task)
    if getattr(wanted, "__module__", None) == "outsample.measures.functions":
        return _named(getattr(wanted, "__name__", "").removesuffix("_at"), task)
    if callable(wanted):
        wanted = custom(wanted)
    if isinstance(wanted, Custom):
        taken = any(wanted.name == measure.name for measure in MEASURES)
        name = f"custom_{wanted.name}" if taken else wanted.name
        offered = any(wanted.needs == measure.needs for measure in TASKS[task].measures)
        needs = wanted.needs if offered else "numbers"
        return replace(wanted, name=name, title=name, needs=needs, labels=labels)
    if not isinstance(wanted, Measure):
        raise InputError(f"{wanted!r} is not a measure.", "Give a name or a function.")
    return wanted


def check_suits(measure: Measure, classes: int) -> None:
    """Refuse a measure of two classes where there are more."""
    if measure.binary and classes != 2:
        raise InputError(
            f"{measure.name} is a measure for two classes, and there are {classes}.",
            "Name another measure, or make a column that says whether a row is of one class.",
        )


def measures_for(predictions: Predictions) -> list[Measure]:
    """Every measure that these predictions allow. Cost is among them only where there are costs."""
    suited = (each for each in task_of(predictions).measures if not each.unsuited(predictions))
    possible = (each for each in suited if each.applies_to(predictions))
    return [each for each in possible if each is not COST or predictions.costs is not None]


def implied_task(wanted: MeasureLike | None) -> str | None:
    """The task that asking for this measure implies, if it implies one."""
    tasks = {task for measure, task in MEASURES.items() if measure.name == wanted}
    return tasks.pop() if len(tasks) == 1 else None


def _named(name: str, task: str) -> Measure:
    known = {measure.name: measure for measure in TASKS[task].measures}
    if name in known:
        return known[name]
    stem, _, depth = name.partition("@")
    if isinstance(measure := known.get(stem), RankMeasure):
        return measure.at(depth)
    choices = f"The measures for {TASK_WORDS[task]} are: {listing(known, most=30)}"
    meant = ALIASES.get(stem, stem)
    others = [each for each in MEASURES if each.name == meant and each is not known.get(meant)]
    if others and (depth or meant not in known):
        theirs = TASK_WORDS[MEASURES[others[0]]]
        raise InputError(
            f'"{name}" is a measure for {theirs}, and this is {TASK_WORDS[task]}.',
            f"Change the task with --task. {choices}",
        )
    aliases = {alias: ours for alias, ours in ALIASES.items() if ours in known}
    raise InputError(f'there is no measure "{name}".', suggestion(stem, known, aliases) + choices)
