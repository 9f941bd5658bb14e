"""Arrays as users hand them over, checked and turned into `Predictions`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells, RawTable, counted_from_one, spell
from outsample.data.indexes import check_indexes
from outsample.data.memory import cells_of
from outsample.data.options import ReadOptions
from outsample.data.orders import declared_order, steps_of
from outsample.data.roles import read_role
from outsample.data.table import Kind
from outsample.data.target import Target, read_outcomes, read_target, with_positive
from outsample.errors import InputError, listing
from outsample.measures.predictions import Predictions, both_classes

_AS_GIVEN = ReadOptions(missing=[""])  # in memory, "NA" is a label like any other


def given_labels(
    y: Any, predicted: Any, weights: Any, positive: object = None
) -> tuple[Predictions, Target]:
    """Two columns of labels, or a confusion matrix alone."""
    check_indexes(y=y, predicted=predicted, weights=weights)
    if predicted is None:
        y, predicted, weights = _cells_of_matrix(y)
    target, truth = _classes(y)
    guessed = read_outcomes(target, _labels("predicted", predicted), _AS_GIVEN)
    _check_length("predicted", guessed.y, len(truth))
    _check_filled("predicted", guessed.y < 0)
    target = at_least_two(guessed.target, positive)
    rows = Predictions(truth, guessed.y, weights=_weights(weights, len(truth)))
    return _with_classes(rows, target, positive), target


def given_scores(
    y: Any, scores: Any, weights: Any, positive: object, labels: Sequence[Any] | None
) -> Predictions:
    """Scores of the positive class, or a column for each of `labels`, sorted unless given."""
    check_indexes(y=y, scores=scores, weights=weights)
    target, truth = _classes(y)
    if labels is not None:
        known = replace(target, labels=tuple(map(spell, labels)))
        truth = np.array([known.code(label) for label in target.labels])[truth]
        target = known
    elif np.ndim(scores) == 2 and (order := declared_order(y)):
        steps = steps_of("y", target.labels, order)
        if steps != sorted(steps):
            raise InputError(
                "y is an ordered category, so the columns of scores may be in its order or sorted.",
                "Say which, with labels=model.classes_.",
            )
    target, values = at_least_two(target, positive), _numbers("scores", scores, wide=True)
    _check_length("scores", values, len(truth))
    columns = 2 if values.ndim == 1 else values.shape[1]
    if columns != len(target.labels):
        raise InputError(
            f"the scores are for {columns} classes, but the labels are {listing(target.labels)}.",
            "Give a column for each class, in that order. labels= can name other classes.",
        )
    if values.ndim == 1:
        values = both_classes(values, with_positive(target, positive, truth).positive or 0)
    weights, probabilities = _weights(weights, len(truth)), are_probabilities(values)
    rows = Predictions(truth, None, values, probabilities=probabilities, weights=weights)
    return _with_classes(rows, target, positive)


def given_numbers(y: Any, predicted: Any, weights: Any) -> Predictions:
    check_indexes(y=y, predicted=predicted, weights=weights)
    truth, guessed = _numbers("y", y), _numbers("predicted", predicted)
    _check_length("predicted", guessed, len(truth))
    _check_filled("y or predicted", np.isinf(truth) | np.isinf(guessed))
    return Predictions(truth, guessed, weights=_weights(weights, len(truth)))


def given_ranking(relevance: Any, scores: Any, queries: Any, weights: Any) -> Predictions:
    rows = given_numbers(relevance, scores, weights)
    if queries is None:
        return replace(rows, queries=np.zeros(len(rows), int))
    check_indexes(y=relevance, scores=scores, weights=weights, queries=queries)
    return replace(rows, queries=_role("query", queries, len(rows)))


def at_least_two(target: Target, positive: object = None) -> Target:
    """Rows that are all of one class are still a sample from two."""
    if len(target.labels) > 1:
        return target
    [only] = target.labels
    other = f"not {only}" if positive is None or spell(positive) == only else spell(positive)
    return replace(target, labels=(only, other), python_type="str")


def are_probabilities(scores: Array) -> bool:
    """Each row sums to 1, allowing for having been rounded to two places."""
    in_range = scores.min() >= 0 and scores.max() <= 1
    return bool(
        in_range and np.abs(scores.sum(axis=1) - 1).max() <= 0.0051 * min(scores.shape[1], 10)
    )


def _with_classes(rows: Predictions, target: Target, positive: object) -> Predictions:
    rows = replace(rows, classes=len(target.labels))
    if rows.classes > 2:
        return rows if positive is None else rows.against_rest(target.code(positive))
    return replace(rows, positive=with_positive(target, positive, rows.truth).positive)


def _classes(y: Any) -> tuple[Target, Array]:
    cells = _labels("y", y)
    outcomes = read_target(_alone(cells), cells, "classify", None, _AS_GIVEN)
    _check_filled("y", outcomes.y < 0)
    return outcomes.target, outcomes.y


def _labels(name: str, values: Any) -> Cells:
    return replace(cells_of(name, values), declared=Kind.CATEGORY)


def _alone(cells: Cells) -> RawTable:
    return RawTable(cells.name, (cells,), counted_from_one(len(cells)))


def _numbers(name: str, values: Any, wide: bool = False) -> Array:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must be numbers: {error}", "Give an array or a list of numbers."
        ) from error
    if numbers.ndim == 2 and numbers.shape[1] == 1:
        numbers = numbers[:, 0]
    if not 1 <= numbers.ndim <= 1 + wide:
        raise InputError(f"{name} has the shape {numbers.shape}.", "Give one value for each row.")
    _check_filled(name, np.isnan(numbers))
    return numbers


def _weights(weights: Any, rows: int) -> Array | None:
    return None if weights is None else _role("weight", weights, rows)


def _role(role: str, values: Any, rows: int) -> Array:
    cells = cells_of(role, values)
    _check_length(role, cells.values, rows)
    return read_role(role, cells, _alone(cells), _AS_GIVEN)[0]


def _cells_of_matrix(matrix: Any) -> tuple[Array, Array, Array]:
    counts = _numbers("the confusion matrix", matrix, wide=True)
    if counts.shape != (len(counts), len(counts)):
        raise InputError(
            "there are no predicted labels, and y is not square.",
            "Give the true and predicted labels, or one square confusion matrix.",
        )
    truth, predicted = np.indices(counts.shape)
    return truth.ravel(), predicted.ravel(), counts.ravel()


def _check_length(name: str, values: Array, rows: int) -> None:
    if len(values) != rows:
        raise InputError(
            f"{name} has {len(values):,} values, but the truth has {rows:,}.",
            "Give one value for each row.",
        )


def _check_filled(name: str, missing: Array) -> None:
    if not missing.size:
        raise InputError(f"{name} is empty.", "Give at least one row.")
    if missing.any():
        where = np.argwhere(missing)[0][0]
        raise InputError(f"{name} has no usable value at position {where}.", "Leave such rows out.")
