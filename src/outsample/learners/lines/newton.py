"""Newton's method along a path of penalties, each started from the one before."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from outsample.arrays import Array
from outsample.learners.lines.directions import Smooth, Sparing
from outsample.learners.lines.losses import Loss
from outsample.learners.lines.model import LinearModel, Scale, linear_model
from outsample.learners.lines.objective import PenalisedLoss, Penalty, Point
from outsample.views.moments import coordinates, design, spectrum
from outsample.views.row_products import has_small_span
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard

TOLERANCE = 1e-6  # stop when a step promises less than this share of the objective
EXACT = 1e-12  # the same with no penalty, where the coefficients themselves are of interest
MOST_STEPS = 1000
LARGEST_DECOMPOSITION = 2000  # beyond this many rows and columns, iterating is quicker
FEWEST_SINGLE_ROWS = 1000
LEAST_SINGLE_PENALTY = 1e-3


def fit_penalised(
    train: TrainingSet, loss: Loss, penalties: Sequence[Penalty], scale: Scale
) -> LinearModel:
    """The model that minimises the loss, for each penalty."""
    columns = train.shared(design)
    signs = train.directions  # the numbers are the design's first columns
    rotated = decomposable(train) and not any(p.l1 for p in penalties) and not signs.any()
    # A penalised log loss needs no more than float32, which halves the time of a long table.
    tame = scale == "log odds" and all(
        max(penalty) >= LEAST_SINGLE_PENALTY for penalty in penalties
    )
    single = tame and len(train) >= FEWEST_SINGLE_ROWS
    if rotated:
        objective = PenalisedLoss(coordinates(train), train.shared(spectrum).squares, loss, single)
    elif columns.dense:
        centred = (columns.matrix - columns.mean).T
        objective = PenalisedLoss(centred, len(train) * columns.spread**2, loss, single, signs)
    else:
        objective = PenalisedLoss(columns.matrix.T, _evened_squares(train), loss, single, signs)
    solved = walk(objective, penalties, train.checkpoint)
    slopes, at_mean = solved[..., :-1].transpose(2, 0, 1), solved[..., -1]
    if rotated:
        slopes = train.shared(spectrum).onto_columns(slopes)
    elif not columns.dense:
        at_mean = at_mean + np.tensordot(columns.mean, slopes, 1)
    return linear_model(train, slopes, at_mean, scale)


def decomposable(train: TrainingSet) -> bool:
    """Whether the principal axes are worth their price."""
    columns = train.shared(design)
    if not columns.dense:
        return has_small_span(train)
    return bool(min(columns.matrix.shape) <= LARGEST_DECOMPOSITION)


def _evened_squares(train: TrainingSet) -> Array:
    """Treating all sparse columns alike keeps steps in the rows' span, and halves their number."""
    columns = train.shared(design)
    squares: Array = len(train) * (columns.spread**2 + columns.mean**2)
    if len(sparse := squares[train.encoded(train.shared(standard)).shape[1] :]):
        sparse[:] = sparse.mean()
    return squares


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows is not taken
def walk(
    objective: PenalisedLoss, penalties: Sequence[Penalty], checkpoint: Callable[[], None]
) -> Array:
    """The best coefficients, penalties × outputs × terms. The strongest penalty is solved first."""
    ordered = sorted(set(penalties), reverse=True)
    sparing = [penalty for penalty in ordered if penalty.l1 or objective.signs.any()]
    smooth = [penalty for penalty in ordered if penalty.l2 and penalty not in sparing]
    # Separated classes have no optimum without a penalty, so that fit must not depend on a path.
    free = [penalty for penalty in ordered if penalty not in (*sparing, *smooth)]
    solved = (
        _follow(objective, Sparing(objective), sparing, checkpoint)
        | _follow(objective, Smooth(objective), smooth, checkpoint)
        | _follow(objective, Smooth(objective, exact=True), free, checkpoint)
    )
    return np.array([solved[penalty] for penalty in penalties])


def _follow(
    objective: PenalisedLoss,
    guide: Smooth | Sparing,
    penalties: list[Penalty],
    checkpoint: Callable[[], None],
) -> dict[Penalty, Array]:
    point = objective.start
    solved: dict[Penalty, Array] = {}
    for penalty in penalties:
        if len(solved) > 1 and isinstance(guide, Smooth):
            point = _ahead(objective, point, penalty, solved)
        point, solved[penalty] = _minimise(objective, guide, point, penalty, checkpoint)
    return solved


def _ahead(
    objective: PenalisedLoss, point: Point, penalty: Penalty, solved: dict[Penalty, Array]
) -> Point:
    """Carry the path on in a straight line against the logarithm of the penalty, if that helps."""
    (earlier, before), (last, now) = list(solved.items())[-2:]
    reach = math.log(penalty.l2 / last.l2) / min(math.log(last.l2 / earlier.l2), -0.1)
    trial = objective.at(now + reach * (now - before))
    return min(point, trial, key=lambda each: each.value + penalty.of(each.coefficients))


def _minimise(
    objective: PenalisedLoss,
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
        enough = tolerance * max(value, 1e-3 * objective.start.value, 0)
        if promise <= enough:
            return point, point.coefficients + step
        for length in _lengths(enough / 100 / promise):
            trial = objective.at(point.coefficients + length * step)
            reached = trial.value + penalty.of(trial.coefficients)
            if reached < value - 1e-4 * length * promise:
                break
        else:  # rounding hides any further gain
            break
        guide.learn(point, trial)
        point, value = trial, reached
    return point, point.coefficients


def _lengths(shortest: float) -> Iterator[float]:
    """The shares of a step to try, until one keeps a little of its promise."""
    return itertools.takewhile(lambda length: length > shortest, (3.0**-n for n in range(40)))
