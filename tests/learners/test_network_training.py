import numpy as np
import pytest
from scipy.special import log_softmax

from outsample.kernels.backpropagation import CURRENT, PENALTY
from outsample.learners import network_training
from outsample.learners.network import Network
from outsample.learners.network_training import Scales, initial_state, layers, trained
from tests.tables import training

EVERYTHING = {"activation": "smooth", "scale_rate": 0.05, "weight_decay": 0.5}


def naive_outputs(parameters, sizes, signal, activation):
    for depth, layer in enumerate(layers(parameters, sizes)):
        if depth and activation == "relu":
            signal = np.maximum(signal, 0)
        elif depth:
            rise = (signal / network_training.BEND / 2 + 0.5).clip(0, 1)
            signal = signal * (3 * rise**2 - 2 * rise**3)
        signal = signal @ layer[:-1] + layer[-1]
    return signal


def naive_losses(outputs, y, smoothing=0):
    if outputs.shape[1] == 1:
        return (outputs[:, 0] - y) ** 2 / 2
    labels = (1 - smoothing) * np.eye(outputs.shape[1])[y] + smoothing / outputs.shape[1]
    return -(labels * log_softmax(outputs, axis=1)).sum(axis=1)


def numerical_gradient(loss, point):
    nudges = 1e-6 * np.eye(len(point))
    return np.array([loss(point + nudge) - loss(point - nudge) for nudge in nudges]) / 2e-6


class NaiveSolver:
    """Adam or SOAP for one matrix, with its momentum kept in the matrix's own coordinates."""

    def __init__(self, shape, soap, rotated):
        self.inertia, self.damping = network_training.SOLVERS["soap" if soap else "adam"][:2]
        self.rotated = [side for side in rotated if soap]
        self.axes, self.scatter = [np.eye(size) for size in shape], [0, 0]
        self.momentum, self.squares = np.zeros((2, *shape))

    def direction(self, gradient, done):
        if done in (5, 15):
            changes = [np.eye(len(axes)) for axes in self.axes]
            for side in self.rotated:
                axes = np.linalg.eigh(self.scatter[side])[1]
                changes[side], self.axes[side] = axes.T @ self.axes[side], axes
                self.scatter[side] = self.scatter[side] * network_training.SCATTER_KEPT
            self.squares = changes[0] ** 2 @ self.squares @ changes[1].T ** 2
        if done % 4 == 0:
            products = gradient @ gradient.T, gradient.T @ gradient
            self.scatter = [old + new for old, new in zip(self.scatter, products, strict=True)]
        left, right = self.axes
        self.momentum = 0.9 * self.momentum + 0.1 * gradient
        self.squares += (1 - self.inertia) * ((left.T @ gradient @ right) ** 2 - self.squares)
        spread = np.sqrt(self.squares) + 1e-8 + self.damping * np.sqrt(self.squares.mean())
        size = np.sqrt(1 - self.inertia ** (done + 1)) / (1 - 0.9 ** (done + 1))
        return size * left @ (left.T @ self.momentum @ right / spread) @ right.T


def run(train, sizes, epochs, **settings):
    setting = Network().with_defaults({"learning_rate_init": 0.01, **settings})
    scales = Scales(np.ones(sizes[0]), np.full(sizes[0], setting["scale_rate"], np.float32))
    X, rng = train.features.numbers.astype(np.float32), np.random.default_rng(1)
    return setting, list(trained(train, X, train.target, scales, sizes, setting, epochs, rng))


@pytest.mark.parametrize("outputs", [3, 1])
@pytest.mark.parametrize(
    "settings", [{}, EVERYTHING, {**EVERYTHING, "solver": "soap", "label_smoothing": 0.2}]
)
def test_steps_equal_a_naive_solver_on_numerical_gradients(outputs, settings, monkeypatch):
    # The first turn waits for two gradients, so that the principal axes are unique.
    monkeypatch.setattr(network_training, "FIRST_TURN", 5)
    rng, sizes = np.random.default_rng(0), (2, 3, 2, outputs)
    X, y = rng.normal(size=(20, 2)), rng.integers(0, 3, 20)
    train = training(X, y, weights=rng.uniform(0.5, 2, 20))
    state = initial_state(sizes, np.ones(2), 0.3, rng)
    monkeypatch.setattr(network_training, "initial_state", lambda *_: state.copy())
    setting, (found,) = run(train, sizes, [17], validation_fraction=0, **settings)

    def loss(point):
        scores = naive_outputs(point, sizes, X * np.exp(point[-2:]), setting["activation"])
        losses = naive_losses(scores, y, setting["label_smoothing"])
        return (train.weights @ losses + state[PENALTY] @ point**2 / 2) / len(y)

    soap = setting["solver"] == "soap"
    current = average = state[CURRENT].astype(float)
    shapes = [*(layer.shape for layer in layers(current, sizes)), (2, 1)]
    sides = (0, 1), (0, 1), (0,), ()
    solvers = [NaiveSolver(shape, soap, own) for shape, own in zip(shapes, sides, strict=True)]
    for done in range(17):
        gradient = numerical_gradient(loss, np.append(current[:-2], np.log(current[-2:])))
        parts = zip(solvers, [*layers(gradient, sizes), gradient[-2:, None]], strict=True)
        direction = np.concatenate([solver.direction(part, done).ravel() for solver, part in parts])
        warmth = min((done + 1) / 10, 1) if soap else 1
        steps = np.append(0.01 * direction[:-2], setting["scale_rate"] * (direction * current)[-2:])
        current = current - warmth * (steps + 0.01 * setting["weight_decay"] * current)
        average = average + (0.2 + 0.8 * 4 / (done + 4)) * (current - average)
    next(layers(average, sizes))[:-1] *= average[-2:, None]
    np.testing.assert_allclose(found, average[:-2], atol=1e-4)


def test_training_on_noise_stops_early_and_keeps_the_best_parameters():
    rng, sizes = np.random.default_rng(0), (3, 50, 2)
    X, y = rng.normal(size=(90, 3)), rng.integers(0, 2, 90)
    train = training(X, y)
    held_out = network_training._stopping_split(train, 0.5, np.random.default_rng(1)).test
    _, kept = run(train, sizes, range(1, 300), validation_fraction=0.5, n_iter_no_change=20)
    losses = [
        naive_losses(naive_outputs(parameters, sizes, X[held_out], "relu"), y[held_out]).mean()
        for parameters in kept
    ]
    assert (np.diff(losses) < 1e-6).all()
    np.testing.assert_array_equal(kept[150], kept[-1])
