"""Training a multi-layer perceptron with Adam, in float32 on BLAS.

`sizes` holds the units of each layer, inputs first. Parameters are one flat array: each layer's
inputs × outputs weights, then its biases. `signals` has a row for each layer, holding a batch's
values there, and `errors` the same for the loss's derivatives.
"""

import math

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, reordering, step

CURRENT, GRADIENT, MOMENTUM, SQUARES, AVERAGE, BEST, DECAY = range(7)  # the rows of `state`
STEPS, LOWEST_LOSS, STALE_EPOCHS = range(3)  # the entries of `progress`
IMPROVEMENT = 1e-4  # a smaller fall in the held-out loss does not put off stopping


@kernel
def train_network(
    inputs: Array,
    targets: Array,
    weights: Array,
    order: Array,
    held_out: Array,
    sizes: Array,
    state: Array,
    signals: Array,
    errors: Array,
    progress: Array,
    batch: int,
    rate: float,
    memory: float,
    patience: int,
    until: int,
    seed: int,
) -> None:
    """Take steps up to number `until`, or until the held-out loss has stopped falling.

    What is judged and kept is a running average of the parameters over about `memory` steps, which
    is free of the jitter of single steps. With no rows held out, the last average is kept.
    """
    batches = (len(order) + batch - 1) // batch
    while progress[STEPS] < until and progress[STALE_EPOCHS] < patience:
        done = int(progress[STEPS])
        if done % batches == 0:
            _shuffle(order, seed + done)
        start = done % batches * len(order) // batches
        rows = order[start : (done % batches + 1) * len(order) // batches]
        _forward(inputs, rows, sizes, state[CURRENT], signals)
        _loss(targets, weights, rows, sizes, signals, errors)
        _backward(len(rows), sizes, state[CURRENT], state[GRADIENT], signals, errors)
        _adam(state, len(rows), done + 1, rate, memory)
        progress[STEPS] += 1
        if (done + 1) % batches == 0:
            loss = 0.0
            for start in range(0, len(held_out), batch):
                rows = held_out[start : start + batch]
                _forward(inputs, rows, sizes, state[AVERAGE], signals)
                loss += _loss(targets, weights, rows, sizes, signals, errors) / len(held_out)
            _judge(state, progress, loss if len(held_out) else -float(done))


@step
def _shuffle(order: Array, seed: int) -> None:
    for place in range(len(order) - 1, 0, -1):
        seed = seed * 6364136223846793005 + 1442695040888963407
        other = (((seed >> 33) & 0x7FFFFFFF) * (place + 1)) >> 31
        order[place], order[other] = order[other], order[place]


@step
def _matrix(flat: Array, start: int | np.int64, rows: int, columns: int) -> Array:
    return flat[start : start + rows * columns].reshape((rows, columns))


@step
def _forward(inputs: Array, rows: Array, sizes: Array, parameters: Array, signals: Array) -> None:
    start = origin = np.int64(0)  # a plain 0 would compile `_matrix` twice
    below = _matrix(signals[0], origin, len(rows), sizes[0])
    for row in range(len(rows)):
        source = rows[row]
        for unit in range(sizes[0]):
            below[row, unit] = inputs[source, unit]
    for layer in range(1, len(sizes)):
        fan_in, fan_out = sizes[layer - 1], sizes[layer]
        above = _matrix(signals[layer], origin, len(rows), fan_out)
        np.dot(below, _matrix(parameters, start, fan_in, fan_out), above)
        biases = parameters[start + fan_in * fan_out :]
        least = np.float32(0 if layer < len(sizes) - 1 else -np.inf)
        for row in range(len(rows)):
            for unit in range(fan_out):
                value = above[row, unit] + biases[unit]
                above[row, unit] = least if value < least else value
        below, start = above, start + (fan_in + 1) * fan_out


@step
def _loss(
    targets: Array, weights: Array, rows: Array, sizes: Array, signals: Array, errors: Array
) -> float:
    """The weighted sum of log losses, or of half squared errors if there is one output."""
    outputs, scores, slopes = sizes[-1], signals[-1], errors[-1]
    total = 0.0
    for row in range(len(rows)):
        target, weight, first = targets[rows[row]], weights[rows[row]], row * outputs
        if outputs == 1:
            slopes[row] = weight * (scores[row] - target)
            total += slopes[row] * (scores[row] - target) / 2
            continue
        top, odds = scores[first], 0.0
        for place in range(first, first + outputs):
            top = scores[place] if scores[place] > top else top
        for place in range(first, first + outputs):
            gap = scores[place] - top
            slopes[place] = math.exp(gap) if gap > -25 else 0.0
            odds += slopes[place]
        for place in range(first, first + outputs):
            slopes[place] *= np.float32(weight / odds)
        slopes[first + int(target)] -= weight
        total += weight * (math.log(odds) + top - scores[first + int(target)])
    return total


@step
def _backward(
    count: int, sizes: Array, parameters: Array, gradient: Array, signals: Array, errors: Array
) -> None:
    start, origin = len(parameters), np.int64(0)
    for layer in range(len(sizes) - 1, 0, -1):
        fan_in, fan_out = sizes[layer - 1], sizes[layer]
        start -= (fan_in + 1) * fan_out
        below = _matrix(signals[layer - 1], origin, count, fan_in)
        above = _matrix(errors[layer], origin, count, fan_out)
        np.dot(below.T, above, _matrix(gradient, start, fan_in, fan_out))
        biases = gradient[start + fan_in * fan_out :]
        for unit in range(fan_out):
            biases[unit] = 0
        for row in range(count):
            for unit in range(fan_out):
                biases[unit] += above[row, unit]
        if layer > 1:
            passed = _matrix(errors[layer - 1], origin, count, fan_in)
            np.dot(above, _matrix(parameters, start, fan_in, fan_out).T, passed)
            active, slopes = signals[layer - 1], errors[layer - 1]
            for place in range(count * fan_in):
                slopes[place] *= np.float32(active[place] > 0)


@reordering
@step
def _adam(state: Array, count: int, number: int, rate: float, memory: float) -> None:
    single = np.float32
    size = single(rate * math.sqrt(1 - 0.999 ** float(number)) / (1 - 0.9 ** float(number)))
    share, per_row = single(1 / memory + 4 / (number + 4) * (1 - 1 / memory)), single(1 / count)
    current, gradient, decay = state[CURRENT], state[GRADIENT], state[DECAY]
    momentum, squares, average = state[MOMENTUM], state[SQUARES], state[AVERAGE]
    for at in range(len(current)):
        slope = (gradient[at] + decay[at] * current[at]) * per_row
        # Dead units decay towards subnormal numbers, which are slow; the small terms stop that.
        moving = single(0.9) * momentum[at] + single(0.1) * slope + single(1e-18)
        square = single(0.999) * squares[at] + single(0.001) * slope * slope + single(1e-30)
        momentum[at], squares[at] = moving, square
        current[at] -= size * moving / (np.sqrt(square) + single(1e-8))
    for at in range(len(current)):
        average[at] += share * (current[at] - average[at])


@step
def _judge(state: Array, progress: Array, loss: float) -> None:
    improved = loss < progress[LOWEST_LOSS] - IMPROVEMENT
    progress[STALE_EPOCHS] = 0 if improved else progress[STALE_EPOCHS] + 1
    if loss < progress[LOWEST_LOSS]:
        progress[LOWEST_LOSS] = loss
        for at in range(state.shape[1]):
            state[BEST, at] = state[AVERAGE, at]
