"""A multi-layer perceptron. One run of training serves every number of epochs."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array, slices
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.network_training import (
    BEND,
    MOST_AXES,
    Scales,
    layers,
    parameter_count,
    rotated_sides,
    trained,
)
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.ramps import Ramps, ramps
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, softened, standard, standard_target

ROWS_AT_ONCE = 4096
RATE = 0.025  # in the default grid
RAMP_HEIGHT = 0.6  # beside standardised numbers
FIRST_RAMP_SCALE = 0.15
TWIN_SPREAD = 0.6  # a number's scale slows once another leaves less of its spread unexplained
MOST_RAMP_CELLS = 25e6  # in the default grid


class Network(Learner):
    """Dense layers trained by SOAP or Adam, with a learned scale for each input.

    Settings: `hidden_layers` of `hidden_units` each, with an `activation`; `solver`,
    `learning_rate_init` and `batch_size`; `max_iter`, the most epochs; `alpha`, `weight_decay` and
    `label_smoothing`, which regularise; `scale_rate`, how fast the inputs' scales are learned;
    `validation_fraction`, held out to stop early (0 turns that off) after `n_iter_no_change` epochs
    with no gain; `n_networks`, how many are averaged, each holding out its own rows; `n_ramps`,
    piecewise-linear inputs that are added for each number.
    """

    name = "network"
    summary = "a small neural network (multi-layer perceptron)"
    parameters: ClassVar = {
        "hidden_layers": Parameter("how many hidden layers", 1, 1, 16, whole=True),
        "hidden_units": Parameter("units in each hidden layer", 100, 1, 4096, whole=True),
        "alpha": Parameter("L2 penalty", 1e-4, 0, 1e6, larger_is_simpler=True),
        "learning_rate_init": Parameter("the step size", 1e-3, 0, 1, above_low=True),
        "batch_size": Parameter("rows in each step", 200, 1, whole=True),
        "max_iter": Parameter("the most epochs", 200, 1, 1e6, whole=True),
        "validation_fraction": Parameter("share held out to stop early; 0 for none", 0.1, 0, 0.5),
        "n_iter_no_change": Parameter(
            "epochs with no gain before stopping", 10, 1, 1e6, whole=True
        ),
        "n_networks": Parameter("how many networks are averaged", 1, 1, 100, whole=True),
        "n_ramps": Parameter("inputs added for each number, one a quantile", 0, 0, 256, whole=True),
        "activation": Parameter(
            "smooth is ReLU with a rounded corner", "relu", words=("relu", "smooth")
        ),
        "solver": Parameter("soap is Adam along principal axes", "adam", words=("adam", "soap")),
        "scale_rate": Parameter("step size for each input's log scale; 0 for none", 0, 0, 0.3),
        "weight_decay": Parameter(
            "decoupled weight decay, as in AdamW", 0, 0, 1, larger_is_simpler=True
        ),
        "label_smoothing": Parameter("share of each label spread over all classes", 0, 0, 0.5),
    }
    along = ("max_iter",)
    averages = "n_networks"
    time_share = 5.0
    blend_prior = 5.0
    likes = ("transform", "select", "pca")

    def axes(self, shape: Shape) -> Sequence[Axes]:
        epochs = shape.by_effort(12, 20, 32) // (1 if shape.rows < 100_000 else 2)
        longest = epochs * self.slowing("learning_rate_init", RATE)
        stops = {math.ceil(most / part) for most in (epochs, longest) for part in (8, 4, 2, 1)}
        # For the same time, more epochs beat more units, until there are many rows or classes.
        size = shape.by_effort(0, 1, 2) + (shape.rows >= 5000) + (shape.classes >= 10)
        axes: Axes = {
            "hidden_layers": [2],
            "hidden_units": [(32, 48, 64, 96, 128)[size]],
            "activation": ["smooth"],
            "solver": ["soap"],
            "learning_rate_init": [RATE],
            "scale_rate": [0.05],
            "weight_decay": [0.05],
            "batch_size": [(64, 128, 256, 512)[bisect.bisect([2000, 8000, 50_000], shape.rows)]],
            "max_iter": sorted(stops),
            "n_ramps": [_ramp_count(shape)],
        }
        if shape.classes:
            axes = {**axes, "label_smoothing": [0.01]}
        # The folds choose the epochs, unless the user has said something about stopping.
        if self.given.keys().isdisjoint({"max_iter", "n_iter_no_change"}) or shape.rows < 40:
            axes = {**axes, "validation_fraction": [0]}
        # Ramps cost accuracy where the truth is smooth, as it often is for measured numbers.
        measured = not shape.classes and shape.width == shape.columns and shape.rows >= 1000
        both = shape.by_effort(False, measured, True)
        return [{**axes, "n_ramps": [0]}, axes] if both else [axes]

    def cost(self, shape: Shape, path: Path) -> Cost:
        # Categories get no ramps, and numbers with few values get few.
        width = shape.width + 2 * shape.columns * path["n_ramps"] // 3
        sizes = _sizes(width, path.settings[0], max(shape.classes, 1))
        count, batch = parameter_count(sizes), min(path["batch_size"], shape.rows)
        epochs = max(path.values("max_iter"))
        if path["validation_fraction"]:
            epochs = min(epochs, 15 + path["n_iter_no_change"])
        sides = rotated_sides(sizes, path.settings[0]).astype(float)
        rotating = sides.sum(axis=1) @ np.multiply(sizes[:-1], sizes[1:])
        per_row = 2e-7 + count * (8e-11 + 1e-9 / batch) + 7e-11 * rotating / batch
        seconds = 1e-3 + 5e-7 * np.square(sides).sum() + epochs * shape.rows * per_row
        memory = 40 * count + 12 * batch * len(sizes) * max(sizes) + 24 * shape.rows * width
        return Cost(path["n_networks"] * float(seconds), memory / 1e6)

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
        scales = _scales(inputs, view, setting["scale_rate"])
        epochs, places = np.unique(path.values("max_iter"), return_inverse=True)
        runs = [
            list(trained(train, inputs, targets, scales, sizes, setting, epochs.tolist(), rng))
            for rng in np.random.default_rng(seed).spawn(setting["n_networks"])
        ]
        members = np.array([run[place] for place in places for run in runs])
        smooth = setting["activation"] == "smooth"
        return Networks(view, sizes, members, present, shift, scale, bends, smooth, len(path))


@storable("networks")
@dataclass(frozen=True)
class Networks:
    """Scores are `shift` + `scale` × the mean of the networks' outputs."""

    view: Standard
    sizes: tuple[int, ...]
    members: Annotated[Array, "finite _ _"]  # each setting's networks in turn × parameters
    present: Annotated[Array, "index _ < outputs"]  # the class of each output
    shift: Annotated[Array, "known outputs"]
    scale: float
    ramps: Ramps | None = None
    smooth: bool = False
    settings: int = 1

    def check(self) -> None:
        shared_out = self.settings > 0 and len(self.members) % self.settings == 0
        require(shared_out, "the settings do not have equally many networks")

    def predict(self, test: Rows) -> Array:
        encoded = test.encoded(self.view)
        scores = np.tile(self.shift, (self.settings, len(test), 1))
        for rows in slices(len(test), ROWS_AT_ONCE):
            inputs = _inputs(encoded[rows], self.ramps, test.features.numbers[rows])
            if len(self.shift) == 1:  # in float32, a price's cents would depend on its batch
                inputs = inputs.astype(float)
            for own, members in zip(scores, np.split(self.members, self.settings), strict=True):
                outputs = np.mean([self._outputs(member, inputs) for member in members], axis=0)
                own[rows, self.present] += self.scale * outputs.astype(float)
        return scores

    def pick(self, index: int) -> "Networks":
        return replace(self, members=np.split(self.members, self.settings)[index], settings=1)

    def _outputs(self, parameters: Array, signal: Array) -> Array:
        for depth, layer in enumerate(layers(parameters, self.sizes)):
            if depth:
                signal = _smooth_relu(signal) if self.smooth else np.maximum(signal, 0)
            signal = signal @ layer[:-1]
            signal += layer[-1]
        return signal


def _smooth_relu(signal: Array) -> Array:
    """Like GELU, with a cubic in place of the normal distribution function."""
    along = signal / BEND
    along.clip(-1, 1, out=along)
    gate: Array = -0.25 * along  # signal × (0.5 + along × (0.75 - along² / 4)), in place
    gate *= along
    gate += 0.75
    gate *= along
    gate += 0.5
    gate *= signal
    return gate


def _sizes(inputs: int, setting: Setting, outputs: int) -> tuple[int, ...]:
    return (inputs, *[setting["hidden_units"]] * setting["hidden_layers"], outputs)


def _ramp_count(shape: Shape) -> int:
    """For each number, in the default grid."""
    in_all = min(shape.by_effort(64, 110, 150), MOST_RAMP_CELLS / shape.rows)
    count = int(in_all / max(shape.columns, 1))
    return min(count, 24) if count >= 2 else 0


def _scales(inputs: Array, view: Standard, rate: float) -> Scales:
    """Ramps start faint, and grow only where they help.

    What matters in a spectrum is small differences between near twins, which jitter in their
    scales would drown. So a number's scale moves more slowly the better another predicts it.
    """
    first, rates = np.ones(inputs.shape[1]), np.full(inputs.shape[1], rate, np.float32)
    if rate:
        first[max(view.width, 1) :] = FIRST_RAMP_SCALE
    if rate and 1 < len(view.centre) < MOST_AXES:
        numbers = inputs[:, : len(view.centre)]
        products = numbers.T @ numbers
        lengths = np.sqrt(products.diagonal()) + 1e-6
        likeness = products / lengths / lengths[:, None] - np.eye(len(lengths))
        unexplained = np.sqrt(1 - np.square(likeness).max(axis=1).clip(0, 1))
        rates[: len(lengths)] *= np.minimum(unexplained / TWIN_SPREAD, 1)
    return Scales(first, rates)


def _inputs(standardised: Array, bends: Ramps | None, numbers: Array) -> Array:
    inputs = softened(standardised, np.float32)
    if bends is not None:
        climbed = bends.apply(numbers)
        joined = np.empty((len(inputs), inputs.shape[1] + climbed.shape[1]), np.float32)
        inputs = np.concatenate([inputs, RAMP_HEIGHT * climbed], axis=1, out=joined)  # by rows
    return inputs if inputs.shape[1] else np.zeros((len(inputs), 1), np.float32)
