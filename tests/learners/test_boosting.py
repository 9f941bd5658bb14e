import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import softmax

from outsample.errors import CannotFitError
from outsample.learners import lightgbm
from outsample.learners.base import Shape
from outsample.learners.boosting import LONGEST_LOG_STEP, LONGEST_STEP, Boosting
from tests.tables import features, fitted, mixed, predictions, rows, shape_of, training


@pytest.mark.parametrize("classes", [2, 3, 0])
def test_each_round_count_equals_lightgbm_fitted_for_that_long(classes):
    from lightgbm import LGBMClassifier, LGBMRegressor

    X, y = mixed(size=400, classes=classes)
    weights = np.random.default_rng(0).gamma(3, size=400)
    weights /= weights.mean()
    settings = {"num_leaves": 7, "colsample_bytree": 0.7, "subsample": 0.8, "reg_lambda": 1.0}
    train = training(X.numbers, y, weights=weights)
    ours = predictions(Boosting(n_estimators=[3, 20], **settings), train, rows(X.numbers))
    settings |= {"subsample_freq": 1, "random_state": 0, "n_jobs": 1, "verbosity": -1}
    for scores, rounds in zip(ours, [3, 20], strict=True):
        if classes:
            peer = LGBMClassifier(n_estimators=rounds, max_delta_step=LONGEST_STEP, **settings)
            theirs = peer.fit(X.numbers, y, weights).predict_proba(X.numbers)
            np.testing.assert_allclose(softmax(scores, axis=1), theirs, atol=1e-6)
        else:
            peer = LGBMRegressor(n_estimators=rounds, **settings).fit(X.numbers, y, weights)
            np.testing.assert_allclose(scores[:, 0], peer.predict(X.numbers), atol=1e-5)


def test_rounds_that_find_no_split_do_not_shift_the_later_counts():
    X, y = mixed()
    train = training(X, y)
    settings = {"extra_trees": True, "colsample_bytree": 0.2, "min_child_samples": 60}
    path = fitted(Boosting(n_estimators=[20, 60], **settings), train)
    assert 0 < path.rounds[0] < 20
    alone = fitted(Boosting(n_estimators=20, **settings), train)
    np.testing.assert_allclose(path.pick(0).predict(rows(X)), alone.predict(rows(X)))


def test_a_dozen_rows_are_enough_to_learn_from():
    X, y = np.arange(12.0)[:, None], np.arange(12) // 6
    train = training(X, y)
    for grid in (None, Boosting().grid(shape_of(train, "standard"))):
        assert (predictions(Boosting(), train, rows(X), grid)[-1].argmax(axis=1) == y).all()


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1.0), (0.0, 1e-30), (0.0, 1e60)])
def test_the_units_of_the_target_do_not_matter(offset, unit):
    X, y = mixed(classes=0)
    y = np.round(y * 16)
    plain = predictions(Boosting(n_estimators=10), training(X, y), rows(X))
    moved = predictions(Boosting(n_estimators=10), training(X, offset + unit * y), rows(X))
    np.testing.assert_allclose((moved - offset) / unit, plain, atol=1e-2)


def test_a_gap_first_met_when_predicting_reads_as_the_median_and_not_zero():
    X = np.arange(100.0, 201.0)[:, None]
    model = fitted(Boosting(n_estimators=30), training(X, X[:, 0]))
    gap, median, zero = model.predict(rows([[np.nan], [150], [0]]))[0, :, 0]
    assert gap == median != zero


def test_a_gap_met_in_training_is_learned_from():
    y = np.arange(100) % 2
    X = np.where(y, np.nan, np.arange(100.0))[:, None]
    assert (fitted(Boosting(), training(X, y)).predict(rows(X))[0].argmax(axis=1) == y).all()


def test_levels_are_split_as_sets_and_not_by_their_order():
    codes = np.arange(600)[:, None] % 12
    X, y = features(np.empty((600, 0)), codes), codes[:, 0] % 2
    stump = fitted(Boosting(n_estimators=1, num_leaves=2), training(X, y))
    assert (stump.predict(rows(X))[0].argmax(axis=1) == y).all()


def test_an_absent_class_gets_no_probability():
    X, y = mixed(classes=3)
    scores = fitted(Boosting(), training(X, np.array([0, 2, 3])[y], classes=5)).predict(rows(X))[0]
    assert np.isneginf(scores[:, [1, 4]]).all()
    assert np.isfinite(scores[:, [0, 2, 3]]).all()


def test_threads_that_share_bins_give_the_same_models_in_silence(capfd):
    X, y = mixed(size=300)
    train = training(X, y)

    def model(_):
        picked = fitted(Boosting(n_estimators=20, subsample=0.7, extra_trees=True), train).pick(0)
        return picked.trees.nodes.tobytes(), picked.predict(rows(X)).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(model, range(8))) == {model(0)}
    assert capfd.readouterr() == ("", "")


def test_a_model_that_has_predicted_can_be_pickled():
    X, y = mixed()
    model = fitted(Boosting(n_estimators=5), training(X, y)).pick(0)
    expected = model.predict(rows(X))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(rows(X)), expected)


def test_fitting_imports_neither_scikit_learn_nor_pandas():
    script = """if True:
        import sys, numpy as np
        from outsample.data.features import Features
        from outsample.learners import Boosting
        from outsample.views.rows import TrainingSet
        train = TrainingSet(Features.from_numbers(np.eye(4)), np.arange(4.0), 0)
        Boosting().fit(train, Boosting().paths([{}])[0], 0).pick(0).predict(train)
        sys.exit(bool({"sklearn", "pandas"} & set(sys.modules)))
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("reason", "blames_openmp"),
    [("libgomp.so.1: cannot open shared object file", True), ("invalid ELF header", False)],
)
def test_a_library_that_cannot_be_loaded_is_an_objection(reason, blames_openmp, monkeypatch):
    def failing(_):
        raise OSError(reason)

    lightgbm.library.cache_clear()
    monkeypatch.setattr("ctypes.CDLL", failing)
    objection = Boosting().objection({}, Shape(100, 80, 3, 3, 2))
    assert reason in objection
    assert ("OpenMP" in objection) == blames_openmp


@pytest.mark.parametrize("size", [4, 300, 5_000, 1_000_000])
@pytest.mark.parametrize("columns", [1, 30, 10_000])
def test_more_effort_costs_more_and_every_default_is_a_valid_setting(size, columns):
    learner, seconds = Boosting(), []
    for effort in ("quick", "standard", "thorough"):
        shape = Shape(size, size, columns, columns, 3, effort)
        grid = learner.grid(shape)
        assert all(Boosting(**setting).given_grid() == [setting] for setting in grid)
        seconds.append(sum(learner.cost(shape, path).seconds for path in learner.paths(grid)))
    assert seconds == sorted(set(seconds))


def test_a_log_link_equals_lightgbms_tweedie_in_any_unit():
    from lightgbm import LGBMRegressor

    X, y = mixed(size=400, classes=0)
    y = np.floor(np.exp(y / y.std()))
    learner = Boosting(n_estimators=[3, 20], objective="tweedie")
    ours = predictions(learner, training(X.numbers, 1e40 * y), rows(X.numbers))[..., 0]
    alike = {"objective": "tweedie", "max_delta_step": LONGEST_LOG_STEP, "verbosity": -1}
    for scores, rounds in zip(ours, [3, 20], strict=True):
        peer = LGBMRegressor(n_estimators=rounds, n_jobs=1, **alike).fit(X.numbers, y / y.mean())
        np.testing.assert_allclose(scores / 1e40, y.mean() * peer.predict(X.numbers), rtol=1e-5)


def test_a_log_link_predicts_zero_from_zeros_and_refuses_a_negative_target():
    X, y = mixed(classes=0)
    assert not fitted(Boosting(objective="tweedie"), training(X, 0 * y)).predict(rows(X)).any()
    with pytest.raises(CannotFitError, match="no negative target"):
        fitted(Boosting(objective="tweedie"), training(X, y - y.mean()))


@pytest.mark.parametrize(("target", "tried"), [("any", False), ("counts", True)])
def test_the_default_grid_tries_a_log_link_only_where_the_target_allows(target, tried):
    learner = Boosting()
    grid = learner.grid(Shape(2000, 1500, 8, 8, 0, "thorough", target=target))
    assert any(setting.get("objective") for setting in grid) == tried
    assert len(learner.paths(grid)) == 3
