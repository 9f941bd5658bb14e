"""Polynomial regression."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from outsample.data.features import Features
from outsample.errors import CannotFitError
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.lines.grids import decomposing, ladder
from outsample.learners.lines.least_squares import fit_least_squares
from outsample.learners.lines.model import LinearModel
from outsample.learners.ridge import ALPHA
from outsample.learners.settings import Axes, Parameter, Path
from outsample.views.powers import Powers, products_of
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard

MOST_PRODUCTS = 10_000
MOST_CELLS = 200_000_000


class Polynomial(Learner):
    """Ridge regression on the powers and products of the numbers, each standardised.

    degree: the most factors in a term.
    alpha: the penalty, as for ridge. One decomposition serves them all.
    """

    name = "polynomial"
    summary = "ridge regression on powers and products of the numbers"
    in_sql = True
    parameters: ClassVar = {
        "degree": Parameter("the most factors in a term", 2, 1, 20, whole=True),
        "alpha": ALPHA,
    }
    along = ("alpha",)
    time_share = 0.4
    form = "curve"
    explodes = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        alphas = ladder(shape.rows, shape.rows / 1e5, shape.by_effort(1, 1, 2))
        return [{"degree": _affordable_degrees(shape), "alpha": alphas}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LinearModel:
        powers = Powers(train.shared(standard), path["degree"])
        products = products_of(len(powers.standard.centre), powers.degree)
        if products > MOST_PRODUCTS or products * len(train) > MOST_CELLS:
            raise CannotFitError(f"degree {powers.degree} would add {products:,} columns")
        terms = Features.from_numbers(powers.apply(train.features))
        expanded = train.with_features(terms)
        model = fit_least_squares(expanded, path.values("alpha"))
        # Fold the terms' standardising into the coefficients, so that predicting need not do it.
        scaling = expanded.shared(standard)
        slopes = model.slopes / scaling.scale[:, None, None]
        intercepts = model.intercepts - np.tensordot(scaling.centre, slopes, 1)
        spread = np.nan_to_num(scaling.scale, posinf=0.0)
        return replace(model, view=powers, slopes=slopes, intercepts=intercepts, spread=spread)

    def cost(self, shape: Shape, path: Path) -> Cost:
        products = min(products_of(shape.columns, path["degree"]), MOST_PRODUCTS)
        return decomposing(replace(shape, width=shape.width + products), len(path))

    def by_default(self, shape: Shape) -> bool:
        curved = len(_affordable_degrees(shape)) > 1 and not shape.sparse
        return curved and not shape.classes and shape.effort != "quick"


def _affordable_degrees(shape: Shape) -> list[int]:
    """Enough to show overfitting where there are few columns."""
    most = min(shape.fewest_rows / 2, shape.by_effort(100, 300, 1000), MOST_CELLS / 5 / shape.rows)
    degrees = range(1, shape.by_effort(3, 6, 10) + 1)
    return [degree for degree in degrees if products_of(shape.columns, degree) <= most]
