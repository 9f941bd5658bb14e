import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from outsample.errors import CannotFitError
from outsample.kernels.backpropagation import train_network
from outsample.learners import network_training
from outsample.learners.base import Shape
from outsample.learners.network import Network
from tests.tables import predictions, rows, shape_of, training


def curved(size, classes):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (size, 3))
    y = X[:, 0] * X[:, 1] + 0.03 * rng.normal(size=size)
    return X, np.digitize(y, [-0.1, 0.1]) if classes else 1e4 + 100 * y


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

    monkeypatch.setattr(network_training, "train_network", spy)
    learner = Network(validation_fraction=0.5, n_networks=3, max_iter=1)
    predictions(learner, training(X, y, groups=groups), rows(X))
    assert len(splits) == 3
    for learned, held_out in splits:
        assert not learned & held_out
        assert (len(learned), len(held_out)) == (count - count // 2, count // 2)


def test_a_long_fit_looks_at_the_clock_between_batches(monkeypatch):
    monkeypatch.setattr(network_training, "WORK_A_CALL", 1)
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


def default_error(X, y, **changes):
    """The least held-out squared error over the default grid, as a share of the variance."""
    train = training(X[:-300], y[:-300])
    grid = Network(**changes).grid(shape_of(train))
    scores = predictions(Network(), train, rows(X[-300:]), grid)[..., 0]
    return ((scores - y[-300:]) ** 2).mean(axis=1).min() / y.var()


def test_learned_scales_find_the_few_columns_that_matter():
    X = np.random.default_rng(0).uniform(-1, 1, (1500, 30))
    y = np.sin(4 * X[:, 0]) * X[:, 1]
    assert default_error(X, y) < default_error(X, y, scale_rate=0) / 3


def test_soap_reads_a_faint_band_in_a_spectrum():
    rng, waves = np.random.default_rng(0), np.linspace(0, 1, 40)
    y, level, tilt = rng.normal(size=(3, 1200, 1))
    X = level + tilt * waves + 0.02 * y * np.sin(9 * waves) + 1e-3 * rng.normal(size=(1200, 40))
    plain = {"n_ramps": 0}
    assert (
        default_error(X, y[:, 0], **plain) < default_error(X, y[:, 0], solver="adam", **plain) / 3
    )


def test_just_outside_the_training_range_it_stays_near_the_truth():
    rng = np.random.default_rng(0)
    X, beyond = rng.uniform(-1, 1, (600, 3)), rng.choice([-1.2, 1.2], (50, 3))
    X, beyond = np.column_stack([X, X[:, 0]]), np.column_stack([beyond, 0.9 * beyond[:, 0]])
    train = training(X, X[:, 0] + X[:, 1] + 0.1 * rng.normal(size=600))
    scores = predictions(Network(), train, rows(beyond), Network().grid(shape_of(train)))
    assert np.abs(scores[-1, :, 0] - beyond[:, :2].sum(axis=1)).max() < 0.8


@pytest.mark.parametrize("held_out", [0, 0.3])
def test_one_run_gives_each_number_of_epochs_exactly(held_out):
    train = training(*curved(100, classes=3))
    learner = Network(solver="soap", batch_size=30, n_networks=2, validation_fraction=held_out)
    grid = learner.with_values(max_iter=[7, 2, 4]).given_grid()
    assert len(learner.paths(grid)) == 1
    alone = [predictions(learner, train, train, [setting])[0] for setting in grid]
    np.testing.assert_array_equal(predictions(learner, train, train, grid), alone)


@pytest.mark.parametrize(
    ("given", "share"), [({}, 0), ({"max_iter": 500}, 0.1), ({"n_iter_no_change": 3}, 0.1)]
)
def test_it_stops_early_when_the_folds_do_not_choose_the_epochs(given, share):
    learner = Network(**given)
    (path,) = learner.paths(learner.grid(Shape(1000, 1000, 5, 5, 2)))
    assert path["validation_fraction"] == share


def test_a_run_that_diverges_says_so(monkeypatch):
    def diverging(*arguments):
        train_network(*arguments)
        arguments[6][:] = np.nan

    monkeypatch.setattr(network_training, "train_network", diverging)
    train = training(*curved(100, classes=0))
    with pytest.raises(CannotFitError, match="smaller learning_rate_init"):
        predictions(Network(solver="soap", validation_fraction=0), train, train)


@pytest.mark.parametrize(
    ("size", "columns", "expected"), [(1000, 3, 24), (1000, 20, 5), (1000, 500, 0), (10**7, 10, 0)]
)
def test_the_default_grid_has_as_many_ramps_as_the_table_can_afford(size, columns, expected):
    grid = Network().grid(Shape(size, size, columns, columns, 0))
    assert {setting["n_ramps"] for setting in grid} == {0, expected}
