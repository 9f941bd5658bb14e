"""A user's own function as a measure."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import random_blocks, rows_by_code
from outsample.errors import InputError
from outsample.measures.base import Measure, Needs, Reading
from outsample.measures.limits import Limits, Span, normal_limits
from outsample.measures.predictions import Predictions

_BLOCKS = 30  # the function is called once without each
_A_LOSS = re.compile(
    r"loss|error|cost|deviance|regret|penalty|brier|(^|_)(r?msl?e|mae|[sw]?mape|err)($|_)", re.I
)


@dataclass(frozen=True)
class Custom(Measure):
    """`function(truth, predicted)`, with an interval from a jackknife over blocks of units."""

    function: Callable[..., Any]
    weight_keyword: str | None
    labels: Array | None = field(default=None, compare=False)  # what each class code stands for

    def value(self, predictions: Predictions) -> float:
        if predictions.queries is None:
            return self._call(predictions)
        lists = (predictions.take(rows) for rows in rows_by_code(predictions.queries))
        figures = np.array([self._call(one) for one in lists])
        return math.nan if np.isnan(figures).all() else float(np.nanmean(figures))

    def read(self, predictions: Predictions) -> Reading:
        value = self.value(predictions)
        if math.isnan(value):
            return Reading.undefined(f"{self.name} gave no finite number")
        blocks = rows_by_code(random_blocks(len(predictions), predictions.units, _BLOCKS))
        everything = np.arange(len(predictions))
        rests = (predictions.take(np.delete(everything, rows)) for rows in blocks)
        without = np.array([self._value_if_any(rest) for rest in rests])
        if np.isnan(without).any():
            return Reading(value, None, f"{self.name} is undefined once a few rows are left out")
        influence = np.zeros(len(predictions))
        scale = math.sqrt(1 - 1 / len(blocks))
        influence[[rows[0] for rows in blocks]] = (without.mean() - without) * scale
        return Reading(value, influence, units=len(blocks))

    def bounds(self, predictions: Predictions) -> Limits:
        return -math.inf, math.inf

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        return normal_limits(span)

    def _value_if_any(self, predictions: Predictions) -> float:
        try:
            return self.value(predictions) if len(predictions) else math.nan
        except InputError:
            return math.nan

    def _call(self, rows: Predictions) -> float:
        keywords = {}
        if rows.weights is not None:
            if self.weight_keyword is None:
                raise InputError(
                    f"the rows have weights, but the measure {self.name} takes none.",
                    "Give the function a parameter named sample_weight.",
                )
            keywords[self.weight_keyword] = rows.weights.copy()
        try:
            value = float(self.function(*self._arguments(rows), **keywords))
        except ZeroDivisionError:
            return math.nan
        except Exception as error:
            raise InputError(
                f"the measure {self.name} failed: {type(error).__name__}: {error}",
                f"It is called with the truth and the predicted {self.needs}, as arrays, and must "
                "return one number. outsample.measures.custom(function, needs=...) changes that.",
            ) from error
        return value if math.isfinite(value) else math.nan

    def _arguments(self, rows: Predictions) -> tuple[Array, Array]:
        """Copies, which the function may change as it likes."""
        if not rows.classes:
            return rows.truth.astype(np.float64), rows.answers.astype(np.float64)
        labels = np.arange(rows.classes) if self.labels is None else self.labels
        if self.needs == "labels":
            return labels[rows.truth], labels[rows.answers]
        scores = rows.class_scores.astype(np.float64)
        if rows.classes == 2:
            # With 1 for the positive class, no function can mistake whose probability it has.
            return (rows.truth == rows.positive_class).astype(int), scores[:, rows.positive_class]
        return labels[rows.truth], scores[:, np.argsort(labels)]


def custom(
    function: Callable[..., Any],
    *,
    greater_is_better: bool | None = None,
    needs: Literal["labels", "probabilities"] | None = None,
    name: str | None = None,
) -> Custom:
    """Make `function(truth, predicted)` a measure, saying which way is better and what it takes.

    What is not said is read from the function: it is a loss if its name says loss, error or cost,
    and takes probabilities if its second parameter's name says score or prob.

    >>> worst = custom(lambda y, guess: abs(y - guess).max(), greater_is_better=False, name="worst")
    """
    named = getattr(function, "func", function)  # see through functools.partial
    name = name or str(getattr(named, "__name__", type(named).__name__)).replace(
        "<lambda>", "custom"
    )
    parameters = _parameters(function)
    if greater_is_better is None:
        greater_is_better = bool(getattr(function, "greater_is_better", not _A_LOSS.search(name)))
    asks_for_scores = re.search("score|prob|^p$", "".join(parameters[1:2]), re.I)
    given: Needs = needs or ("probabilities" if asks_for_scores else "labels")
    if given not in ("labels", "probabilities"):
        raise InputError(f"needs cannot be {needs!r}.", 'It takes "labels" or "probabilities".')
    weight = next((key for key in parameters[2:] if key in ("sample_weight", "weights")), None)
    return Custom(name, name, function, weight, greater_is_better=greater_is_better, needs=given)


def _parameters(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # a compiled function may not tell
        return []
