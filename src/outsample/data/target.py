"""The column to predict: its task, its classes and its values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast

import numpy as np

from outsample.arrays import Array
from outsample.data import limits, tags
from outsample.data.cells import Cells, RawTable, spell
from outsample.data.codes import counts_by_code
from outsample.data.kinds import Typed, type_alone
from outsample.data.levels import Levels, Lookup, read_levels, recode
from outsample.data.names import match_column
from outsample.data.numbers import has_fractions, looks_numeric, read_numbers
from outsample.data.options import ReadOptions
from outsample.data.orders import FEWEST_CLASSES, order_of, steps_of
from outsample.data.table import Column, Kind
from outsample.data.words import (
    MISSING_LABELS,
    UNKNOWN,
    UNLABELLED,
    YES,
    counted,
    means_missing,
    quoted,
)
from outsample.errors import InputError, suggestion
from outsample.finding import Finding, Tally
from outsample.storage.values import storable

TaskName: TypeAlias = Literal["classify", "regress", "rank", "ordinal"]

_SAYS_POSITIVE = YES | {"1", "1.0", "+1", "positive", "pos", "present", "up"}
_BOUND = re.compile(r"\s*(?:[<>]=?|[≤≥])\s*(?=[-+.,\d]+\s*$)")
WHOLE_NUMBERS = "different whole numbers"  # ends the reason for a task that was told by their count
_STYLE = ("decimal", "unit", "notation", "currency")
TASK_WORDS = {
    "classify": "classification",
    "regress": "regression",
    "rank": "ranking",
    "ordinal": "ordered classes",
}


@storable("target")
@dataclass(frozen=True)
class Target:
    """What is predicted. For classes, a code is a position in `labels`."""

    name: str
    task: TaskName
    labels: tuple[str, ...] = ()  # as spelled in the table
    positive: int | None = None  # set when there are two classes
    reason: str = ""  # why this task, such as "it has 28 different numbers"
    python_type: str = "str"  # the NumPy name of the labels' own type
    decimal: str = "."
    unit: str = ""
    notation: str = ""  # these four as in `Column`; for classes, "tags" or nothing
    currency: str = ""
    horizon: float | None = None  # the positive class is then an event by this follow-up time

    @property
    def classes(self) -> Array:
        """The labels in their own Python type."""
        if self.python_type == "bool":
            return np.array([label.lower() == "true" for label in self.labels])
        if self.python_type == "int":  # too long for any NumPy integer
            return np.array([int(label) for label in self.labels], object)
        if self.python_type == "str":
            return np.array(self.labels, object)
        return np.array(self.labels).astype(self.python_type)

    def lookup(self) -> Callable[[str], int]:
        """A function from a cell to its label's position, or -1."""
        if self.notation != "tags":
            return Lookup(self.labels).find
        find = Lookup([tags.in_order(label) for label in self.labels]).find
        return lambda cell: find(tags.in_order(cell))

    def code(self, label: object) -> int:
        """The position of a label, given as text or in its own type."""
        code = self.lookup()(spell(label))
        if code < 0:
            hint = (
                f"{suggestion(str(label), self.labels)}Its classes are {quoted(self.labels, 12)}."
            )
            raise InputError(f'"{self.name}" has no class "{label}".', hint)
        return code


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A target and its value in each row: int64 codes with -1 for missing, or float64 with NaN."""

    target: Target
    y: Array
    findings: tuple[Finding, ...] = ()

    @property
    def known(self) -> Array:
        return np.asarray(self.y >= 0 if self.y.dtype.kind == "i" else ~np.isnan(self.y))


def read_target(
    raw: RawTable, cells: Cells, task: str | None, positive: object, options: ReadOptions
) -> Outcomes:
    """Read a target for the first time, inferring what was not given."""
    if task is not None and task not in TASK_WORDS:
        aliases = {word: name for name, word in TASK_WORDS.items()}
        hint = f"{suggestion(task, TASK_WORDS, aliases)}Choose classify, ordinal, regress or rank."
        raise InputError(f'"{task}" is not a task.', hint)
    implied = cells.is_ordinal and task is None and positive is None
    if task == "ordinal" or options.order is not None or implied:
        return _read_ordered(cells, task, positive, options)
    reason, typed = "as asked", None
    amounts, notes = (cells, ()) if task == "classify" else _at_their_bounds(cells, task is None)
    if task is None:
        task, reason, typed = _infer_task(raw, amounts, positive, options)
    if task == "classify":
        return _read_classes(cells, reason, positive, options)
    typed = typed or _as_numbers(raw, amounts, task, options)
    style = {name: getattr(typed.column, name) for name in _STYLE}
    target = Target(cells.name, cast(TaskName, task), (), None, reason, "float64", **style)
    target = with_positive(target, positive, typed.values)
    return Outcomes(target, typed.values, (*typed.findings, *notes))


def _at_their_bounds(cells: Cells, may_be_classes: bool) -> tuple[Cells, tuple[Finding, ...]]:
    """<0.5 as 0.5. Leaving such rows out would take away one whole end of the target."""
    if not cells.is_text or not cells.has_any("<>≤≥"):
        return cells, ()
    spellings, codes = cells.spellings()
    if may_be_classes and sum(map(looks_numeric, spellings)) <= 10:
        return cells, ()
    counts = counts_by_code(codes, len(spellings)).tolist()
    bounded = {c.strip(): n for c, n in zip(spellings, counts, strict=True) if _BOUND.match(c)}
    if not bounded:
        return cells, ()
    wording = (
        f'"{cells.name}" has only a limit in {{count}}: {{examples}}. The limit is taken as the '
        "value, so predictions and their errors understate how far beyond it the truth lies."
    )
    finding = Tally.of_cells(wording, bounded).finding("censored_target", (cells.name,), True)
    limits_only = np.array([*(_BOUND.sub("", cell) for cell in spellings), None], object)
    return replace(cells, values=limits_only[codes]), (finding,)


def read_outcomes(target: Target, cells: Cells, options: ReadOptions) -> Outcomes:
    """Read another column as this target. Labels that are new extend the class list."""
    if not target.labels:
        cells, notes = _at_their_bounds(cells, may_be_classes=False)
        style = Column(cells.name, Kind.NUMBER, **{name: getattr(target, name) for name in _STYLE})
        [numbers] = read_numbers([cells], [style], options, trained=True)
        return Outcomes(target, numbers.values, (*numbers.findings(), *notes))
    find = target.lookup()
    found = read_levels(replace(cells, declared=Kind.CATEGORY), options)  # join no spellings
    codes = {level: find(level) for level in found.levels}
    new = [level for level, code in codes.items() if code < 0 and not _is_gap(level)]
    codes |= {level: code for code, level in enumerate(new, len(target.labels))}
    y = np.array([*codes.values(), -1], np.int64)[found.codes]
    if not new:
        return Outcomes(target, y, found.findings)
    _check_class_count(cells.name, len(target.labels) + len(new))
    rows = counted(int((y >= len(target.labels)).sum()), "row")
    message = f'"{cells.name}" has labels that are not among the known classes, in {rows}: '
    finding = Finding("unseen_class", f"{message}{quoted(new)}.", (cells.name,))
    extended = replace(target, labels=(*target.labels, *new), python_type="str")
    return Outcomes(extended, y, (*found.findings, finding))


def _as_numbers(raw: RawTable, cells: Cells, task: str, options: ReadOptions) -> Typed:
    try:
        return type_alone(cells, Kind.NUMBER, raw, options)
    except InputError as error:
        problem = f'--task {task} needs numbers, but "{cells.name}" has none.'
        hint = "For labels, use --task classify, and neither --exposure nor --query."
        raise InputError(problem, hint) from error


def _infer_task(
    raw: RawTable, cells: Cells, positive: object, options: ReadOptions
) -> tuple[str, str, Typed | None]:
    fits = [kind for name, kind in options.kinds.items() if match_column(name, [cells.name]) == 0]
    if fits:
        return "regress" if fits[0] == "number" else "classify", f"its kind is {fits[0]}", None
    if positive is not None:
        return "classify", "a positive class was named", None
    typed = type_alone(cells, None, raw, options)
    if typed.column.kind is Kind.DATE:
        hint = "Predict a number of days instead, or use --task classify."
        raise InputError(f'the target "{cells.name}" holds dates.', hint)
    if typed.values.dtype.kind != "f":
        if not _are_amounts_and_a_placeholder(typed):
            return "classify", "it holds labels", None
        typed = type_alone(cells, Kind.NUMBER, raw, options)
    values, counts = np.unique(typed.values[~np.isnan(typed.values)], return_counts=True)
    if len(values) <= 2:
        return "classify", f"it has {counted(len(values), 'value')}", None
    if has_fractions(values):
        return "regress", f"it has {len(values):,} different numbers", typed
    if _are_classes(values, counts):
        return "classify", f"it has only {len(values)} {WHOLE_NUMBERS}", None
    return "regress", f"it has {len(values):,} {WHOLE_NUMBERS}", typed


def _are_amounts_and_a_placeholder(typed: Typed) -> bool:
    """Many numbers, in however few rows, beside a word or two such as "unknown" in the rest."""
    levels = typed.column.levels
    if len(levels) <= 10 or typed.values.dtype.kind != "i":
        return False
    words = np.array([not looks_numeric(level) for level in levels])
    if not 1 <= words.sum() <= 3:
        return False
    counts = counts_by_code(typed.values, len(levels))
    gaps = all(_is_gap(levels[place]) for place in np.flatnonzero(words))
    return bool(gaps or counts[~words].mean() < 2)


def _are_classes(values: Array, counts: Array) -> bool:
    """Class numbers are few and all in use. Counts and ages thin out towards their extremes."""
    if counts.mean() < 2:
        return False
    consecutive = values[-1] - values[0] < 1.5 * len(values)
    if len(values) <= 5 or (len(values) <= 7 and consecutive):
        return True
    if len(values) <= 10 and consecutive:
        return bool(counts[-2:].mean() >= 0.05 * counts.max())
    numbered = consecutive and values[0] in (0, 1) and len(values) <= 50
    return bool(numbered and counts.min() >= max(5, 0.4 * counts.max()))


def _read_classes(cells: Cells, reason: str, positive: object, options: ReadOptions) -> Outcomes:
    found = _without_missing_words(cells.name, read_levels(cells, options), options)
    listing = len(found.levels) > 3 and tags.are_lists(found.levels)
    found = _as_sets_of_tags(cells.name, found) if listing else found
    _check_class_count(cells.name, len(found.levels))
    python_type = cells.python_type or _type_of_spellings(found.levels)
    if cells.python_type != "str" and all(map(_is_number, found.levels)):
        found = found.keeping(sorted(found.levels, key=float))
    target = Target(cells.name, "classify", found.levels, None, reason, python_type)
    target = replace(target, notation="tags") if listing else target
    y = found.codes.astype(np.int64)
    return Outcomes(with_positive(target, positive, y), y, found.findings)


def _read_ordered(
    cells: Cells, task: str | None, positive: object, options: ReadOptions
) -> Outcomes:
    if task not in (None, "ordinal"):
        raise InputError(f"--order does not go with --task {task}.", "Leave out one of them.")
    read = _read_classes(cells, "as asked" if task else "its classes have an order", None, options)
    found, order = read.target.labels, order_of(cells, options)
    steps = steps_of(cells.name, found, order)
    # A class of the order that no row has is kept, since it is a step between its neighbours.
    labels = tuple(
        (dict(enumerate(order or found)) | dict(zip(steps, found, strict=True))).values()
    )
    if len(labels) < FEWEST_CLASSES:
        problem = f'an order takes {FEWEST_CLASSES} classes or more, but "{cells.name}" has fewer.'
        raise InputError(problem, "Use --task classify.")
    typed = read.target.python_type == "str" or all(map(_is_number, labels))
    python_type = read.target.python_type if typed else "str"
    target = replace(
        read.target, task="ordinal", labels=labels, positive=None, python_type=python_type
    )
    y = np.array([*steps, -1], np.int64)[read.y]
    return Outcomes(with_positive(target, positive, y), y, read.findings)


def _as_sets_of_tags(name: str, found: Levels) -> Levels:
    """rust;dent and dent;rust as one class, under the commoner spelling."""
    usual: dict[str, str] = {}
    counts = counts_by_code(found.codes, len(found.levels))
    for level in (found.levels[code] for code in np.argsort(-counts, kind="stable")):
        usual.setdefault(tags.in_order(level), level)
    levels = tuple(sorted(usual.values()))
    codes = recode([usual[tags.in_order(level)] for level in found.levels], found.codes, levels)
    labels = sorted({tag for level in levels for tag in tags.tags_in(level)})
    message = (
        f'"{name}" holds lists of labels ({quoted(labels)}). Each combination, in whatever order, '
        "is one class. To predict the labels one by one, give each a column and a study."
    )
    return Levels(levels, codes, (*found.findings, Finding("label_lists", message, (name,))))


def with_positive(target: Target, positive: object, y: Array) -> Target:
    """Of two classes: the one named, else the larger number, the one that says so, or the rarer."""
    if positive is not None:
        if len(target.labels) > 2 or y.dtype.kind == "f":
            has = f"{len(target.labels)}" if target.labels else f"the task {target.task}"
            problem = f'--positive needs two classes, but "{target.name}" has {has}.'
            hint = "Leave it out, or make a yes-or-no column of what you want to find."
            raise InputError(problem, hint)
        return replace(target, positive=target.code(positive))
    if len(target.labels) != 2:
        return target
    if all(map(_is_number, target.labels)):
        return replace(target, positive=int(float(target.labels[1]) > float(target.labels[0])))
    says = [label.casefold() in _SAYS_POSITIVE for label in target.labels]
    rarer = int(np.sum(y == 1) <= np.sum(y == 0))
    return replace(target, positive=says.index(True) if sum(says) == 1 else rarer)


def says_which_is_positive(target: Target) -> bool:
    """Whether the two labels themselves settle it, and not how common each is."""
    says = sum(label.casefold() in _SAYS_POSITIVE for label in target.labels)
    return all(map(_is_number, target.labels)) or says == 1


def _without_missing_words(name: str, found: Levels, options: ReadOptions) -> Levels:
    """NA is missing, unless it sits among codes like EU, or the user listed the missing words."""
    others = [c for c in found.levels if c not in MISSING_LABELS and c.casefold() not in UNLABELLED]
    numbered = [level for level in others if not means_missing(level) and not _is_gap(level)]
    if len(numbered) > 1 and all(map(_is_number, numbered)):
        others = [level for level in others if not _is_gap(level)]
    words = [level for level in found.levels if level not in others]
    if options.missing:
        return found
    if not words:
        return _noting_doubtful_class(name, found)
    coded = all(len(c) <= 4 and c.isupper() and c.casefold() not in _SAYS_POSITIVE for c in others)
    if words == ["NA"] and coded and any(len(level) == 2 for level in others):
        return _read_as_a_class(name, "NA", found)
    message = (
        f'In "{name}", {quoted(words)} is read as missing. If it is a class, use --missing "", '
        "which makes only empty cells missing."
    )
    finding = Finding("missing_word", message, (name,))
    return replace(found.keeping(others), findings=(*found.findings, finding))


def _noting_doubtful_class(name: str, found: Levels) -> Levels:
    """A class such as "unknown", or the -1 with which scikit-learn marks an unlabelled row."""
    if len(found.levels) < 3:
        return found
    doubtful = [level for level in found.levels if level.casefold() in UNKNOWN]
    if all(map(_is_number, found.levels)):
        numbers = np.array(found.levels, float)
        counts = counts_by_code(found.codes, len(numbers))
        lowest = int(numbers.argmin())
        most = 2 * counts[lowest] > counts.sum()
        if numbers[lowest] == -1 and 0 in numbers and (most or numbers.max() > 1):
            doubtful = [found.levels[lowest]]
    return _read_as_a_class(name, doubtful[0], found) if doubtful else found


def _read_as_a_class(name: str, label: str, found: Levels) -> Levels:
    word = f'"{label}"' if " " in label else label
    message = f'In "{name}", {word} is read as a class. If it means missing, use --missing {word}.'
    return replace(found, findings=(*found.findings, Finding("missing_word", message, (name,))))


def _is_gap(label: str) -> bool:
    word = label.casefold()
    return word in UNLABELLED or word in UNKNOWN or (means_missing(label) and word != "none")


def _is_number(label: str) -> bool:
    return label.lstrip("+-").replace(".", "", 1).isdecimal() and label[1:2] not in ("+", "-")


def _type_of_spellings(labels: Sequence[str]) -> str:
    """Labels from a file are integers if that loses nothing of their spelling."""
    whole = (len(c) < 16 and c.removeprefix("-").isdecimal() and str(int(c)) == c for c in labels)
    return "int64" if all(whole) else "str"


def _check_class_count(name: str, classes: int) -> None:
    hint = "Is it the right column? For a quantity, use --task regress."
    limits.refuse_above(limits.CLASSES, classes, "classes", f'"{name}"', hint)
