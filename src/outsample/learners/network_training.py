"""Training one network: its first parameters, its steps, and SOAP's changes of axes."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.errors import CannotFitError
from outsample.kernels.backpropagation import (
    AXES,
    BEST,
    CURRENT,
    LOWEST_LOSS,
    MOMENTUM,
    PENALTY,
    SCATTER,
    SPARE,
    SQUARES,
    STALE_EPOCHS,
    STEPS,
    train_network,
)
from outsample.learners.settings import Setting
from outsample.sampling.folds import Population, set_aside
from outsample.sampling.resampling import Split
from outsample.views.rows import TrainingSet

WORK_A_CALL = 2 * 10**9  # parameters × rows between two looks at the clock
BEND = 1.5  # the smooth activation is ReLU beyond this distance from 0
MOST_AXES = 260  # SOAP leaves a longer side of a layer unrotated
FIRST_TURN, TURN_GROWTH = 2, 3  # it finds new axes after 2, 6, 18... steps
SCATTER_KEPT = 0.3  # at each turn
# The inertia of Adam's squares, the floor under their roots, and the steps of warm-up.
SOLVERS = {"adam": (0.999, 0.0, 1), "soap": (0.9, 0.003, 10)}
AVERAGED_EPOCHS = 5


class Scales(NamedTuple):
    """For each input: its scale at the start, and the step size for the scale's logarithm."""

    first: Array
    rates: Array


def trained(
    train: TrainingSet,
    inputs: Array,
    targets: Array,
    scales: Scales,
    sizes: tuple[int, ...],
    setting: Setting,
    epochs: Sequence[int],
    rng: np.random.Generator,
) -> Iterator[Array]:
    """The network's parameters after each of these rising numbers of epochs."""
    split = _stopping_split(train, setting["validation_fraction"], rng)
    order, size = split.train.copy(), min(setting["batch_size"], len(split.train))
    batches = math.ceil(len(order) / size)
    state, seed = (
        initial_state(sizes, scales.first, setting["alpha"], rng),
        int(rng.integers(2**62)),
    )
    sides = rotated_sides(sizes, setting)
    rotations = _initial_rotations(sides)
    batch = np.empty((3, len(sizes), size * (max(sizes) + 1)), np.float32)
    progress, patience = np.array([0.0, np.inf, 0.0]), setting["n_iter_no_change"]
    rows = inputs, targets.astype(np.float32), train.weights.astype(np.float32), order, split.test
    network = np.array(sizes), state, batch, sides, rotations, progress, _recipe(setting, batches)
    most_steps, next_turn = WORK_A_CALL // (state.shape[1] * (size + 10)) + 1, FIRST_TURN
    for last in (count * batches for count in epochs):
        while progress[STEPS] < last and progress[STALE_EPOCHS] < patience:
            train.checkpoint()
            if progress[STEPS] == next_turn:
                _require_finite(rotations[SCATTER])
                _turn_axes(sizes, state, sides, rotations)
                next_turn *= TURN_GROWTH
            until = min(int(progress[STEPS]) + most_steps, next_turn, last)
            train_network(*rows, *network, scales.rates, size, patience, until, seed)
        _require_finite(np.append(state[BEST], progress[LOWEST_LOSS]))
        yield _with_scales_absorbed(state[BEST], sizes)


def layers(parameters: Array, sizes: Sequence[int]) -> Iterator[Array]:
    """A view of each layer's weights, with its biases as the last row."""
    end = 0
    for fan_in, fan_out in itertools.pairwise(sizes):
        start, end = end, end + (fan_in + 1) * fan_out
        yield parameters[start:end].reshape(fan_in + 1, fan_out)


def parameter_count(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in itertools.pairwise(sizes))


def _recipe(setting: Setting, batches: int) -> Array:
    """The numbers that steer the kernel, in the order of its constants."""
    memory = min(AVERAGED_EPOCHS * batches, 1000)
    sharpness = 1 / BEND if setting["activation"] == "smooth" else 1e20
    steps = setting["learning_rate_init"], setting["weight_decay"], *SOLVERS[setting["solver"]]
    return np.array([*steps, memory, sharpness, setting["label_smoothing"]], np.float32)


def initial_state(
    sizes: tuple[int, ...], scales: Array, alpha: float, rng: np.random.Generator
) -> Array:
    state = np.zeros((SPARE + 1, parameter_count(sizes) + sizes[0]), np.float32)
    pairs = zip(layers(state[CURRENT], sizes), layers(state[PENALTY], sizes), strict=True)
    for layer, penalty in pairs:
        layer[:] = rng.uniform(-1, 1, layer.shape) * math.sqrt(3 / len(layer))
        layer[-1] = rng.uniform(-0.5, 0.5, layer.shape[1])
        penalty[:-1] = alpha
    layer *= 0.3  # so that the first predictions are near the mean
    state[CURRENT, -sizes[0] :] = scales
    return state


def rotated_sides(sizes: Sequence[int], setting: Setting) -> Array:
    """For each layer, how many rows and columns SOAP rotates: all or none."""
    sides = np.array([(fan_in + 1, fan_out) for fan_in, fan_out in itertools.pairwise(sizes)])
    sides[-1, 1] = 0  # the classes are axes already
    return np.where((sides <= MOST_AXES) & (setting["solver"] == "soap"), sides, 0)


def _initial_rotations(sides: Array) -> Array:
    rotations = np.zeros((3, np.square(sides).sum()), np.float32)
    rotations[AXES] = np.concatenate([np.eye(side).ravel() for side in sides.flat])
    return rotations


def _turn_axes(sizes: Sequence[int], state: Array, sides: Array, rotations: Array) -> None:
    """Find the principal axes of the recent gradients, and restate Adam's moments along them."""
    moments = zip(layers(state[MOMENTUM], sizes), layers(state[SQUARES], sizes), strict=True)
    by_side = [side for pair in moments for side in (pair, (pair[0].T, pair[1].T))]
    squares_of = np.split(rotations, np.square(sides).cumsum()[:-1], axis=1)
    for side, (momentum, squares), flat in zip(sides.flat, by_side, squares_of, strict=True):
        if side:
            axes = np.linalg.eigh(flat[SCATTER].reshape(side, side))[1]
            change = axes.T @ flat[AXES].reshape(side, side)
            momentum[:], squares[:] = change @ momentum, np.square(change) @ squares
            flat[AXES] = axes.ravel()
    rotations[SCATTER] *= SCATTER_KEPT


def _stopping_split(train: TrainingSet, share: float, rng: np.random.Generator) -> Split:
    """The rows to learn from, and those that say when to stop. Groups stay whole."""
    split = set_aside(Population(train.strata, train.groups), share, rng)
    return split if len(split.train) else Split(split.test, split.train)


def _with_scales_absorbed(parameters: Array, sizes: Sequence[int]) -> Array:
    absorbed = parameters[: -sizes[0]].copy()
    next(layers(absorbed, sizes))[:-1] *= parameters[-sizes[0] :, None]
    return absorbed


def _require_finite(values: Array) -> None:
    if not np.isfinite(values).all():
        raise CannotFitError("training diverged: use a smaller learning_rate_init")
