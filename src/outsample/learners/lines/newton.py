"""Newton's method along a path of penalties, each started from the one before."""

from collections.abc import Callable, Sequence

import numpy as np

from outsample.arrays import Array
from outsample.learners.lines.directions import Smooth, Sparing
from outsample.learners.lines.losses import Loss
from outsample.learners.lines.model import LinearModel, Scale, linear_model
from outsample.learners.lines.objective import Objective, Penalty, Point
from outsample.views.moments import coordinates, design, spectrum
from outsample.views.rows import Training

TOLERANCE = 1e-7  # stop when a step promises less than this share of the objective
EXACT = 1e-12  # the same with no penalty, where the coefficients themselves are of interest
MOST_STEPS = 1000
LARGEST_DECOMPOSITION = 2000  # beyond this many rows and columns, iterating is quicker


def fit_penalised(
    train: Training, loss: Loss, penalties: Sequence[Penalty], scale: Scale
) -> LinearModel:
    """The model that minimises the loss, for each penalty."""
    columns = train.shared(design)
    rotated = decomposable(train) and not any(penalty.l1 for penalty in penalties)
    if rotated:
        objective = Objective(coordinates(train), train.shared(spectrum).squares, loss)
    elif columns.dense:
        centred = (columns.matrix - columns.mean).T
        objective = Objective(centred, len(train) * columns.spread**2, loss)
    else:
        squares = len(train) * (columns.spread**2 + columns.mean**2)
        objective = Objective(columns.matrix.T, squares, loss)
    solved = walk(objective, penalties, train.checkpoint)
    slopes, at_mean = solved[..., :-1].transpose(2, 0, 1), solved[..., -1]
    if rotated:
        slopes = train.shared(spectrum).onto_columns(slopes)
    elif not columns.dense:
        at_mean = at_mean + np.tensordot(columns.mean, slopes, 1)
    return linear_model(train, slopes, at_mean, scale)


def decomposable(train: Training) -> bool:
    """Whether the principal axes are worth their price."""
    columns = train.shared(design)
    return columns.dense and min(columns.matrix.shape) <= LARGEST_DECOMPOSITION


def walk(
    objective: Objective, penalties: Sequence[Penalty], checkpoint: Callable[[], None]
) -> Array:
    """The best coefficients, penalties × outputs × terms. The strongest penalty is solved first."""
    smooth, sparing = Smooth(objective), Sparing(objective)
    point, solved = objective.start, {}
    for penalty in sorted(set(penalties), reverse=True):
        if any(penalty):
            guide = sparing if penalty.l1 else smooth
            point, solved[penalty] = _minimise(objective, guide, point, penalty, checkpoint)
        else:
            # Separated classes have no optimum, so where this stops must not depend on the path.
            exact = Smooth(objective, exact=True)
            _, solved[penalty] = _minimise(objective, exact, objective.start, penalty, checkpoint)
    return np.array([solved[penalty] for penalty in penalties])


def _minimise(
    objective: Objective,
    guide: Smooth | Sparing,
    point: Point,
    penalty: Penalty,
    checkpoint: Callable[[], None],
) -> tuple[Point, Array]:
    """The last point tried, and the best coefficients, which are one small step further."""
    guide.begin(point, penalty)
    tolerance = TOLERANCE if any(penalty) else EXACT
    value = point.value + penalty.of(point.coefficients)
    for _ in range(MOST_STEPS):
        checkpoint()
        step, promise = guide.propose(point)
        if promise <= tolerance * max(value, 1e-3 * objective.start.value):
            return point, point.coefficients + step
        found = _search(objective, point, penalty, step, value, promise)
        if found is None:  # rounding hides any further gain
            break
        guide.learn(point, found[0])
        point, value = found
    return point, point.coefficients


def _search(
    objective: Objective, point: Point, penalty: Penalty, step: Array, value: float, promise: float
) -> tuple[Point, float] | None:
    """Shorten the step until it keeps a little of its promise."""
    length = 1.0
    while length > 1e-14:
        with np.errstate(over="ignore", invalid="ignore"):
            trial = objective.at(point.coefficients + length * step)
        reached = trial.value + penalty.of(trial.coefficients)
        if reached < value - 1e-4 * length * promise:
            return trial, reached
        length /= 3
    return None
