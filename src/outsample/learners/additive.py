"""A generalised additive model with a few pairs. Each fit with more pairs goes on from the last."""

import functools
import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.curves.fitting import Backfitting
from outsample.learners.curves.model import AdditiveModel, TermTable
from outsample.learners.curves.pairs import PairSearch
from outsample.learners.curves.terms import Term, curve, curves
from outsample.learners.outputs import output_classes, seen_classes
from outsample.learners.settings import Axes, Parameter, Path
from outsample.views.knots import axes
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard_target

PAIR_KNOTS, PAIR_LEVELS = 5, 10  # the most along one side of a pair
PAIRED_COLUMNS = 40  # the strongest, among which pairs are sought
MOST_CURVES = 100  # in a study that did not ask for it
STAGES = (0, 4, 10, 20, 40, 80)  # after so many pairs, the next are sought afresh


class Additive(Learner):
    """A piecewise-linear curve for each number, an effect for each level, and tables for a few
    pairs. Each term gets the smoothness that its marginal likelihood favours, or is left out.

    Settings: `n_pairs` (the path), `max_curves`, `n_knots`, `min_evidence`, `n_sweeps`.
    """

    name = "additive"
    summary = "a curve for each column and a table for a few pairs (a GAM)"
    in_sql = True
    parameters: ClassVar = {
        "n_pairs": Parameter("the most pairs of columns", 4, 0, 200, whole=True),
        "max_curves": Parameter("the most single columns", None, 1, whole=True, words=(None,)),
        "n_knots": Parameter("the most points on a curve", 10, 2, 64, whole=True),
        "min_evidence": Parameter(
            "the log Bayes factor that a term needs; none keeps them all",
            0.5,
            0,
            1e9,
            words=(None,),
            larger_is_simpler=True,
        ),
        "n_sweeps": Parameter("rounds of backfitting", 12, 2, 1000, whole=True),
    }
    along = ("n_pairs",)
    form = "sum"
    quick = False
    time_share = 0.5
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        if not self.wanted and shape.effort != "thorough":
            return [{"n_pairs": [0, 4], "n_sweeps": [6]}]
        pairs = shape.by_effort([0, 4], [0, 2, 4, 10, 20, 40], [0, 2, 4, 10, 20, 40, 80])
        pairs = [count for count in pairs if count < shape.columns * (shape.columns - 1)] or [0]
        few = [count for count in (6, 15) if 1.3 * count < shape.columns]
        return [
            {"max_curves": few, "n_pairs": [count for count in pairs if count <= 10]},
            {"min_evidence": [0.5, None], "n_pairs": pairs, "n_knots": [16]},
        ]

    def by_default(self, shape: Shape) -> bool:
        return super().by_default(shape) and shape.columns * shape.outputs <= MOST_CURVES

    def fit(self, train: TrainingSet, path: Path, seed: int) -> AdditiveModel:
        target, centre, scale = _target(train)
        least = -math.inf if path["min_evidence"] is None else float(path["min_evidence"])
        nothing, sweeps = Backfitting(train, target, least), path["n_sweeps"]
        terms = curves(train, path["n_knots"])
        alone = nothing.with_terms(terms, sweeps)
        if len(terms) > (most := path["max_curves"] or len(terms)):
            terms = [terms[at] for at in np.sort(_strongest(alone, most))]
            alone = nothing.with_terms(terms, sweeps)

        @functools.cache
        def search() -> PairSearch | None:
            sides = _sides(train, [terms[at] for at in _strongest(alone, PAIRED_COLUMNS)])
            return PairSearch(sides) if len(sides) > 1 else None

        wanted, by_pairs = path.values("n_pairs"), {0: alone}
        for count in sorted({*wanted, *(stage for stage in STAGES if stage < max(wanted))} - {0}):
            before = max(stage for stage in STAGES if stage < count)
            fit = by_pairs[before]
            if len(terms) > 1 and (pairs := search()) is not None:
                fit = fit.with_terms(pairs.best(fit, count - before), max(sweeps // 2, 2))
            by_pairs[count] = fit
        fits = [by_pairs[count] for count in wanted]
        return AdditiveModel(
            centre + scale * np.array([fit.constants for fit in fits]),
            tuple(tuple(TermTable(t.axes, scale * cells) for t, cells in f.tables()) for f in fits),
            seen_classes(train),
        )

    def cost(self, shape: Shape, path: Path) -> Cost:
        pairs = {count for count in (*STAGES, *path.values("n_pairs")) if count}
        pairs = {count for count in pairs if count <= max(path.values("n_pairs"))}
        refits = 2 if path["max_curves"] else 1
        swept = refits * shape.columns + sum(shape.columns + 3 * count for count in pairs) / 2
        each = (6e-9 if shape.classes else 4e-9) * shape.rows + 4e-6
        seconds = shape.columns * (2e-4 + 6e-8 * shape.rows)
        seconds += shape.outputs * path["n_sweeps"] * swept * each
        held = shape.rows * (50 * shape.columns + 80 * max(pairs, default=0) + 24 * shape.outputs)
        return Cost(1.4 * (1e-3 + seconds), held / 1e6)


def _target(train: TrainingSet) -> tuple[Array, float, float]:
    """Outputs × rows, and the centre and scale that undo it."""
    if not train.classes:
        target, centre, scale = standard_target(train)
        return target[None], centre, scale
    return np.asarray(train.target == output_classes(train)[:, None], float), 0.0, 1.0


def _strongest(fit: Backfitting, count: int) -> Array:
    return np.argsort(-fit.strengths(), kind="stable")[:count]


def _sides(train: TrainingSet, terms: Sequence[Term]) -> list[Term]:
    """Coarser curves of these columns. One with a direction has none, as a pair could undo it."""
    coarse = {(axis.category, axis.column): axis for axis in train.shared(axes, PAIR_KNOTS)}
    free = (coarse[axis.category, axis.column] for t in terms if not t.signed for axis in t.axes)
    return [curve(train, axis, ranked=True) for axis in free if len(axis.points) <= PAIR_LEVELS]
