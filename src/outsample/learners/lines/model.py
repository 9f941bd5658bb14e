"""The one fitted value of every learner whose scores are a weighted sum of columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.storage.values import storable
from outsample.views.moments import design
from outsample.views.powers import Powers
from outsample.views.rows import Rows, TrainingSet, class_shares
from outsample.views.sparse import SparseDesign
from outsample.views.standard import Standard

# What the weighted sum stands for.
Scale: TypeAlias = Literal["target", "log target", "log odds", "probability", "score"]

LARGEST_LOG = 80.0  # its exponential still fits a float32
MOST_TERMS = 500  # in a table of coefficients


@storable("coefficient_table")
@dataclass(frozen=True)
class CoefficientTable:
    """A linear model, for reading. Of a great many terms it holds the strongest, in their order."""

    scale: Scale
    outputs: tuple[str, ...]  # the label that each output speaks for; empty for regression
    terms: tuple[str, ...]
    intercepts: Annotated[Array, "float count"]  # one for each output
    # Terms × outputs, per unit of the column as it is in the table.
    estimates: Annotated[Array, "float terms count"]
    # The same per standard deviation, which makes terms comparable.
    per_deviation: Annotated[Array, "float terms count"]
    terms_in_all: int
    terms_in_use: int  # those with a coefficient that is not zero

    def strongest(self, count: int) -> Array:
        """The positions of the terms that move the scores most, the strongest first."""
        return _strongest(self.per_deviation, count)


@storable("linear_model")
@dataclass(frozen=True)
class LinearModel:
    """There is an output for each class in `seen`, but two classes share one: the second's."""

    view: Standard | SparseDesign | Powers
    slopes: Annotated[Array, "finite view.width settings outputs"]
    intercepts: Annotated[Array, "known settings outputs"]
    scale: Scale
    # For each class, whether the training rows had it; empty for regression.
    seen: Annotated[Array, "bool _"]
    spread: Annotated[Array, "float view.width"]  # each column's standard deviation

    def predict(self, test: Rows) -> Array:
        width, settings, outputs = self.slopes.shape
        # With the rows last, each setting's scores lie together for those who read them next.
        sums = self.slopes.reshape(width, settings * outputs).T @ test.encoded(self.view).T
        sums += self.intercepts.reshape(-1, 1)
        scores: Array = sums.reshape(settings, outputs, len(test)).transpose(0, 2, 1)
        if self.scale == "log target":
            return np.asarray(np.exp(np.minimum(scores, LARGEST_LOG)))
        return self._class_scores(scores) if len(self.seen) else scores

    def pick(self, index: int) -> "LinearModel":
        return replace(self, slopes=self.slopes[:, [index]], intercepts=self.intercepts[[index]])

    def coefficients(
        self, names: Names, labels: Sequence[str] = (), positive: int = 1, most: int = MOST_TERMS
    ) -> CoefficientTable:
        """Those of the first setting. With two classes they speak for the class `positive`."""
        slopes, intercepts = self.slopes[:, 0], self.intercepts[0]
        classes = np.flatnonzero(self.seen)
        if len(classes) == 2 and classes[0] == positive:
            slopes, intercepts = -slopes, (self.scale == "probability") - intercepts
            classes = classes[:1]
        elif len(classes) == 2:
            classes = classes[1:]
        origins, units = origins_and_units(self.standard(), len(slopes))
        estimates, per_deviation = slopes / units[:, None], slopes * self.spread[:, None]
        shown = np.sort(_strongest(per_deviation, most))
        terms = self.view.column_names(names)
        return CoefficientTable(
            self.scale,
            tuple(labels[code] for code in classes.tolist()),
            tuple(terms[term] for term in shown),
            intercepts - origins @ estimates,
            estimates[shown],
            per_deviation[shown],
            terms_in_all=len(terms),
            terms_in_use=int(slopes.any(axis=1).sum()),
        )

    def standard(self) -> Standard:
        """The view of the first columns."""
        if isinstance(self.view, Powers):
            return self.view.standard
        return self.view.dense if isinstance(self.view, SparseDesign) else self.view

    def _class_scores(self, sums: Array) -> Array:
        count = self.seen.sum()
        if count == 2:
            first = 1 - sums if self.scale == "probability" else np.zeros_like(sums)
            sums = np.concatenate([first, sums], axis=-1)
        if self.scale == "probability":
            sums = count * sums  # the tangent of the logarithm at equal shares
        if self.seen.all():
            return sums
        scores = np.full((*sums.shape[:2], len(self.seen)), -np.inf)
        scores[..., self.seen] = sums
        return scores


def linear_model(
    train: TrainingSet, slopes: Array, at_mean: Array | float, scale: Scale
) -> LinearModel:
    """The model with these slopes, whose sums are `at_mean` for the average training row."""
    columns = train.shared(design)
    intercepts = at_mean - np.tensordot(columns.mean, slopes, 1)
    seen = train.shared(class_shares) > 0 if train.classes else np.empty(0, bool)
    slopes = np.ascontiguousarray(slopes)
    return LinearModel(columns.view, slopes, intercepts, scale, seen, columns.spread)


def output_classes(train: TrainingSet) -> Array:
    """The class that each output stands for."""
    seen = np.flatnonzero(train.shared(class_shares))
    return seen[1:] if len(seen) == 2 else seen


def origins_and_units(view: Standard, width: int) -> tuple[Array, Array]:
    """What was subtracted from each column, and what it was then divided by."""
    others = (0, width - len(view.centre))
    return np.pad(view.centre, others), np.pad(view.scale, others, constant_values=1.0)


def _strongest(per_deviation: Array, count: int) -> Array:
    return np.argsort(-np.abs(per_deviation).max(axis=1), kind="stable")[:count]
