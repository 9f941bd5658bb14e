"""Training a multi-layer perceptron with Adam or SOAP, in float32 on BLAS.

`sizes` holds the units of each layer, inputs first. Parameters are one flat array: each layer's
inputs × outputs weights followed by its biases, and last a scale for each input. A batch is held
as units × rows, so that every loop runs along the rows, however few the units. `batch` has such a
matrix for each layer's values, its activation's slopes, and the loss's derivatives.

SOAP (Vyas and others, 2024) is Adam on a gradient that has been rotated to the principal axes of
its rows and of its columns. `rotations` has a square matrix for both sides of each layer, one
after another, with the sizes in `sides`. A side of size 0 is not rotated.
"""

import math

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, reordering, step

CURRENT, GRADIENT, MOMENTUM, SQUARES, AVERAGE, BEST, PENALTY, SPARE = range(8)  # rows of `state`
SIGNALS, SLOPES, ERRORS = range(3)  # the parts of `batch`
AXES, SCATTER, PRODUCT = range(3)  # the rows of `rotations`
STEPS, LOWEST_LOSS, STALE_EPOCHS = range(3)  # the entries of `progress`
# The entries of `recipe`.
RATE, DECAY, INERTIA, DAMPING, WARM_UP, MEMORY, SHARPNESS, SMOOTHING = range(8)
IMPROVEMENT = 1e-4  # a smaller fall in the held-out loss does not put off stopping
SCATTER_EVERY = 4  # steps
LEAST_SCALE, MOST_SCALE = 1e-3, 30.0


@kernel
def train_network(
    inputs: Array,
    targets: Array,
    weights: Array,
    order: Array,
    held_out: Array,
    sizes: Array,
    state: Array,
    batch: Array,
    sides: Array,
    rotations: Array,
    progress: Array,
    recipe: Array,
    scale_rates: Array,
    batch_size: int,
    patience: int,
    until: int,
    seed: int,
) -> None:
    """Take steps up to number `until`, or until the held-out loss has stopped falling.

    What is judged and kept is a running average of the parameters, which is free of the jitter of
    single steps. With no rows held out, the last average is kept.
    """
    batches = (len(order) + batch_size - 1) // batch_size
    current, gradient, average = state[CURRENT], state[GRADIENT], state[AVERAGE]
    while progress[STEPS] < until and progress[STALE_EPOCHS] < patience:
        done = int(progress[STEPS])
        if done % batches == 0:
            _shuffle(order, seed + done)
        start = done % batches * len(order) // batches
        rows = order[start : (done % batches + 1) * len(order) // batches]
        _forward(inputs, rows, sizes, current, batch, recipe[SHARPNESS])
        _loss(targets, weights, rows, sizes[-1], batch, recipe[SMOOTHING])
        _backward(len(rows), sizes, current, gradient, batch)
        _penalise(len(rows), sizes, state)
        _precondition(done, sizes, state, sides, rotations, recipe)
        _descend(done, state, recipe, scale_rates)
        progress[STEPS] += 1
        if (done + 1) % batches == 0:
            loss = 0.0
            for start in range(0, len(held_out), batch_size):
                rows = held_out[start : start + batch_size]
                _forward(inputs, rows, sizes, average, batch, recipe[SHARPNESS])
                loss += _loss(targets, weights, rows, sizes[-1], batch, np.float32(0))
            _judge(state, progress, loss / len(held_out) if len(held_out) else -float(done))


@step
def _shuffle(order: Array, seed: int) -> None:
    for place in range(len(order) - 1, 0, -1):
        seed = seed * 6364136223846793005 + 1442695040888963407
        other = (((seed >> 33) & 0x7FFFFFFF) * (place + 1)) >> 31
        order[place], order[other] = order[other], order[place]


@step
def _matrix(flat: Array, rows: int, columns: int) -> Array:
    return flat[: rows * columns].reshape((rows, columns))


@step
def _clip(value: np.float32, low: np.float32, high: np.float32) -> np.float32:
    return low if value < low else high if value > high else value


# The order of these sums differs between a first run and one from numba's cache, and training would
# magnify that. They are taken in float64, so that rounding hides it. Nothing else may be reordered.
@reordering
@step
def _sum(values: Array) -> np.float32:
    total = 0.0
    for at in range(len(values)):
        total += values[at]
    return np.float32(total)


@reordering
@step
def _dot(left: Array, right: Array) -> np.float32:
    total = 0.0
    for at in range(len(left)):
        total += np.float64(left[at]) * right[at]
    return np.float32(total)


@step
def _forward(
    inputs: Array, rows: Array, sizes: Array, parameters: Array, batch: Array, sharpness: np.float32
) -> None:
    count, scales = len(rows), parameters[len(parameters) - sizes[0] :]
    below = _matrix(batch[SIGNALS, 0], sizes[0], count)
    for row in range(count):
        source = inputs[rows[row]]
        for unit in range(len(source)):
            below[unit, row] = source[unit] * scales[unit]
    for layer in range(1, len(sizes)):
        fan_in, fan_out = sizes[layer - 1] + 1, sizes[layer]
        below = _matrix(batch[SIGNALS, layer - 1], fan_in, count)
        for row in range(count):
            below[-1, row] = 1  # the input that the biases multiply
        above = batch[SIGNALS, layer]
        np.dot(_matrix(parameters, fan_in, fan_out).T, below, _matrix(above, fan_out, count))
        if layer < len(sizes) - 1:
            _activate(above[: fan_out * count], batch[SLOPES, layer], sharpness)
        parameters = parameters[fan_in * fan_out :]


@step
def _activate(values: Array, slopes: Array, sharpness: np.float32) -> None:
    """Multiply each value by a cubic step from 0 to 1. A sharp enough step gives ReLU."""
    single = np.float32
    for at in range(len(values)):
        along = _clip(values[at] * sharpness, single(-1), single(1))
        gate = single(0.5) + along * (single(0.75) - single(0.25) * along * along)
        values[at] *= gate
        slopes[at] = gate + single(0.75) * along * (single(1) - along * along)


@step
def _loss(
    targets: Array, weights: Array, rows: Array, outputs: int, batch: Array, smoothing: np.float32
) -> float:
    """The weighted sum of log losses, or of half squared errors if there is one output."""
    scores = _matrix(batch[SIGNALS, -1], outputs, len(rows))
    errors = _matrix(batch[ERRORS, -1], outputs, len(rows))
    total = 0.0
    for row in range(len(rows)):
        target, weight = targets[rows[row]], weights[rows[row]]
        if outputs == 1:
            errors[0, row] = weight * (scores[0, row] - target)
            total += errors[0, row] * (scores[0, row] - target) / 2
            continue
        top, odds = scores[0, row], np.float32(0)
        for output in range(outputs):
            top = scores[output, row] if scores[output, row] > top else top
        for output in range(outputs):
            gap = scores[output, row] - top
            errors[output, row] = math.exp(gap) if gap > -25 else 0.0
            odds += errors[output, row]
        share, spread = weight / odds, weight * smoothing / np.float32(outputs)
        for output in range(outputs):
            errors[output, row] = errors[output, row] * share - spread
        errors[int(target), row] -= weight * (1 - smoothing)
        total += weight * (math.log(odds) + top - scores[int(target), row])
    return total


@step
def _backward(count: int, sizes: Array, parameters: Array, gradient: Array, batch: Array) -> None:
    start = len(parameters) - sizes[0]
    for layer in range(len(sizes) - 1, 0, -1):
        fan_in, fan_out = sizes[layer - 1], sizes[layer]
        start -= (fan_in + 1) * fan_out
        below = _matrix(batch[SIGNALS, layer - 1], fan_in + 1, count)
        above = _matrix(batch[ERRORS, layer], fan_out, count)
        np.dot(below, above.T, _matrix(gradient[start:], fan_in + 1, fan_out))
        if layer > 1:
            passed, slopes = batch[ERRORS, layer - 1], batch[SLOPES, layer - 1]
            links = _matrix(parameters[start:], fan_in, fan_out)
            np.dot(links, above, _matrix(passed, fan_in, count))
            for at in range(fan_in * count):
                passed[at] *= slopes[at]


@step
def _penalise(count: int, sizes: Array, state: Array) -> None:
    """Finish the gradient: that of each log scale, then the L2 penalty, as a mean over the rows."""
    current, gradient, penalty = state[CURRENT], state[GRADIENT], state[PENALTY]
    # Scaling an input is scaling its weights, so no error need be passed back to the inputs.
    links, slopes = _matrix(current, sizes[0], sizes[1]), _matrix(gradient, sizes[0], sizes[1])
    for source in range(sizes[0]):
        gradient[source - sizes[0]] = _dot(links[source], slopes[source])
    per_row = np.float32(1 / count)
    for at in range(len(current)):
        gradient[at] = (gradient[at] + penalty[at] * current[at]) * per_row


@step
def _precondition(
    done: int, sizes: Array, state: Array, sides: Array, rotations: Array, recipe: Array
) -> None:
    """Replace the gradient by the direction to step in."""
    start = corner = np.int64(0)
    for layer in range(len(sides)):
        fan_in, fan_out = sizes[layer] + 1, sizes[layer + 1]
        rows, columns = sides[layer, 0], sides[layer, 1]
        slopes = _matrix(state[GRADIENT][start:], fan_in, fan_out)
        spare = _matrix(state[SPARE], fan_in, fan_out)
        left = _matrix(rotations[AXES][corner:], rows, rows)
        right = _matrix(rotations[AXES][corner + rows * rows :], columns, columns)
        if done % SCATTER_EVERY == 0:
            _add_scatter(slopes, rows, columns, rotations[SCATTER][corner:], rotations[PRODUCT])
        if rows:
            np.dot(left.T, slopes, spare)
            slopes, spare = spare, slopes
        if columns:
            np.dot(slopes, right, spare)
            slopes, spare = spare, slopes
        _adam(done, slopes.ravel(), state[MOMENTUM][start:], state[SQUARES][start:], recipe)
        if columns:
            np.dot(slopes, right.T, spare)
            slopes, spare = spare, slopes
        if rows:
            np.dot(left, slopes, spare)
        start, corner = start + fan_in * fan_out, corner + rows * rows + columns * columns
    _adam(done, state[GRADIENT][start:], state[MOMENTUM][start:], state[SQUARES][start:], recipe)


@step
def _add_scatter(slopes: Array, rows: int, columns: int, scatter: Array, product: Array) -> None:
    if rows:
        np.dot(slopes, slopes.T, _matrix(product, rows, rows))
    if columns:
        np.dot(slopes.T, slopes, _matrix(product[rows * rows :], columns, columns))
    for at in range(rows * rows + columns * columns):
        scatter[at] += product[at]


@step
def _adam(done: int, slopes: Array, momentum: Array, squares: Array, recipe: Array) -> None:
    single, inertia = np.float32, recipe[INERTIA]
    size = single(math.sqrt(1 - inertia ** (done + 1.0)) / (1 - 0.9 ** (done + 1.0)))
    for at in range(len(slopes)):
        # Dead units decay towards subnormal numbers, which are slow; the small terms stop that.
        slope = slopes[at]
        momentum[at] = single(0.9) * momentum[at] + single(0.1) * slope + single(1e-18)
        squares[at] = inertia * squares[at] + (single(1) - inertia) * slope * slope + single(1e-30)
    # An axis along which no input varies has only rounding error, which must not become a step.
    floor = single(1e-8 + recipe[DAMPING] * math.sqrt(_sum(squares[: len(slopes)]) / len(slopes)))
    for at in range(len(slopes)):
        slopes[at] = size * momentum[at] / (np.sqrt(squares[at]) + floor)


@step
def _descend(done: int, state: Array, recipe: Array, scale_rates: Array) -> None:
    single = np.float32
    warmth = _clip(single(done + 1) / recipe[WARM_UP], single(0), single(1))
    rate, first_scale = warmth * recipe[RATE], state.shape[1] - len(scale_rates)
    kept = single(1) - rate * recipe[DECAY]
    current, direction, average = state[CURRENT], state[GRADIENT], state[AVERAGE]
    for at in range(first_scale):
        current[at] = kept * current[at] - rate * direction[at]
    for at in range(first_scale, len(current)):
        scale_rate = warmth * scale_rates[at - first_scale]
        if scale_rate > 0:
            scale = current[at] * (kept - scale_rate * direction[at])
            current[at] = _clip(scale, single(LEAST_SCALE), single(MOST_SCALE))
    share = single(1 / recipe[MEMORY] + 4 / (done + 4) * (1 - 1 / recipe[MEMORY]))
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
