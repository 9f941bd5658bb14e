"""The one fitted value of every learner whose scores are a weighted sum of columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.learners.outputs import by_class, seen_classes
from outsample.learners.printing import Legend, Printout, number
from outsample.storage.values import storable
from outsample.views.moments import design
from outsample.views.powers import Powers
from outsample.views.rows import Rows, TrainingSet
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
        view = self.view
        matrix = view.of(test) if isinstance(view, SparseDesign) else test.encoded(view)
        # With the rows last, each setting's scores lie together for those who read them next.
        sums = self.slopes.reshape(width, settings * outputs).T @ matrix.T
        sums += self.intercepts.reshape(-1, 1)
        scores: Array = sums.reshape(settings, outputs, len(test)).transpose(0, 2, 1)
        if self.scale == "log target":
            return np.asarray(np.exp(np.minimum(scores, LARGEST_LOG)))
        return self._class_scores(scores) if len(self.seen) else scores

    @property
    def adds_up(self) -> bool:
        return self.scale == "target" and isinstance(self.view, Standard)

    def pick(self, index: int) -> "LinearModel":
        return replace(self, slopes=self.slopes[:, [index]], intercepts=self.intercepts[[index]])

    def sizes(self) -> Array:
        """Products and weighted words are not in the table's units, so no size suits them."""
        used = np.count_nonzero(self.slopes.any(axis=2), axis=0)
        return np.where(isinstance(self.view, Standard), used, np.inf)

    def with_embeddings_summed(self, features: Features | None = None) -> "LinearModel":
        """The first setting, with one term for each embedding and output: its weighted sum.

        Those terms have a spread only if the training `features` are given.
        """
        view = self.view
        if not isinstance(view, SparseDesign) or not view.sparse.embeddings:
            return self
        ends = view.width - np.cumsum([e.width for e in view.sparse.embeddings[::-1]])[::-1]
        others, *blocks = np.split(self.slopes[:, 0], ends)
        pairs = zip(view.sparse.embeddings, blocks, strict=True)
        summed = tuple(replace(e, onto=block) for e, block in pairs)
        ones = np.eye(others.shape[1])
        spreads = [e.apply(features).std(axis=0) if features else np.zeros(e.width) for e in summed]
        return replace(
            self,
            view=replace(view, sparse=replace(view.sparse, embeddings=summed)),
            slopes=np.vstack([others, *(ones * block.any(axis=0) for block in blocks)])[:, None],
            intercepts=self.intercepts[:1],
            spread=np.concatenate([self.spread[: len(others)], *spreads]),
        )

    def printout(self, legend: Legend) -> Printout:
        return self.with_embeddings_summed()._printout(legend)

    def _printout(self, legend: Legend) -> Printout:
        slopes, view = self.slopes[:, 0], self.standard()
        origins, units = origins_and_units(view, len(slopes))
        used = np.flatnonzero(slopes.any(axis=1))
        constants, per_unit = self.intercepts[0] - origins @ (slopes / units[:, None]), slopes[used]
        per_unit = per_unit / units[used, None]
        if len(self.seen):
            constants, per_unit = self._by_class(constants, per_unit)
        if self.scale == "log target":
            titles, notes = [f'log of "{legend.target}"'], self._about_logs(legend)
        else:
            titles, constants, per_unit = legend.as_sums(constants, per_unit)
            notes = [*legend.about_sums(len(titles))]
        terms, lines = self.view.column_names(legend.names), []
        for title, constant, column in zip(titles, constants, per_unit.T, strict=True):
            lines.append(f"{title} = {number(constant)}")
            lines += [
                f"  {'-' if slope < 0 else '+'} {number(abs(slope))} × [{terms[at]}]"
                for at, slope in zip(used, column, strict=True)
                if slope
            ]
        numbers = used[used < len(view.centre)]
        small_print = [
            f"A missing [{terms[at]}] counts as {number(origins[at])}." for at in numbers
        ]
        flags = (terms[at] for at in used[len(numbers) :])
        if example := next((t for t in flags if " = " in t or t.endswith(" is missing")), None):
            notes.insert(0, f"An indicator such as [{example}] is 1 if true and 0 if not.")
        if any(legend.names.is_days(terms[at]) for at in numbers):
            notes.append("A date's days count from 1 January 1970.")
        if isinstance(self.view, SparseDesign):
            notes.append("Words and sparse columns are weighted, as study.terms(rows) gives them.")
        notes += map(about_embedding, legend.names.embedded)
        if isinstance(self.view, Powers) and self.view.degree > 1:
            scales = zip(terms, view.centre, view.scale, strict=False)
            notes += [f"z({x}) = ({x} - {number(c)}) / {number(s)}." for x, c, s in scales]
        return Printout(
            "The equation",
            tuple(lines),
            len(used),
            "term",
            tuple(terms[at] for at in numbers),
            tuple(notes),
            tuple(small_print),
        )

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

    def _by_class(self, constants: Array, slopes: Array) -> tuple[Array, Array]:
        """The same line with an output for every class, as `predict` gives its scores."""
        seen = np.flatnonzero(self.seen)
        spread = by_class(slopes, seen, len(self.seen), absent=0.0)
        if self.scale == "probability":
            if len(seen) == 2:
                spread[:, seen[0]] = -slopes[:, 0]
            spread *= len(seen)
        return self._class_scores(constants[None, None])[0, 0], spread

    @staticmethod
    def _about_logs(legend: Legend) -> list[str]:
        slope, bias = legend.calibration.slope, legend.calibration.bias
        if bias is None:
            return [*legend.about_sums(1)]
        return [f'score = {number(bias[0])} + {number(slope)} × "{legend.target}".']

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


def about_embedding(column: str) -> str:
    return f'[{column} score] is a weighted sum of the numbers that the encoder gives "{column}".'


def linear_model(
    train: TrainingSet, slopes: Array, at_mean: Array | float, scale: Scale
) -> LinearModel:
    """The model with these slopes, whose sums are `at_mean` for the average training row."""
    columns = train.shared(design)
    intercepts = at_mean - np.tensordot(columns.mean, slopes, 1)
    slopes = np.ascontiguousarray(slopes)
    return LinearModel(columns.view, slopes, intercepts, scale, seen_classes(train), columns.spread)


def origins_and_units(view: Standard, width: int) -> tuple[Array, Array]:
    """What was subtracted from each column, and what it was then divided by."""
    others = (0, width - len(view.centre))
    return np.pad(view.centre, others), np.pad(view.scale, others, constant_values=1.0)


def _strongest(per_deviation: Array, count: int) -> Array:
    return np.argsort(-np.abs(per_deviation).max(axis=1), kind="stable")[:count]
