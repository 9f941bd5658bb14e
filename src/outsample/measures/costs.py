"""What each kind of mistake costs."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.errors import InputError
from outsample.numerals import number


def cost_matrix(target: Target, costs: Any) -> Array | None:
    """True × predicted, from a matrix or `{(true, predicted): amount}`. Other mistakes cost 1."""
    if costs is None or (isinstance(costs, Sized) and not len(costs)):
        return None
    classes = len(target.labels)
    if not classes:
        raise InputError(
            f'costs are for classes, and "{target.name}" is a number.',
            "Use --task classify, or leave out --cost.",
        )
    try:
        matrix = (
            _from_pairs(target, costs) if isinstance(costs, Mapping) else np.array(costs, float)
        )
    except InputError:
        raise
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (classes, classes) or not np.isfinite(matrix).all():
        raise InputError(
            f"the costs are not {classes} × {classes} finite numbers.",
            "Give {(true, predicted): amount}, or a matrix with the true classes in rows.",
        )
    return matrix


def _from_pairs(target: Target, costs: Mapping[tuple[Any, Any], float]) -> Array:
    matrix = 1 - np.eye(len(target.labels))
    for (true, predicted), amount in costs.items():
        matrix[target.code(true), target.code(predicted)] = amount
    return matrix


def costs_in_words(labels: tuple[str, ...], matrix: Array) -> str:
    """The costs spelled out, since the two labels are easy to reverse."""
    mistakes = ~np.eye(len(labels), dtype=bool)
    given = (matrix != mistakes) | (mistakes & (len(labels) == 2))
    sentences = [
        f'Predicting "{labels[predicted]}" when the truth is "{labels[true]}" costs '
        f"{number(matrix[true, predicted])}."
        for true, predicted in np.argwhere(given)
    ]
    return " ".join(sentences + ["Any other mistake costs 1."] * bool((mistakes & ~given).any()))
