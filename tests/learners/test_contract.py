"""What every learner in the catalogue promises. Those that need a whole study are in
tests/study/test_contract.py; agreement with other implementations is in each learner's own file."""

import gc
import json
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from outsample.errors import CannotFitError
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.learners.steps import fit_path
from outsample.storage.values import pack, unpack
from tests import tables
from tests.tables import features, mixed, predictions, rows, shape_of

TRAIN, TEST = np.arange(110), np.arange(110, 160)
RANKERS = [name for name in CATALOGUE if learner_class(name).tasks == ("rank",)]


def pytest_generate_tests(metafunc):
    if "learner" in metafunc.fixturenames:
        for_rankers = getattr(metafunc.function, "for_rankers", True)
        cases = [
            pytest.param(learner_class(name)(), classes, id=f"{name}-{classes}")
            for name in CATALOGUE
            for classes in (2, 3, 0)
            if _takes(name, classes) and (name not in RANKERS or for_rankers)
        ]
        metafunc.parametrize(("learner", "classes"), cases)


def not_for_rankers(test):
    """For a promise about the level of scores, which means nothing in a ranking."""
    test.for_rankers = False
    return test


def _takes(name, classes):
    """A ranker takes the numeric cases, with the target as relevance."""
    learner = learner_class(name)()
    suited = learner.unsuited("classify" if classes else "rank") is None
    return suited and (classes <= 2 or learner.takes_many_classes)


def training(X, y, classes, **roles):
    """Rows with a numeric target come in interleaved queries of ten, which only rankers read."""
    queries = None if classes else np.arange(len(y)) % max(len(y) // 10, 1)
    return tables.training(X, y, classes, queries=queries, **roles)


def split(classes, **roles):
    X, y = mixed(classes=classes)
    return training(X.take(TRAIN), y[TRAIN], classes, **roles), X.take(TEST), y[TEST]


def default_predictions(learner, train, test):
    return predictions(learner, train, rows(test), learner.grid(shape_of(train)))


def comparable(learner, scores):
    return scores if learner.votes or scores.shape[-1] == 1 else softmax(scores, axis=-1)


def assert_usable(learner, scores, size, classes):
    assert scores.shape[1:] == (size, classes or 1)
    assert np.isfinite(comparable(learner, scores)).all()
    if classes and learner.votes:
        np.testing.assert_allclose(scores.sum(axis=-1), 1, atol=1e-4)


def test_it_learns_a_plain_signal(learner, classes):
    train, test, truth = split(classes)
    scores = default_predictions(learner, train, test)
    assert_usable(learner, scores, len(test), classes)
    if classes:
        skill = (scores.argmax(axis=-1) == truth).mean(axis=1).max() - 1 / classes
    elif learner.name in RANKERS:
        skill = max(np.corrcoef(each, truth)[0, 1] for each in scores[..., 0]) - 0.5
    else:
        skill = 1 - ((scores[..., 0] - truth) ** 2).mean(axis=1).min() / truth.var()
    assert (skill > 0.2) == learner.uses_features


def test_a_prediction_does_not_depend_on_the_other_held_out_rows(learner, classes):
    train, test, _ = split(classes)
    changed = test.numbers.copy()
    changed[10:] = changed[10:] * -50 + 7
    before = default_predictions(learner, train, test)
    after = default_predictions(learner, train, replace(test, numbers=changed))
    np.testing.assert_array_equal(before[:, :10], after[:, :10])


def test_levels_found_only_in_held_out_rows_never_change_a_fit(learner, classes):
    X, y = mixed(classes=classes)
    spread = features(X.numbers, np.where(X.codes < 0, -1, 2 * X.codes + 1), [5, 12])
    plain, wider = (
        default_predictions(
            learner, training(table.take(TRAIN), y[TRAIN], classes), table.take(TEST)
        )
        for table in (X, spread)
    )
    np.testing.assert_array_equal(plain, wider)


def test_an_unseen_level_is_predicted_like_a_missing_one(learner, classes):
    X, y = mixed(classes=classes)
    X = features(X.numbers, X.codes, [3, 5])
    train, test = training(X.take(TRAIN), y[TRAIN], classes), X.take(TEST)
    unseen, missing = test.codes.copy(), test.codes.copy()
    unseen[:, 0], missing[:, 0] = 2, -1
    np.testing.assert_array_equal(
        default_predictions(learner, train, replace(test, codes=unseen)),
        default_predictions(learner, train, replace(test, codes=missing)),
    )


def test_a_member_of_a_path_equals_that_setting_fitted_alone(learner, classes):
    train, test, _ = split(classes)
    grid = learner.grid(shape_of(train))
    together = comparable(learner, predictions(learner, train, rows(test), grid))
    for member in {0, len(grid) // 2, len(grid) - 1}:
        alone = comparable(learner, predictions(learner, train, rows(test), [grid[member]]))
        np.testing.assert_allclose(alone[0], together[member], atol=5e-3)


def test_a_picked_setting_survives_storage(learner, classes):
    train, test, _ = split(classes)
    path = learner.paths(learner.grid(shape_of(train)))[-1]
    fitted = fit_path(learner, train, path, seed=0)
    arrays = {}
    text = json.dumps(pack(fitted.pick(len(path) // 2), arrays), allow_nan=False)
    loaded = unpack(json.loads(text), arrays)
    expected = fitted.predict(rows(test))[[len(path) // 2]]
    np.testing.assert_allclose(loaded.predict(rows(test)), expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", RANKERS)
@pytest.mark.parametrize("direction", [1, -1])
def test_a_ranker_sides_with_the_heavy_queries(name, direction):
    X = np.random.default_rng(0).uniform(-1, 1, (200, 1))
    signs = np.where(np.arange(200) % 2, 1, -1)  # half of the queries want the opposite order
    train = training(X, 1 + signs * X[:, 0], 0, weights=np.where(signs == direction, 9.0, 1.0))
    scores = default_predictions(learner_class(name)(), train, features([[-0.8], [0.8]]))
    assert (direction * np.diff(scores[..., 0]) > 0).all()


@pytest.mark.parametrize("name", RANKERS)
def test_a_ranker_learns_nothing_from_differences_between_queries(name):
    rng = np.random.default_rng(0)
    own, shared = rng.uniform(size=200), np.arange(200) % 20
    train = training(np.column_stack([own, shared]), own + shared, 0)
    scores = default_predictions(learner_class(name)(), train, features([[0.1, 19], [0.9, 0]]))
    assert (np.diff(scores[..., 0]) > 0).all()


@pytest.mark.parametrize("name", RANKERS)
def test_a_ranker_refuses_rows_without_queries(name):
    X, y = mixed(classes=0)
    with pytest.raises(CannotFitError, match="query column"):
        default_predictions(learner_class(name)(), tables.training(X, y), X)


@not_for_rankers
def test_weights_pull_the_fit_towards_the_heavy_rows(learner, classes):
    plain, test, _ = split(classes)
    heavy = plain.target == 0 if classes else plain.target > np.median(plain.target)
    shuffled = plain.features.take(np.random.default_rng(0).permutation(len(plain)))
    means = [
        comparable(learner, default_predictions(learner, train, test))[..., 0].mean()
        for train in (
            training(shuffled, plain.target, classes),
            training(shuffled, plain.target, classes, weights=np.where(heavy, 9.0, 1.0)),
        )
    ]
    assert (means[1] > means[0] + 1e-3) == learner.takes_weights


def awkward_tables(rng):
    yield rng.normal(size=(40, 1)), None
    yield np.column_stack([rng.normal(size=40), np.full(40, 0.1), np.full(40, np.nan)]), None
    yield np.full((40, 2), 3.0), None
    yield rng.normal(size=(40, 90)), None
    yield np.empty((40, 0)), rng.integers(0, 3, (40, 2))
    yield rng.normal(size=(40, 2)) * [1e12, 1e-12], np.full((40, 1), -1)


def test_awkward_tables_give_finite_scores(learner, classes):
    rng = np.random.default_rng(0)
    y = np.arange(30) % classes if classes else rng.gamma(2.0, size=30)
    for numbers, codes in awkward_tables(rng):
        X = features(numbers, codes)
        train = training(X.take(np.arange(30)), y, classes)
        scores = default_predictions(learner, train, X.take(np.arange(30, 40)))
        assert_usable(learner, scores, 10, classes)


@pytest.mark.parametrize("size", [2, 30])
def test_absent_classes_and_constant_targets_give_finite_scores(learner, classes, size):
    X, _ = mixed()
    # With two classes this leaves one, and for regression a constant.
    y = 1 + np.arange(size) % (classes - 1) if classes else np.full(size, 2.5)
    train = training(X.take(np.arange(size)), y, classes)
    if learner.name == "pairwise":
        with pytest.raises(CannotFitError, match="differ in relevance"):
            default_predictions(learner, train, X)
        return
    scores = default_predictions(learner, train, X)
    assert_usable(learner, scores, len(X), classes)
    if classes:
        assert (scores.argmax(axis=-1) != 0).all()


def test_a_dropped_training_set_is_freed_at_once(learner, classes):
    """A cycle would keep it, and all its views, until Python next looked for cycles."""
    train = training(*mixed(60, classes), classes)
    path = learner.paths(learner.grid(shape_of(train)))[0]
    fit_path(learner, train.take(np.arange(60)), path, 0)  # compiling keeps its arguments
    alive = weakref.ref(train)
    gc.disable()
    try:
        fit_path(learner, train, path, 0)
        del train
        assert alive() is None
    finally:
        gc.enable()
