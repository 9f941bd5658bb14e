"""Follow-up time beside an event flag. The time ends at the event, so each gives the other away."""

import math
import re

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import YES, quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, auc, noting
from outsample.findings.likeness import ranks
from outsample.findings.too_good import telling_rows
from outsample.findings.vocabulary import words_in

# Stems, since such names are often run together.
PLAINLY = re.compile(r"^(fu)?time$|^surv(?!ey)|^follow(?!er|ing)")
TIME = re.compile(
    rf"{PLAINLY.pattern}|time$|^time|^dur|(day|week|month|year|yr)s$|^(fu|t|week|month)$"
    r"|^(os|[depr]fs)$"  # overall survival, and that free of disease, events and so on
)
EVENT = re.compile(
    r"stat(us)?$|event|^cens|^delta$|death|dead|^died?$|^mort(ality)?$|^surviv|^alive|relaps|"
    r"^recur|^fail"
)
OTHER_SPANS = {"age", "per", "in", "at", "on", "with", "since"}
ONWARDS = {"to", "until", "followup", "follow", "survival", "observed"}
MOST_OUTCOMES = 4
FEWEST_ROWS = 20
FEWEST_VALUES = 15
FEW_CENSORED = 20  # too few to show that their times are longer
RELATED = 0.5
# The AUC with which shorter times pick out the event, by how many of the two names fit.
BOTH_NAMED, TIME_NAMED, EVENT_NAMED = 0.57, 0.72, 0.85


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if len(dataset) < FEWEST_ROWS or len(dataset.target.labels) > MOST_OUTCOMES:
        return dataset
    sample = dataset.take(telling_rows(dataset))
    places = [
        at
        for at, column in enumerate(sample.table.columns)
        if column.kind in (Kind.NUMBER, Kind.CATEGORY) and not overrides.keeps(column.name)
    ]
    if dataset.target.labels:
        places = _one_clock(sample, [at for at in places if _ends_at_the_event(sample, at)])
    else:
        places = [at for at in places if _flags_the_event(sample, at)]
    names = [sample.table.names[at] for at in places]
    if not names:
        return dataset
    if dataset.target.labels:
        what = "follow-up time, which ends at the event and so is known only afterwards"
    else:
        what = (
            "the flag of whether the event was seen or the time cut short (censored), which is "
            "known only afterwards; a censored time is only a lower bound"
        )
    event, time = (dataset.target.name, names[0])[:: 1 if dataset.target.labels else -1]
    advice = (
        f'predict the risk by a time T with --target "{event}" --follow-up "{time}" --horizon T'
    )
    if dataset.target.horizon is not None:  # another time, such as that of a related event
        advice = "check when it is known"
    verb = "looks" if len(names) == 1 else "look"
    message = (
        f"{quoted(names)} {verb} like {what}. If so, the estimate is too kind: "
        f"{advice}, or leave it out with --drop. If it is known beforehand, say so with --keep."
    )
    return noting(dataset, Finding("follow_up", message, tuple(names), serious=True))


def _one_clock(sample: Dataset, places: list[int]) -> list[int]:
    """The likeliest time, and those that rise with it, as the times of related events do."""
    if len(places) < 2:
        return places
    times = ranks(sample.table, places)
    telling = [max(auc(sample.y != code, each) for code in set(sample.y)) for each in times]
    plain = [_reads(sample.table.names[at], PLAINLY) for at in places]
    related = np.corrcoef(times)[np.argmax(np.add(telling, plain))] >= RELATED
    return [at for at, kept in zip(places, related, strict=True) if kept]


def _ends_at_the_event(sample: Dataset, position: int) -> bool:
    column, target = sample.table.columns[position], sample.target
    timed = _names_a_clock(column.name)
    eventful = _reads(target.name, EVENT)
    # A time is often named after its event, as "days_to_stroke" is.
    echoes = len(target.name) >= 3 and target.name.casefold() in column.name.casefold()
    if column.kind is not Kind.NUMBER or not (timed or eventful or echoes):
        return False
    known = ~sample.table.missing(position)
    times, y = sample.table.values[position][known], sample.y[known]
    if len(np.unique(times)) < FEWEST_VALUES or times.min() < 0 or np.mean(times == 0) > 0.1:
        return False
    happened = [code for code, label in enumerate(target.labels) if label.casefold() in {"1", *YES}]
    if eventful and _reads(column.name, PLAINLY) and len(y) - np.bincount(y).max() < FEW_CENSORED:
        return True
    if timed and (eventful or echoes):
        # Any class may be the event, unless the user has said which.
        events = range(len(target.labels)) if target.horizon is None else [target.positive]
        return any(_sooner(times, y == code, BOTH_NAMED) for code in events)
    if timed or echoes:
        return any(_sooner(times, y == code, TIME_NAMED) for code in happened)
    return any(
        _sooner(times, y == code, EVENT_NAMED)
        and np.median(times[y == code]) < np.median(times[y != code]) / 3
        for code in happened
    )


def _names_a_clock(name: str) -> bool:
    """`os_months` and `days_to_exit` time the study. `years_in_job` times something else."""
    words = words_in(name)
    if not _reads(name, TIME) or words & OTHER_SPANS:
        return False
    others = [word for word in words if not TIME.search(word) and not EVENT.search(word)]
    # A short word may be an event's initials.
    return bool(words & ONWARDS) or all(len(word) <= 3 for word in others)


def _sooner(times: Array, event: Array, least: float) -> bool:
    """Whether events have the shorter times, by this much and by two standard errors."""
    if not 0 < event.sum() < len(event):
        return False
    error = math.sqrt((1 / event.sum() + 1 / (~event).sum()) / 12)
    return auc(~event, times) >= max(least, 0.5 + 2 * error)


def _flags_the_event(sample: Dataset, position: int) -> bool:
    """For a target that is itself the time."""
    words = words_in(sample.table.names[position])
    if not words or not all(map(EVENT.search, words)) or not _names_a_clock(sample.target.name):
        return False
    outcomes = len(np.unique(sample.table.values[position]))
    return bool(outcomes <= MOST_OUTCOMES and sample.y.min() >= 0)


def _reads(name: str, stems: re.Pattern[str]) -> bool:
    return any(map(stems.search, words_in(name)))
