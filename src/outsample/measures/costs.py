"""What each kind of mistake costs."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.errors import InputError


def cost_matrix(target: Target, costs: Mapping[tuple[Any, Any], float]) -> Array:
    """True × predicted, from `{(true, predicted): amount}`. Other mistakes cost 1."""
    if target.task != "classify":
        raise InputError(f'Costs need classes, but the task for "{target.name}" is {target.task}.')
    example = 'As in costs={("bad", "good"): 5}, for calling a bad row good.'
    if not isinstance(costs, Mapping):
        raise InputError("Costs are a dict from (true, predicted) to an amount.", example)
    matrix = 1 - np.eye(len(target.labels))
    for pair, amount in costs.items():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"{pair!r} is not a pair of a true and a predicted label.", example)
        if not isinstance(amount, Real) or not math.isfinite(amount):
            raise InputError(
                f'The cost of predicting "{pair[1]}" for "{pair[0]}" is {amount!r}.',
                "Give a finite number.",
            )
        matrix[target.code(pair[0]), target.code(pair[1])] = amount
    return matrix


def costs_in_words(labels: tuple[str, ...], matrix: Array) -> str:
    """The costs spelled out, since the two labels are easy to reverse."""
    mistakes = ~np.eye(len(labels), dtype=bool)
    given = (matrix != mistakes) | (mistakes & (len(labels) == 2))
    sentences = [
        f'Predicting "{labels[predicted]}" when the truth is "{labels[true]}" costs '
        f"{matrix[true, predicted]:g}."
        for true, predicted in np.argwhere(given)
    ]
    return " ".join(sentences + ["Any other mistake costs 1."] * bool((mistakes & ~given).any()))
