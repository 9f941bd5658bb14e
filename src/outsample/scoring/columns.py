"""Which class each column of scores belongs to."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.data.words import quoted
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.measures.predictions import both_classes

_OURS = "probability_"  # as `outsample predict` names them


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Rows × classes for each model. Columns may name classes that the truth lacks."""

    target: Target
    models: Mapping[str, Array]
    findings: tuple[Finding, ...] = ()


def class_scores(target: Target, columns: Mapping[str, Array]) -> ClassScores:
    """With two classes each column is a model. With more, a model has a column for each class."""
    if not columns:
        return ClassScores(target, {})
    if len(target.labels) == 2:
        return _one_column_each(target, columns)
    return _by_name(target, columns) or _in_order(target, columns)


def _one_column_each(target: Target, columns: Mapping[str, Array]) -> ClassScores:
    assert target.positive is not None
    negative = 1 - target.positive
    name = _OURS + target.labels[negative]
    models = {
        column: both_classes(scores, negative if column == name else target.positive)
        for column, scores in columns.items()
    }
    message = f'"{name}" is read as the probability of "{target.labels[negative]}", as it says.'
    return ClassScores(
        target, models, (Finding("score_class", message, (name,)),) * (name in columns)
    )


def _by_name(target: Target, columns: Mapping[str, Array]) -> ClassScores | None:
    """Columns such as p_setosa and p_virginica share a prefix, which names their model."""
    first = target.labels[0]
    prefixes = [name.removesuffix(first) for name in columns if name.endswith(first)]
    prefixes = [p for p in prefixes if all(p + label in columns for label in target.labels)]
    if not prefixes:
        return None
    labels = target.labels
    if len(prefixes) == 1:
        labels += tuple(label for label in _endings(prefixes[0], columns) if label not in labels)
    if {prefix + label for prefix in prefixes for label in labels} != set(columns):
        return None
    names = [re.sub(r"[\W_]+$", "", prefix) or "scores" for prefix in prefixes]
    names = names if len(set(names)) == len(names) else prefixes
    models = {
        name: np.column_stack([columns[prefix + label] for label in labels])
        for name, prefix in zip(names, prefixes, strict=True)
    }
    return ClassScores(replace(target, labels=labels), models)


def _endings(prefix: str, names: Mapping[str, Array]) -> Sequence[str]:
    return [name.removeprefix(prefix) for name in names if name.startswith(prefix)]


def _in_order(target: Target, columns: Mapping[str, Array]) -> ClassScores:
    labels, names = target.labels, tuple(columns)
    if len(names) != len(labels):
        raise InputError(
            f'"{target.name}" has {len(labels)} classes ({quoted(labels)}), so scores need a '
            f"column for each, not {len(names)}.",
            f'Name them alike, as in "p_{labels[0]}", and give --score "p_*". For a quantity use '
            "--task regress, and for a ranking --query COL.",
        )
    message = f"The columns {quoted(names)} are read as scores of {quoted(labels)}, in that order."
    scores = np.column_stack(list(columns.values()))
    return ClassScores(target, {"scores": scores}, (Finding("score_class", message, names),))
