"""A multi-layer perceptron. Settings share no fit; the speed is in the compiled training loop."""

import bisect
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.errors import CannotFitError
from outsample.kernels.backpropagation import (
    BEST,
    CURRENT,
    DECAY,
    LOWEST_LOSS,
    STALE_EPOCHS,
    STEPS,
    train_network,
)
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.sampling.folds import Population, set_aside
from outsample.sampling.resampling import Split
from outsample.storage.values import storable
from outsample.views.ramps import Ramps, ramps
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, softened, standard, standard_target

WORK_A_CALL = 2 * 10**9  # parameters × rows between two looks at the clock
ROWS_AT_ONCE = 4096
RAMP_HEIGHT = 0.6  # beside standardised numbers
MOST_RAMPS, MOST_RAMP_CELLS = 512, 25e6  # in the default grid


class Network(Learner):
    """ReLU layers trained by Adam, with weight decay and early stopping.

    Settings: `hidden_layers` of `hidden_units` each; `alpha`, the weight decay;
    `learning_rate_init`; `batch_size`; `max_iter`, the most epochs; `validation_fraction`, held out
    to stop early (0 turns that off) after `n_iter_no_change` epochs with no gain; `n_networks`,
    how many are averaged, each holding out its own rows; `n_ramps`, piecewise-linear inputs that
    are added for each number.
    """

    name = "network"
    summary = "a small neural network (multi-layer perceptron)"
    parameters: ClassVar = {
        "hidden_layers": Parameter("how many hidden layers", 1, 1, 16, whole=True),
        "hidden_units": Parameter("units in each hidden layer", 100, 1, 4096, whole=True),
        "alpha": Parameter("weight decay (L2 penalty)", 1e-4, 0, 1e6, larger_is_simpler=True),
        "learning_rate_init": Parameter("Adam's step size", 1e-3, 0, 1, above_low=True),
        "batch_size": Parameter("rows in each step", 200, 1, whole=True),
        "max_iter": Parameter("the most epochs", 200, 1, 1e6, whole=True),
        "validation_fraction": Parameter("share held out to stop early; 0 for none", 0.1, 0, 0.5),
        "n_iter_no_change": Parameter(
            "epochs with no gain before stopping", 10, 1, 1e6, whole=True
        ),
        "n_networks": Parameter("how many networks are averaged", 1, 1, 100, whole=True),
        "n_ramps": Parameter("inputs added for each number, one a quantile", 0, 0, 256, whole=True),
    }
    time_share = 2.5
    blend_prior = 2.5
    likes = ("transform", "select", "pca")
    quick = False

    def axes(self, shape: Shape) -> Sequence[Axes]:
        size = bisect.bisect([500, 2000, 10_000], shape.rows)
        batch, units = (32, 64, 128, 256)[size], (64, 64, 64, 128)[size]
        usual = 3 if shape.rows < 10_000 else 1
        members = shape.by_effort(1, usual, 2 * usual if shape.repeated else 3)
        training: Axes = {
            "learning_rate_init": [0.01],
            "batch_size": [batch],
            "max_iter": [_usual_epochs(shape.rows) * 2],
            "n_networks": [members],
        }
        if shape.rows < 40:  # a handful of held-out rows would say nothing about when to stop
            training = {**training, "validation_fraction": [0]}
        # Layers, units, and the decay per epoch: alpha acts on every batch.
        designs = shape.by_spare_time(
            [(2, units, 1.0)],
            [(1 if size < 2 else 2, 64, 3.0), (2, units, 0.7)],
            [(1, 64, 6.0), (1, 64, 1.0), (2, units, 3.0), (2, units, 0.5), (3, 128, 1.0)],
        )
        products: list[Axes] = [
            {
                "hidden_layers": [layers],
                "hidden_units": [width],
                "alpha": [float(f"{decay * min(batch / shape.rows, 1):.1g}")],
                **training,
            }
            for layers, width, decay in designs
        ]
        if count := _ramp_count(shape):
            products[-1] = {**products[-1], "n_ramps": [count]}
        return products

    def cost(self, shape: Shape, path: Path) -> Cost:
        # Categories get no ramps, and numbers with few values get few.
        width = shape.width + 2 * shape.columns * path["n_ramps"] // 3
        sizes = _sizes(width, path.settings[0], max(shape.classes, 1))
        count, batch = _parameter_count(sizes), min(path["batch_size"], shape.rows)
        best_epoch = min(_usual_epochs(shape.rows), 15)
        epochs = min(path["max_iter"], best_epoch + path["n_iter_no_change"])
        if not path["validation_fraction"]:
            epochs = path["max_iter"]
        per_row = 1e-7 + count * (1e-10 + 1e-9 / batch)
        memory = 40 * count + 8 * batch * len(sizes) * max(sizes) + 24 * shape.rows * width
        return Cost(path["n_networks"] * (1e-3 + epochs * shape.rows * per_row), memory / 1e6)

    def fit(self, train: TrainingSet, path: Path, seed: int) -> "Networks":
        view = train.shared(standard)
        bends = train.shared(ramps, path["n_ramps"]) if path["n_ramps"] else None
        inputs = _inputs(train.encoded(view), bends, train.features.numbers)
        if train.classes:
            present, targets = np.unique(train.target, return_inverse=True)
            shift, scale = np.full(train.classes, -np.inf), float(len(present) > 1)
            shift[present] = 0.0
        else:
            targets, centre, scale = standard_target(train)
            present, shift = np.array([0]), np.array([centre])
        setting = path.settings[0]
        sizes = _sizes(inputs.shape[1], setting, len(present))
        rng = np.random.default_rng(seed)
        members = [
            _trained(train, inputs, targets, sizes, setting, rng)
            for _ in range(setting["n_networks"])
        ]
        return Networks(view, sizes, np.array(members), present, shift, scale, bends)


@storable("networks")
@dataclass(frozen=True)
class Networks:
    """Scores are `shift` + `scale` × the mean of the networks' outputs."""

    view: Standard
    sizes: tuple[int, ...]
    members: Annotated[Array, "finite _ _"]  # networks × parameters
    present: Annotated[Array, "index _ < outputs"]  # the class of each output
    shift: Annotated[Array, "known outputs"]
    scale: float
    ramps: Ramps | None = None

    def predict(self, test: Rows) -> Array:
        encoded = test.encoded(self.view)
        scores = np.tile(self.shift, (len(test), 1))
        for start in range(0, len(test), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            inputs = _inputs(encoded[rows], self.ramps, test.features.numbers[rows])
            outputs = np.mean([self._outputs(member, inputs) for member in self.members], axis=0)
            scores[rows, self.present] += self.scale * outputs.astype(float)
        return scores[None]

    def pick(self, index: int) -> "Networks":
        return self

    def _outputs(self, parameters: Array, signal: Array) -> Array:
        for depth, layer in enumerate(_layers(parameters, self.sizes)):
            signal = (np.maximum(signal, 0) if depth else signal) @ layer[:-1] + layer[-1]
        return signal


def _usual_epochs(rows: int) -> int:
    return 30 if rows < 100_000 else 10


def _sizes(inputs: int, setting: Setting, outputs: int) -> tuple[int, ...]:
    return (inputs, *[setting["hidden_units"]] * setting["hidden_layers"], outputs)


def _ramp_count(shape: Shape) -> int:
    """For each number, in the largest default network. Classes gain nothing from them."""
    if shape.classes:
        return 0
    count = int(min(MOST_RAMPS, MOST_RAMP_CELLS / shape.rows) / max(shape.columns, 1))
    return min(count, 32) if count >= 6 else 0


def _inputs(standardised: Array, bends: Ramps | None, numbers: Array) -> Array:
    inputs = softened(standardised, np.float32)
    if bends is not None:
        inputs = np.hstack([inputs, RAMP_HEIGHT * bends.apply(numbers)])
    return inputs if inputs.shape[1] else np.zeros((len(inputs), 1), np.float32)


def _layers(parameters: Array, sizes: Sequence[int]) -> Iterator[Array]:
    """A view of each layer's weights, with its biases as the last row."""
    end = 0
    for fan_in, fan_out in itertools.pairwise(sizes):
        start, end = end, end + (fan_in + 1) * fan_out
        yield parameters[start:end].reshape(fan_in + 1, fan_out)


def _parameter_count(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in itertools.pairwise(sizes))


def _stopping_split(train: TrainingSet, share: float, rng: np.random.Generator) -> Split:
    """The rows to learn from, and those that say when to stop. Groups stay whole."""
    split = set_aside(Population(train.strata, train.groups), share, rng)
    return split if len(split.train) else Split(split.test, split.train)


def _trained(
    train: TrainingSet,
    inputs: Array,
    targets: Array,
    sizes: tuple[int, ...],
    setting: Setting,
    rng: np.random.Generator,
) -> Array:
    """The parameters of one network."""
    split = _stopping_split(train, setting["validation_fraction"], rng)
    order = split.train.copy()
    batch = min(setting["batch_size"], len(order))
    batches = math.ceil(len(order) / batch)
    state = _initial_state(sizes, setting["alpha"], rng)
    signals, errors = np.empty((2, len(sizes), batch * max(sizes)), np.float32)
    progress = np.array([0.0, np.inf, 0.0])
    rows = inputs, targets.astype(np.float32), train.weights.astype(np.float32), order, split.test
    network = np.array(sizes), state, signals, errors
    steps = batch, float(setting["learning_rate_init"]), min(5.0 * batches, 1000.0)
    last, patience = setting["max_iter"] * batches, setting["n_iter_no_change"]
    while progress[STEPS] < last and progress[STALE_EPOCHS] < patience:
        train.checkpoint()
        until = min(int(progress[STEPS]) + WORK_A_CALL // (state.shape[1] * (batch + 10)) + 1, last)
        train_network(*rows, *network, progress, *steps, patience, until, int(rng.integers(2**62)))
    if not np.isfinite([progress[LOWEST_LOSS], state[BEST].sum()]).all():
        raise CannotFitError("training diverged: use a smaller learning_rate_init")
    return np.array(state[BEST])


def _initial_state(sizes: tuple[int, ...], alpha: float, rng: np.random.Generator) -> Array:
    state = np.zeros((DECAY + 1, _parameter_count(sizes)), np.float32)
    layers = zip(_layers(state[CURRENT], sizes), _layers(state[DECAY], sizes), strict=True)
    for layer, decay in layers:
        layer[:] = rng.uniform(-1, 1, layer.shape) * math.sqrt(6 / sum(layer.shape))
        decay[:-1] = alpha
    return state
