"""How each leading learner divides a plane: two useful columns, or two principal components."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.features import Features
from outsample.data.table import Kind
from outsample.engine.jobs import Job, JobData, RowSet
from outsample.explain.context import Context
from outsample.explain.explanation import Boundaries
from outsample.learners.base import Learner, Shape
from outsample.learners.catalogue import BASELINE
from outsample.model.columns import Placed
from outsample.sampling.folds import sample
from outsample.views.steps.components import components

LEARNERS = 3
MOST_CLASSES = 5  # that colours and markers can tell apart
FEWEST_ROWS, MOST_ROWS = 12, 400
FEWEST_VALUES = 6  # of a column that makes a good axis
SIDE = 40  # points of the grid
SECONDS = 0.05  # of each learner's tuning, by its cost


def boundaries(context: Context, leading: Sequence[Placed]) -> Boundaries | None:
    """The learners are tuned anew, since settings that suit every column may not suit two."""
    data, seed = context.data, context.seed
    if not data.classes or data.features.is_sparse or data.features.nodes:
        return None
    counts = np.bincount(data.target)
    common = commonest(counts, MOST_CLASSES)
    rows = sample(np.flatnonzero(np.isin(data.target, common)), data.strata, MOST_ROWS, seed)
    if len(rows) < FEWEST_ROWS or (plane := _plane(data, rows, leading)) is None:
        return None
    known = np.isfinite(plane.numbers).all(axis=1)
    points, classes = plane.numbers[known], common.searchsorted(data.target[rows[known]])
    across, up = (_axis(values) for values in points.T)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    unlabelled = np.zeros(len(grid), classes.dtype)
    flat = JobData(
        Features.from_numbers(np.vstack([points, grid])), np.r_[classes, unlabelled], len(common)
    )
    flat.clock = data.clock
    learners = _leading_learners(context)
    found = context.workers.map(lambda each: _surface(each, flat, len(points), seed), learners)
    scores = {each.name: s for each, s in zip(learners, found, strict=True) if s is not None}
    labels = tuple(context.dataset.target.labels[code] for code in common)
    names = plane.names.numbers
    return Boundaries((names[0], names[1]), labels, points, classes, across, up, scores)


def _plane(data: JobData, rows: Array, leading: Sequence[Placed]) -> Features | None:
    numbers = data.features.numbers[rows]

    def suits(column: Placed) -> bool:
        values = numbers[:, column.places[0]]
        known = values[np.isfinite(values)]
        return len(known) > 0.8 * len(rows) and len(np.unique(known)) >= FEWEST_VALUES

    pair = [c for c in leading[:6] if c.kind is Kind.NUMBER and suits(c)][:2]
    if len(pair) == 2:
        places, names = [c.places[0] for c in pair], tuple(c.name for c in pair)
        return Features.from_numbers(numbers[:, places], names)
    learned = components(data.training(RowSet(rows)), 2)
    return learned[1].features if learned and learned[1].features.numbers.shape[1] == 2 else None


def _axis(values: Array) -> Array:
    """It leaves out the farthest points, which would squeeze the rest into a corner."""
    low, high = np.quantile(values, [0.02, 0.98])
    margin = 0.1 * (high - low) or 1.0
    return np.linspace(low - margin, high + margin, SIDE)


def _leading_learners(context: Context) -> list[Learner]:
    objective, first = context.objective, context.final

    def rank(name: str) -> tuple[bool, float]:
        return name != first.winner, objective.measure.loss(first.members[name].value)

    learners = [context.final.members[name].learner for name in sorted(first.members, key=rank)]
    return [each for each in learners if each.ours and each.name != BASELINE][:LEARNERS]


def _surface(learner: Learner, flat: JobData, rows: int, seed: int) -> Array | None:
    """The grid's scores by the setting that is right most often on a quarter of the rows."""
    train = sample(np.arange(rows), flat.strata, round(0.75 * rows), seed)
    rest = np.setdiff1d(np.arange(len(flat.target)), train)
    judged = rest[rest < rows]
    shape = Shape(len(train), len(train), 2, 2, flat.classes, effort="quick")
    grid = learner.grid(shape, steps=False)
    refused = learner.objections(grid, shape)
    outcomes, spent = [], 0.0
    for path in learner.paths([s for position, s in enumerate(grid) if position not in refused]):
        if spent <= SECONDS:
            spent += learner.cost(replace(shape, rows=2 * rows), path).seconds
            outcomes.append(flat.run(Job(learner, path, RowSet(train), RowSet(rest), seed)).scores)
    if not (fitted := [scores for scores in outcomes if scores is not None]):
        return None
    scores = np.concatenate(fitted)
    if scores.shape[2] == 1:  # a step among ordered classes, of which the nearest is predicted
        scores = -np.abs(scores - np.arange(flat.classes))
    right = (scores[:, : len(judged)].argmax(axis=2) == flat.target[judged]).sum(axis=1)
    surface: Array = np.nan_to_num(scores[right.argmax(), len(judged) :], neginf=-1e3)
    return surface.reshape(SIDE, SIDE, -1)
