"""How a fitted model that a person can read gives its size, its text and its drawing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.numerals import count, figure, typed
from outsample.storage.values import storable
from outsample.tasks.calibration import TAIL, VOTE_FLOOR, Calibration
from outsample.tasks.decision import Decision

MOST_CLASSES_LISTED = 12  # beside an answer


@storable("printout")
@dataclass(frozen=True)
class Printout:
    """A model in words and figures, enough to predict by hand. Users' text is not escaped."""

    title: str  # such as "The equation"
    lines: tuple[str, ...]
    size: int
    unit: str  # what `size` counts, in the singular
    features: tuple[str, ...] = ()  # those that it reads
    notes: tuple[str, ...] = ()  # sentences that say how to apply the lines
    small_print: tuple[str, ...] = ()  # what is needed only for gaps and wild cells
    drawing: Any = None  # a storable value, of a class that report/plots/model.py lists

    def __str__(self) -> str:
        parts = (self.lines, self.notes, self.small_print)
        escaped = ([line.replace("\n", "\\n") for line in part] for part in parts)
        return "\n\n".join("\n".join(part) for part in escaped if part)


@runtime_checkable
class Printable(Protocol):
    """A fitted path whose settings can each be written out."""

    def sizes(self) -> Array:
        """Each setting's count of terms, conditions, curves or lines. Every fit may be asked."""

    def printout(self, legend: "Legend") -> Printout:
        """The first setting, with its calibration. The caller adds the decision and the fences."""


@dataclass(frozen=True)
class Legend:
    """What a fit does not know about itself: its names, and what becomes of its scores."""

    names: Names
    target: str
    labels: tuple[str, ...]  # empty for a number
    positive: int  # of two classes, the one that is spoken of
    calibration: Calibration
    decision: Decision
    bounds: tuple[float, float] | None = None  # on a predicted number

    def outputs(self, scores: Array) -> Array:
        """Rows × outputs of raw scores as the model's probabilities or numbers."""
        return self.calibration.apply(scores if self.bounds is None else scores.clip(*self.bounds))

    def answers(self, scores: Array) -> list[str]:
        """What the model says for each row of raw scores, such as "yes (P(yes) = 0.812)"."""
        outputs = self.outputs(scores)
        if not self.labels:
            return [number(value) for value in outputs[:, 0]]
        decided = zip(self.decision.apply(outputs), outputs, strict=True)
        return [f"{self.labels[code]} ({self.probabilities(row)})" for code, row in decided]

    def probabilities(self, outputs: Sequence[float] | Array) -> str:
        """One row's. Of many classes, those that round to 0 are left out."""
        codes = [self.positive] if len(self.labels) == 2 else range(len(self.labels))
        if len(codes) > MOST_CLASSES_LISTED:
            codes = [code for code in codes if outputs[code] >= 0.0005]
        return ", ".join(f"P({self.labels[code]}) = {figure(outputs[code], 3)}" for code in codes)

    def as_sums(self, constants: Array, terms: Array) -> tuple[list[str], Array, Array]:
        """Fold the calibration into raw scores that are sums: `constants` plus some of `terms`.

        Both have the outputs last. It gives what each sum stands for, and both arrays on that
        scale. Two classes have one sum, and a class that training lacked has none.
        """
        slope, bias = self.calibration.slope, self.calibration.bias
        if bias is not None:
            constants, terms = slope * constants + bias, slope * terms
        if not self.labels:
            return [f'"{self.target}"' if bias is None else "score"], constants, terms
        seen = np.isfinite(constants)
        if len(self.labels) == 2 and seen.all():
            sign = np.array([[1.0], [-1.0]]) * (-1) ** self.positive
            return [f'log odds of "{self.labels[self.positive]}"'], constants @ sign, terms @ sign
        titles = [f'score of "{self.labels[code]}"' for code in np.flatnonzero(seen)]
        return titles, constants[seen], terms[..., seen]

    def about_sums(self, sums: int) -> Iterator[str]:
        """How that many sums from `as_sums` become the model's outputs."""
        if self.labels and sums == 1:
            yield f"P({self.labels[self.positive]}) = 1 / (1 + exp(-log odds))."
        elif self.labels:
            yield "A class's probability is exp(its score) over the sum of exp(score) for all."
        elif self.bounds and self.calibration.bias is None:
            yield "Predictions are clipped to the range {} to {}.".format(*map(number, self.bounds))

    def about_calibration(self) -> Iterator[str]:
        """How raw class scores become probabilities, for a model that cannot fold that in."""
        fitted = self.calibration
        assert fitted.bias is not None
        if fitted.votes:
            yield f"A class's score is log(its share + {typed(VOTE_FLOOR)})."
        elif math.isfinite(near := fitted.straight):
            limit, tail = number(near), number(TAIL)
            yield (
                f"A score that is d > {limit} behind the highest counts as "
                f"{limit} + {tail} × log(1 + (d - {limit}) / {tail}) behind."
            )
        shifts = (f"{number(b)} for {k}" for k, b in zip(self.labels, fitted.bias, strict=True))
        yield f"Multiply each score by {number(fitted.slope)}, and add {', '.join(shifts)}."
        yield from self.about_sums(len(self.labels))
        if math.isfinite(fitted.straight):
            spread = number(fitted.floor / len(self.labels))
            yield f"Multiply each probability by {number(1 - fitted.floor)}, and add {spread}."

    def about_decision(self) -> Iterator[str]:
        """How the probabilities become a class."""
        costs, threshold = self.decision.costs, self.decision.threshold
        if not self.labels:
            return
        if threshold is None and costs is not None:
            yield "Predict the class with the least expected cost:"
            for label, column in zip(self.labels, costs.T, strict=True):
                pairs = zip(column, self.labels, strict=True)
                terms = " + ".join(f"{number(cost)} × P({true})" for cost, true in pairs if cost)
                yield f'cost of "{label}" = {terms or 0}'
        elif len(self.labels) == 2:
            side = 1 if self.decision.positive is None else self.decision.positive
            yes, no = self.labels[side], self.labels[1 - side]
            limit = number(0.5 if threshold is None else threshold)
            yield f'Predict "{yes}" if P({yes}) > {limit}, and otherwise "{no}".'
        else:
            yield "Predict the likeliest class."


def rows_text(weight: float) -> str:
    """Such as "1 row" or "12.5 rows"."""
    written = count(weight)
    return f"{written} row{'' if written == '1' else 's'}"


def about_rows(weights: Sequence[float] | Array) -> tuple[str, ...]:
    """Why counts of rows are not whole, if they are not."""
    return () if np.allclose(weights, np.round(weights), 0, 0.05) else ("Rows are weighted.",)


def number(value: float) -> str:
    """With figures enough that a sum of such numbers still gives the prediction."""
    return typed(value, 7)
