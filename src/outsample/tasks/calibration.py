"""Raw scores to probabilities, by the same recipe for every learner.

Probabilities are softmax(slope × score + shift × direction). The direction is the second class
for two classes (Platt's method), and the log class shares for more. Where that leaves a class's
count wrong, each class gets a shift of its own. Arrays are laid out as
settings × classes × rows, so that sums over the few classes run along whole rows of memory.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import order_by_code, places_in_runs
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable

VOTE_FLOOR = 0.01  # so that one row with no vote for its class does not decide the slope
STRAIGHT = 6.0  # log odds beyond this count for less and less, as naive Bayes gives hundreds
TAIL = 10.0  # this much further on, they count for half
FLATTEST = 0.01  # the slope stays positive: noise must not be turned upside down
PULL = 0.01  # towards leaving the scores alone, which matters only when rows are few
LEAST_FLOOR = 1e-6  # keeps a linear model's loss finite, and its equation true to six places
ROWS_TIMES_CLASSES = 40_000  # plenty for two numbers
MISCOUNT, SCALINGS = 2.0, 6  # standard errors of a class's count; steps that mend it


@storable("calibration")
@dataclass(frozen=True)
class Calibration:
    """For classes, a softmax. For a ranking, a line. For regression, nothing."""

    slope: float = 1.0
    bias: Annotated[Array | None, "finite _"] = None
    floor: float = 0.0  # spread evenly over the classes, so that no loss is infinite
    votes: bool = False
    straight: float = 0.0  # log odds up to this are only multiplied by the slope

    def apply(self, scores: Array) -> Array:
        """Rows × outputs of raw scores to the same of calibrated ones."""
        if self.bias is None:
            return scores
        if scores.shape[1] == 1:
            return np.asarray(self.slope * scores + self.bias)
        logits = _log_scale(scores[None], self.votes, self.straight)
        logits *= self.slope
        logits += self.bias[:, None].astype(logits.dtype)
        shares = _softmax(logits)[0].T
        floor = self._floor(scores)
        return np.asarray(shares * (1 - floor) + floor / scores.shape[1])

    def _floor(self, scores: Array) -> Array | float:
        """A linear model keeps to its equation, unless its training rows lacked a class."""
        if math.isfinite(self.straight):
            return self.floor
        lacking = np.isneginf(scores)
        if not lacking.any():
            return LEAST_FLOOR
        floors = np.where(lacking.any(axis=1, keepdims=True), self.floor, LEAST_FLOOR)
        return floors.astype(scores.dtype)


def platt_scaling(
    scores: Array, truth: Predictions, votes: bool = False, straight: float = STRAIGHT
) -> list[Calibration]:
    """A calibration for each setting, from settings × rows × classes of out-of-fold scores."""
    count, classes = scores.shape[1:]
    weights = np.ones(count) if truth.weights is None else truth.weights / truth.weights.mean()
    shares = (np.bincount(truth.truth, weights, classes) + 0.5) / (count + 0.5 * classes)
    direction = np.array([-0.5, 0.5]) if classes == 2 else np.log(shares) - np.log(shares).mean()
    rows, weights = _enough_rows(truth.truth, weights, max(ROWS_TIMES_CLASSES // classes, 500))
    # Platt's softened targets keep the slope finite when no mistake has been seen.
    doubt = 2 / (count + 2)
    targets = (np.arange(classes)[:, None] == truth.truth[rows]) * (1 - doubt) + doubt * shares[
        :, None
    ]
    arrays = (_log_scale(scores[:, rows], votes, straight), direction, targets, weights)
    logits, pull, targets, weights = (array.astype(np.float32, copy=False) for array in arrays)
    fitted = _minimise_log_loss(logits, pull, targets, weights)
    slopes, biases = fitted[:, 0], fitted[:, 1:] * direction
    if classes > 2:
        biases = _matching_shares(logits, slopes, biases, targets @ weights, weights)
    floor = 0.1 / (count + 1)
    pairs = zip(slopes, biases, strict=True)
    return [Calibration(float(slope), bias, floor, votes, straight) for slope, bias in pairs]


def _matching_shares(
    logits: Array, slopes: Array, biases: Array, counts: Array, weights: Array
) -> Array:
    """A bias for each class, in settings whose one shift leaves a class's count wrong.

    Least squares, for one, masks a class that lies between two others. Iterative scaling mends it.
    """

    def expected(settings: Array | slice) -> Array:
        scaled = logits[settings] * slopes[settings, None, None].astype(np.float32)
        scaled += biases[settings, :, None].astype(np.float32)
        return np.asarray(_softmax(scaled) @ weights)

    biases = biases.copy()
    errors = np.sqrt(counts * (1 - counts / counts.sum()) + 1)
    wrong = np.flatnonzero((np.abs(expected(slice(None)) - counts) > MISCOUNT * errors).any(axis=1))
    for _ in range(SCALINGS if len(wrong) else 0):
        biases[wrong] += np.log((counts + 1) / (expected(wrong) + 1))
    return biases


def _enough_rows(classes: Array, weights: Array, most: int) -> tuple[Array | slice, Array]:
    """Evenly spaced rows of each class, weighted to stand for the rest. Rare classes stay whole."""
    if len(classes) <= most:
        return slice(None), weights
    counts = np.bincount(classes)
    strides = np.maximum(1, counts * np.count_nonzero(counts) // most)
    order = order_by_code(classes)
    rows = order[places_in_runs(classes[order]) % strides[classes[order]] == 0]
    return rows, weights[rows] * strides[classes[rows]]


def _log_scale(scores: Array, votes: bool, straight: float) -> Array:
    """Each class's distance behind the leading one, with the far tail drawn in."""
    logits = np.array(scores.transpose(0, 2, 1), order="C")
    if votes:
        np.log(logits + VOTE_FLOOR, out=logits)
        return logits
    behind = logits.max(axis=1, keepdims=True) - logits
    behind[behind == np.inf] = 3 * TAIL  # a class that the training rows lacked
    near = np.minimum(behind, straight, out=logits)
    behind -= near
    behind *= 1 / TAIL
    behind += 1
    return np.asarray(-TAIL * np.log(behind, out=behind) - near)


def _softmax(logits: Array) -> Array:
    logits -= logits.max(axis=1, keepdims=True)
    shares = np.exp(logits, out=logits)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def _minimise_log_loss(scores: Array, direction: Array, targets: Array, weights: Array) -> Array:
    """Newton's method for every setting at once, halving a step that does not help."""
    count = len(scores)
    aims = np.column_stack(
        [
            scores.reshape(count, -1) @ (targets * weights).ravel(),
            np.full(count, direction @ targets @ weights),
        ]
    ).astype(float)
    best, steps = np.tile([1.0, 0.0], (count, 1)), np.zeros((count, 2))
    losses = np.full(count, np.inf)
    active = np.arange(count)
    for _ in range(30):
        tried = best[active] + steps[active]
        loss, gradient, hessian = _derivatives(
            scores[active], direction, weights, tried, aims[active]
        )
        helped = loss <= losses[active]
        steps[active] /= 2
        moved = active[helped]
        best[moved], losses[moved] = tried[helped], loss[helped]
        steps[moved] = _newton_steps(tried[helped], gradient[helped], hessian[helped])
        gain = np.abs(np.sum(gradient * steps[active], axis=1))
        active = active[gain > 1e-5 * np.abs(loss) + 1e-4]
        if not len(active):
            break
    return best


def _derivatives(
    scores: Array, direction: Array, weights: Array, at: Array, aims: Array
) -> tuple[Array, Array, Array]:
    slope, shift = at.astype(np.float32).T[:, :, None, None]
    logits = slope * scores
    logits += shift * direction[:, None]
    top = logits.max(axis=1)
    logits -= top[:, None]
    odds = np.exp(logits, out=logits)
    total = odds.sum(axis=1)
    mean_direction = direction @ odds / total
    direction_squared = direction**2 @ odds / total
    odds *= scores
    mean_score = odds.sum(axis=1) / total
    both = direction @ odds / total
    score_squared = np.einsum("skr,skr->sr", odds, scores) / total
    offset = at - [1.0, 0.0]
    loss = (np.log(total) + top) @ weights - np.sum(at * aims - PULL / 2 * offset**2, axis=1)
    gradient = np.column_stack([mean_score @ weights, mean_direction @ weights]) - aims
    cross = (both - mean_score * mean_direction) @ weights
    curvatures = [
        (score_squared - mean_score**2) @ weights,
        (direction_squared - mean_direction**2) @ weights,
    ]
    # The slight excess keeps the matrix invertible where rounding would not.
    first, second = np.maximum(curvatures, 0).astype(float) * 1.001 + PULL
    return loss, gradient + PULL * offset, np.column_stack([first, cross, second])


def _newton_steps(at: Array, gradient: Array, hessian: Array) -> Array:
    first, cross, second = hessian.T
    determinant = np.maximum(first * second - cross**2, PULL**2)
    slope_step = (cross * gradient[:, 1] - second * gradient[:, 0]) / determinant
    slope = at[:, 0]
    slope_step = np.clip(slope_step, np.maximum(FLATTEST, slope / 8) - slope, 4 * slope + 1)
    # The shift follows the slope in full: cutting that short would leave the valley of the loss.
    shift_step = np.clip(-gradient[:, 1] / second, -4, 4) - cross * slope_step / second
    return np.column_stack([slope_step, shift_step])
