"""A subject's id. Split at random, a model recognises the subject and learns nothing general."""

from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Kind, Table
from outsample.finding import Finding
from outsample.study.findings.check import Wishes, can_lose, noting, shared_target, some_rows
from outsample.study.findings.identifiers import ID_WORDS, is_whole, without_counters, words_in
from outsample.study.findings.likeness import points
from outsample.views.neighbours import nearest

SUBJECT_WORDS = {
    *("subject", "subj", "patient", "participant", "person", "user", "customer", "client"),
    *("student", "animal", "speaker", "respondent", "household", "donor", "individual"),
}
NAMING_WORDS = {"no", "nr", "num", "number", "code", "name", "ref", "identifier", "study"}
ORDINARY_WORDS = {
    *("state", "country", "county", "city", "region", "zone", "zip", "postcode"),
    *("type", "category", "kind", "class", "brand", "product", "age", "year"),
}
FEWEST_LEVELS, MANY_LEVELS = 8, 20
SMALL_LEVEL = 30  # rows, on average
FEWEST_REPEATS = 15  # rows beyond the first of their level
MOST_SUSPECTS, SAMPLE = 30, 1200


@dataclass(frozen=True)
class Suspect:
    """A column whose levels each hold several rows."""

    name: str
    codes: Array
    named: bool  # it is called something like patient_id
    numeric: bool
    resemblance: float = 0.0  # how often, beyond chance, a row's nearest has its level

    @property
    def levels(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def many_and_small(self) -> bool:
        return self.levels >= max(MANY_LEVELS, len(self.codes) / SMALL_LEVEL)

    @property
    def may_be_a_subject(self) -> bool:
        """As far as can be told without labels."""
        ordinary = bool(words_in(self.name) & ORDINARY_WORDS)
        return not ordinary and (self.named or (self.many_and_small and self.resemblance >= 0.15))


def check(dataset: Dataset, wishes: Wishes) -> Dataset:
    if dataset.groups is not None or dataset.queries is not None or dataset.time is not None:
        return dataset
    hints = []
    for suspect in suspects(dataset.table):
        if wishes.keeps(suspect.name):
            continue
        shared = shared_target(suspect.codes, dataset)
        certain = _is_a_subject(suspect, shared, dataset)
        if certain and not wishes.own_folds and can_lose(dataset.table, [suspect.name]):
            return _grouped(dataset, suspect)
        if certain or _deserves_a_hint(suspect, shared):
            hints.append((suspect.name, certain))
    for name, certain in hints[:2]:
        message = (
            f'Rows with the same "{name}" are alike, and fall on both sides of the splits. If new '
            f'rows will have new values of it, the estimate is too kind: add --group "{name}".'
        )
        dataset = noting(dataset, Finding("possible_group", message, (name,), serious=certain))
    return dataset


def suspects(table: Table) -> list[Suspect]:
    """The columns that could be a subject's id, the likeliest first."""
    found = [suspect for at in range(len(table.columns)) if (suspect := _suspect(table, at))]
    found.sort(key=lambda suspect: (not suspect.named, suspect.numeric))
    found = found[:MOST_SUSPECTS]
    others = without_counters(table) if found else table
    measured = [replace(each, resemblance=_resemblance(each, found, others)) for each in found]
    return sorted(measured, key=lambda suspect: (not suspect.named, -suspect.resemblance))


def _is_a_subject(suspect: Suspect, shared: float, dataset: Dataset) -> bool:
    # With a level or two to a class, holding a level out would hold its class out.
    if not suspect.may_be_a_subject or suspect.levels < 3 * len(dataset.target.labels):
        return False
    if suspect.named:
        return shared >= 0.7 or (shared >= 0.2 and suspect.resemblance >= 0.15)
    return shared >= 0.7 or (shared >= 0.3 and suspect.resemblance >= 0.5)


def _deserves_a_hint(suspect: Suspect, shared: float) -> bool:
    if suspect.named and (shared >= 0.2 or suspect.resemblance >= 0.15):
        return True
    if words_in(suspect.name) & ORDINARY_WORDS:
        return False
    return suspect.resemblance >= 0.7 or (
        suspect.many_and_small and not suspect.numeric and shared >= 0.8
    )


def _grouped(dataset: Dataset, suspect: Suspect) -> Dataset:
    message = (
        f'"{suspect.name}" looks like the id of {suspect.levels:,} subjects, so it is the group '
        "and not a feature: the estimate is for new subjects. --keep or --group overrules this."
    )
    roles = {**dataset.role_names, "group": suspect.name}
    grouped = replace(dataset.without([suspect.name]), groups=suspect.codes, role_names=roles)
    return noting(grouped, Finding("group", message, (suspect.name,)))


def _suspect(table: Table, position: int) -> Suspect | None:
    column, values = table.columns[position], table.values[position]
    numeric = column.kind is Kind.NUMBER
    if not (is_whole(values) if numeric else column.kind in (Kind.CATEGORY, Kind.IDENTIFIER)):
        return None
    missing = table.missing(position)
    levels, codes, sizes = np.unique(values[~missing], return_inverse=True, return_counts=True)
    repeats = len(codes) - len(levels)
    if len(levels) < FEWEST_LEVELS or repeats < max(FEWEST_REPEATS, 0.2 * len(table)):
        return None
    if sizes.max() > len(table) / 4:
        return None
    named = _names_subjects(column.name)
    if numeric and not named and levels[0] < 1000 and np.ptp(levels) > 2 * len(levels):
        return None  # ids are handed out in sequence, or are long
    every = np.empty(len(table), np.int64)
    every[~missing], every[missing] = codes, len(levels) + np.arange(missing.sum())
    return Suspect(column.name, every, named, numeric)


def _names_subjects(name: str) -> bool:
    """`patient` and `patient_no` name a subject. `patient_weight` only says something of one."""
    words = words_in(name)
    if words & (ID_WORDS - {"index", "row"}):
        return True
    return bool(words & SUBJECT_WORDS) and words <= SUBJECT_WORDS | NAMING_WORDS


def _resemblance(suspect: Suspect, all_suspects: list[Suspect], table: Table) -> float:
    rows = _whole_levels(suspect.codes)
    codes = suspect.codes[rows]
    # The same levels under another name would make any column look like a subject.
    twins = {each.name for each in all_suspects if _same_levels(each.codes[rows], codes)}
    others = table.select(at for at, name in enumerate(table.names) if name not in twins)
    located = points(others.take(rows))
    sizes = np.bincount(codes)[codes]
    if not located.shape[1] or sizes.max() < 2:
        return 0.0
    gaps = np.abs(codes[nearest(located, None, 1)[1][:, 0]] - codes)[sizes > 1]
    same, chance = np.mean(gaps == 0), np.mean(sizes[sizes > 1] - 1) / (len(codes) - 1)
    # Rows resemble those with the next value of a measurement, but not those with the next id.
    if suspect.numeric and np.mean((gaps > 0) & (gaps <= 2)) > same / 4 + 4 * chance * (1 - same):
        return 0.0
    return float((same - chance) / (1 - chance)) if chance < 1 else 0.0


def _whole_levels(codes: Array) -> Array:
    """A sample in random order, with several rows of each level that it has at all."""
    rows = some_rows(len(codes), len(codes))
    if len(rows) <= SAMPLE:
        return rows
    levels = codes.max() + 1
    typical = min(len(codes) / levels, 10)
    # Neighbouring levels are kept together, so that a measurement still looks smooth.
    return rows[codes[rows] < max(FEWEST_LEVELS, SAMPLE / typical)][:SAMPLE]


def _same_levels(first: Array, second: Array) -> bool:
    pairs = len(np.unique(first * (second.max() + 1) + second))
    return pairs == len(np.unique(first)) == len(np.unique(second))
