import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.neural_network import MLPClassifier, MLPRegressor

from outsample.kernels.backpropagation import BEST, CURRENT, DECAY, train_network
from outsample.learners import network
from outsample.learners.base import Shape
from outsample.learners.network import Network
from tests.tables import predictions, rows, training

SIZES = (3, 5, 4)


def curved(size, classes):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (size, 3))
    y = X[:, 0] * X[:, 1] + 0.03 * rng.normal(size=size)
    return X, np.digitize(y, [-0.1, 0.1]) if classes else 1e4 + 100 * y


def naive_loss(parameters, sizes, X, y, weights, decay):
    signal = X
    for depth, layer in enumerate(network._layers(parameters, sizes)):
        signal = (np.maximum(signal, 0) if depth else signal) @ layer[:-1] + layer[-1]
    if sizes[-1] == 1:
        losses = (signal[:, 0] - y) ** 2 / 2
    else:
        losses = -log_softmax(signal, axis=1)[np.arange(len(y)), y]
    return (weights @ losses + decay @ parameters**2 / 2) / len(y)


def run_kernel(state, sizes, X, y, weights, learn, held_out, steps, patience=1000):
    single = [np.asarray(array, np.float32) for array in (X, y, weights)]
    room = np.empty((2, len(sizes), len(learn) * max(sizes)), np.float32)
    progress = np.array([0.0, np.inf, 0.0])
    layout = np.array(sizes), state, *room, progress
    train_network(*single, learn, held_out, *layout, len(learn), 0.01, 3.0, patience, steps, 0)
    return progress


@pytest.mark.parametrize("outputs", [3, 1])
def test_steps_equal_a_naive_adam_on_numerical_gradients(outputs):
    rng, sizes = np.random.default_rng(0), (*SIZES, outputs)
    X, y, weights = rng.normal(size=(20, 3)), rng.integers(0, 3, 20), rng.uniform(0.5, 2, 20)
    state = network._initial_state(sizes, 0.3, rng)
    expected, momentum, squares = state[CURRENT].astype(float), 0, 0
    for step in range(1, 6):
        above, below = (
            np.array([naive_loss(near, sizes, X, y, weights, state[DECAY]) for near in nearby])
            for nearby in (expected + nudge * np.eye(len(expected)) for nudge in (1e-6, -1e-6))
        )
        gradient = (above - below) / 2e-6
        momentum, squares = 0.9 * momentum + 0.1 * gradient, 0.999 * squares + 0.001 * gradient**2
        size = 0.01 * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        expected -= size * momentum / (np.sqrt(squares) + 1e-8)
    run_kernel(state, sizes, X, y, weights, np.arange(20), np.arange(0), steps=5)
    np.testing.assert_allclose(state[CURRENT], expected, atol=1e-5)


def test_training_on_noise_stops_early_and_keeps_the_best_parameters():
    rng, sizes = np.random.default_rng(0), (3, 50, 2)
    X, y, ones = rng.normal(size=(90, 3)), rng.integers(0, 2, 90), np.ones(90)
    state = network._initial_state(sizes, 0.0, rng)
    steps, lowest, _ = run_kernel(
        state, sizes, X, y, ones, np.arange(30), np.arange(30, 90), 999, 20
    )
    best, last = (
        naive_loss(state[row], sizes, X[30:], y[30:], ones[30:], state[DECAY])
        for row in (BEST, CURRENT)
    )
    assert steps < 200
    assert best == pytest.approx(lowest, rel=1e-5)
    assert best < last


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [3, 0])
def test_it_learns_a_curved_signal_as_well_as_scikit_learn(classes):
    X, y = curved(1500, classes)
    setting = {"learning_rate_init": 0.01, "batch_size": 64, "max_iter": 40}
    ours = predictions(Network(**setting), training(X[:1000], y[:1000]), rows(X[1000:]))[0]
    X = X / X[:1000].std(axis=0)
    if classes:
        peer = MLPClassifier(**setting, random_state=0).fit(X[:1000], y[:1000])
        assert (ours.argmax(axis=1) == y[1000:]).mean() > peer.score(X[1000:], y[1000:]) - 0.02
    else:
        peer = MLPRegressor(**setting, random_state=0).fit(X[:1000], (y[:1000] - 1e4) / y.std())
        skill = 1 - ((ours[:, 0] - y[1000:]) ** 2).mean() / y[1000:].var()
        assert skill > peer.score(X[1000:], (y[1000:] - 1e4) / y.std()) - 0.01


@pytest.mark.parametrize("count", [1, 2, 30])
def test_a_group_is_never_on_both_sides_of_the_stopping_split(count, monkeypatch):
    X, y = curved(120, classes=3)
    groups, splits = np.arange(120) % count, []

    def spy(*arguments):
        splits.append((set(groups[arguments[3]]), set(groups[arguments[4]])))
        train_network(*arguments)

    monkeypatch.setattr(network, "train_network", spy)
    learner = Network(validation_fraction=0.5, n_networks=3, max_iter=2)
    predictions(learner, training(X, y, groups=groups), rows(X))
    assert len(splits) == 3
    for learned, held_out in splits:
        assert not learned & held_out
        assert (len(learned), len(held_out)) == (count - count // 2, count // 2)


def test_a_long_fit_looks_at_the_clock_between_batches(monkeypatch):
    monkeypatch.setattr(network, "WORK_A_CALL", 1)
    looks = []
    train = training(*curved(100, classes=3), checkpoint=lambda: looks.append(1))
    predictions(Network(batch_size=10, max_iter=2, validation_fraction=0), train, train)
    assert len(looks) >= 20


def test_the_seed_alone_decides_the_fit():
    train = training(*curved(100, classes=0))
    first, again, other = (predictions(Network(), train, train, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_ramps_let_it_follow_a_jagged_effect():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(24, size=900), rng.normal(size=900)])
    y = rng.normal(size=24)[X[:, 0].astype(int)] + X[:, 1]
    learner = Network(n_ramps=[0, 32], learning_rate_init=0.01, batch_size=32, max_iter=30)
    scores = predictions(learner, training(X[:600], y[:600]), rows(X[600:]))[..., 0]
    plain, ramped = ((scores - y[600:]) ** 2).mean(axis=1)
    assert ramped < plain / 5


@pytest.mark.parametrize(
    ("classes", "size", "columns", "expected"),
    [
        (0, 1000, 10, 32),
        (0, 1000, 50, 10),
        (0, 1000, 500, 0),
        (0, 1_000_000, 10, 0),
        (2, 1000, 10, 0),
    ],
)
def test_the_default_grid_has_as_many_ramps_as_the_table_can_afford(
    classes, size, columns, expected
):
    grid = Network().grid(Shape(size, size, columns, columns, classes))
    assert {setting.get("n_ramps", 0) for setting in grid} == {0, expected}
