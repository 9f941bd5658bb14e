"""A subject's id. Split at random, a model recognises the subject and learns nothing general."""

from dataclasses import replace

import numpy as np

from outsample.data.dataset import Dataset
from outsample.finding import Finding
from outsample.findings.check import Overrides, can_lose, noting, shared_target
from outsample.findings.identifiers import without_counters
from outsample.findings.layout import MANY_LEVELS, Suspect, suspects
from outsample.findings.stakes import Stakes, stakes_of

NOTABLE, HARMFUL = 0.02, 0.05  # in AUC or R²
SHARED = 0.1  # of the target's variance lies between levels
SMOOTH = 0.8  # of that is left when levels are merged in pairs; ids leave about half
LONG_ID = 1000
MOST_TRIED = 2  # for subjects, and again for other columns


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    if dataset.groups is not None or dataset.queries is not None or dataset.time is not None:
        return dataset
    found = suspects(dataset.table)
    kept = [each for each in found if overrides.keeps(each.name)]
    # Grouping by a kept subject's other name, or by its school, would overrule the user.
    found = [
        each
        for each in found
        if not any(each is other or each.name in other.traits for other in kept)
    ]
    for suspect in [each for each in found if each.may_be_a_subject][:MOST_TRIED]:
        tried = _stakes(dataset, suspect)
        if not _is_a_subject(suspect, tried, dataset):
            continue
        needed = _holds_a_class(suspect, dataset) or not can_lose(dataset.table, [suspect.name])
        if overrides.own_folds or needed:
            return noting(dataset, _hint(suspect, tried, serious=True))
        return _grouped(dataset, suspect, tried)
    for suspect in [each for each in found if _is_worth_trying(each, dataset)][:MOST_TRIED]:
        tried = _stakes(dataset, suspect)
        if tried and tried.matters(HARMFUL):
            serious = not suspect.context and (suspect.numeric or suspect.signs > 0)
            return noting(dataset, _hint(suspect, tried, serious))
    return dataset


def _stakes(dataset: Dataset, suspect: Suspect) -> Stakes | None:
    others = without_counters(dataset.table)
    sample = replace(dataset, table=others if suspect.name in others.names else dataset.table)
    return stakes_of(sample.take(suspect.rows), suspect.codes[suspect.rows], suspect.name)


def _is_a_subject(suspect: Suspect, tried: Stakes | None, dataset: Dataset) -> bool:
    """The fewer the signs, the more must be at stake."""
    if suspect.signs >= 3:
        return True
    if not (suspect.named or suspect.distinctive) and _is_smooth(suspect, dataset):
        return False
    likely = suspect.signs == 2 and (suspect.named or suspect.keyed)
    if tried and tried.matters(NOTABLE if likely else HARMFUL):
        return True
    shared = shared_target(suspect.codes, dataset)
    return suspect.named and shared >= (SHARED if suspect.signs == 2 else 0.7)


def _holds_a_class(suspect: Suspect, dataset: Dataset) -> bool:
    """With a level or two to a class, holding a level out would hold its class out."""
    few = suspect.levels < 3 * len(dataset.target.labels)
    return few and shared_target(suspect.codes, dataset) >= 0.5


def _is_worth_trying(suspect: Suspect, dataset: Dataset) -> bool:
    if suspect.context:  # "city_mpg" mentions a place, and is a measurement
        measured = not suspect.signs and _is_smooth(suspect, dataset)
        return not measured and (suspect.levels >= MANY_LEVELS or suspect.signs >= 2)
    if suspect.named:
        return True
    if not suspect.numeric:
        return suspect.levels >= MANY_LEVELS or suspect.signs >= 2
    if suspect.signs >= 2:
        values = dataset.table.values[dataset.table.position(suspect.name)]
        return suspect.coded or bool(np.nanmin(values) >= LONG_ID)
    return suspect.coded and suspect.levels >= MANY_LEVELS and _is_a_code(suspect, dataset)


def _is_a_code(suspect: Suspect, dataset: Dataset) -> bool:
    """Whether numbers with no other sign act as labels: each has its own level of the target."""
    sizes = np.bincount(suspect.codes)
    if np.quantile(sizes, 0.2) < sizes.mean() / 3:
        return False  # a measurement has thin tails
    by_chance = 4 * np.sqrt(2 * len(sizes)) / (len(dataset) - len(sizes))
    shared = shared_target(suspect.codes, dataset) >= max(SHARED / 2, by_chance)
    return bool(shared) and not _is_smooth(suspect, dataset)


def _is_smooth(suspect: Suspect, dataset: Dataset) -> bool:
    """Whether the target is as alike for neighbouring numbers as for one, as along a quantity."""
    single = shared_target(suspect.codes, dataset)
    paired = max(shared_target((suspect.codes + shift) // 2, dataset) for shift in (0, 1))
    little_lost = paired > SMOOTH * single and 1 - paired < 2 * (1 - single)
    return suspect.numeric and single >= SHARED / 2 and little_lost


def _hint(suspect: Suspect, tried: Stakes | None, serious: bool) -> Finding:
    name = f'"{suspect.name}"'
    figures = _figures(tried, "new values", "those already seen")
    message = (
        f"Rows with the same {name} fall on both sides of the splits, so the estimate is for "
        f"values of it already seen.{figures} If new rows will have new values, the estimate is "
        f"too kind: add --group {name}."
    )
    return Finding("possible_group", message, (suspect.name,), serious=serious)


def _grouped(dataset: Dataset, suspect: Suspect, tried: Stakes | None) -> Dataset:
    figures = _figures(tried, "new subjects", "those already seen")
    message = (
        f'"{suspect.name}" looks like the id of {suspect.levels:,} subjects, so it is the group '
        f"and not a feature: the estimate is for new subjects.{figures} "
        "--keep or --group overrules this."
    )
    roles = {**dataset.role_names, "group": suspect.name}
    grouped = replace(dataset.without([suspect.name]), groups=suspect.codes, role_names=roles)
    return noting(grouped, Finding("group", message, (suspect.name,)))


def _figures(tried: Stakes | None, new: str, seen: str) -> str:
    return f" {tried.sentence(new, seen)}" if tried and tried.matters(NOTABLE) else ""
