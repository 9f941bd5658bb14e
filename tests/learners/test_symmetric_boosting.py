import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.ensemble import GradientBoostingRegressor

from outsample.learners import SymmetricBoosting, symmetric_boosting
from outsample.learners.symmetric_boosting import ordered_statistics
from outsample.storage import layouts
from outsample.storage.values import pack, unpack
from outsample.views.bins import binned, ranks, staggered
from tests.learners.naive_trees import goes_right
from tests.tables import features, fitted, mixed, predictions, rows, training

RATE, PENALTY = 0.3, 2.0
PLAIN = {"learning_rate": RATE, "reg_lambda": PENALTY, "random_strength": 0}


def every_split(X):
    for column, cells in enumerate(X.T):
        values = np.unique(cells[~np.isnan(cells)])
        thresholds = [-np.inf, *(values[1:] + values[:-1]) / 2]
        if np.isnan(cells).any():
            yield from ((column, t, side) for side in (False, True) for t in thresholds)
        else:
            yield from ((column, t, (cells > t).mean() >= 0.5) for t in thresholds)


def naive_tree(X, gradient, weights, depth):
    leaf, splits = np.zeros(len(X), int), []

    def explained(split):
        child = 2 * leaf + goes_right(X, *split)
        return np.sum(np.bincount(child, gradient) ** 2 / (np.bincount(child, weights) + PENALTY))

    for _ in range(depth):
        splits.append(max(every_split(X), key=explained))
        leaf = 2 * leaf + goes_right(X, *splits[-1])
    return splits


def leaves(X, splits):
    return sum(goes_right(X, *split) << level for level, split in enumerate(splits))


def naive_boosting(X, y, classes, weights, new, directions, depth):
    """The raw scores of the new rows after each round."""
    target = y[:, None] == np.arange(classes)[classes == 2 :] if classes else y[:, None]
    mean = np.average(target, axis=0, weights=weights)
    start = mean if not classes else np.log(mean / (1 - mean) if classes == 2 else mean)
    raw, answers = np.tile(start, (len(X), 1)), np.tile(start, (len(new), 1))
    for direction in directions:
        mean = raw if not classes else expit(raw) if classes == 2 else softmax(raw, axis=1)
        gradient = weights[:, None] * (target - mean)
        curvature = weights[:, None] * (mean * (1 - mean) if classes else 1)
        splits = naive_tree(X, gradient @ direction, weights, depth)
        member = leaves(X, splits) == np.arange(2**depth)[:, None]
        steps = member @ gradient / (member @ curvature + PENALTY)
        values = RATE * (steps.clip(-4, 4) if classes else steps)
        raw, answers = raw + values[leaves(X, splits)], answers + values[leaves(new, splits)]
        yield answers


@pytest.mark.parametrize("columns", [3, 4, 5, 6])  # every count of lanes in the last pass
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_every_round_equals_a_naive_search_of_all_splits(classes, columns, monkeypatch):
    rng = np.random.default_rng(columns)
    X = rng.integers(0, 9, (400, columns)) + 0.0
    y = X[:, 0] * (X[:, -1] > 3) - X[:, 1] + 2 * rng.normal(size=400)
    X[rng.random(400) < 0.04 * X[:, 0], 0] = np.nan  # these gaps are like large values
    X[rng.random(400) < 0.1, 1] = np.nan
    X[380:, -1] = np.nan  # and these are first met when predicting
    y = y.argsort().argsort() * classes // 400 if classes else y
    train = training(X[:300], y[:300], weights=rng.uniform(0.2, 3, 300))
    directions = symmetric_boosting._directions(rng, 50, classes if classes > 2 else 1)
    monkeypatch.setattr(symmetric_boosting, "_directions", lambda *_: directions)
    ours = fitted(
        SymmetricBoosting(n_estimators=[1, 2, 3, 4, 5], max_depth=4, **PLAIN), train
    ).predict(rows(X[300:]))
    naive = naive_boosting(X[:300], y[:300], classes, train.weights, X[300:], directions[:5], 4)
    np.testing.assert_allclose(ours[..., classes == 2 :], list(naive), atol=1e-9)


def test_stumps_equal_scikit_learns():
    rng = np.random.default_rng(0)
    X, weights = rng.integers(0, 40, (300, 3)) + 0.0, rng.uniform(0.5, 2, 300)
    y = np.sin(X[:, 0] / 5) + X[:, 1] / 20 + rng.normal(size=300)
    same = {"n_estimators": 60, "max_depth": 1, "learning_rate": RATE}
    theirs = GradientBoostingRegressor(**same).fit(X, y, weights)
    ours = fitted(
        SymmetricBoosting(reg_lambda=1e-9, random_strength=0, **same),
        training(X, y, weights=weights),
    )
    np.testing.assert_allclose(ours.predict(rows(X + 0.2))[0, :, 0], theirs.predict(X + 0.2))


def test_each_round_count_is_exactly_the_shorter_fit_and_the_seed_decides_the_rest():
    X, y = mixed(1100, classes=3)
    train, random = training(X, y), {"colsample_bytree": 0.5, "max_depth": 3}
    counts = [70, 7, 50, 7]
    grid = [{"n_estimators": count, **random} for count in counts]
    together = predictions(SymmetricBoosting(), train, rows(X), grid)
    for count, scores in zip(counts, together, strict=True):
        alone = fitted(SymmetricBoosting(n_estimators=count, **random), train).predict(rows(X))
        np.testing.assert_array_equal(alone[0], scores)
    assert (
        fitted(SymmetricBoosting(n_estimators=7, **random), train, 1).predict(rows(X))
        != together[1]
    ).any()


@pytest.mark.parametrize(
    ("settings", "used"), [({}, 1), ({"random_strength": 100}, 4), ({"colsample_bytree": 0.2}, 4)]
)
def test_noise_and_column_sampling_spread_the_splits(settings, used):
    X = np.random.default_rng(0).normal(size=(200, 4))
    slow = {"n_estimators": 40, "max_depth": 1, "learning_rate": 0.01, "random_strength": 0}
    assert (
        len(np.unique(fitted(SymmetricBoosting(**slow | settings), training(X, X[:, 2])).columns))
        == used
    )


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_statistics_are_the_shrunken_means_of_earlier_groups(classes, grouped):
    X, y = mixed(90, classes)
    rng = np.random.default_rng(0)
    groups = 7 * rng.integers(0, 30, 90) if grouped else None
    train = training(X, y, weights=rng.uniform(0.5, 2, 90), groups=groups)
    step, encoded = ordered_statistics(train)
    target = (y[:, None] == np.arange(classes)[classes == 2 :]) if classes else y[:, None]
    centred = target - np.average(target, axis=0, weights=train.weights)
    turn = symmetric_boosting.random_blocks(90, groups, 90)
    alike = (X.codes[:, 1, None] == X.codes[:, 1]) * train.weights
    earlier = alike * (turn < turn[:, None])
    for found, counted in (encoded, earlier), (step.apply(X), alike):
        means = counted @ centred / (counted.sum(axis=1, keepdims=True) + 1)
        np.testing.assert_allclose(found.features.numbers[:, 4:], means, atol=1e-12)


@pytest.mark.parametrize("role", ["groups", "queries"])
def test_a_level_that_only_names_a_group_teaches_nothing(role):
    subject = np.repeat(np.arange(40), 5)  # as are five copies of a row in a bootstrap sample
    X, y = features(np.empty((200, 0)), subject[:, None]), np.random.default_rng(0).normal(size=40)
    apart, together = (
        fitted(SymmetricBoosting(n_estimators=50), training(X, y[subject], **roles)).predict(
            rows(X)
        )
        for roles in ({}, {role: subject})
    )
    assert apart.std() > 0.5
    assert together.std() < 1e-9


def damaged(model):
    yield replace(model, values=model.values[..., :-1])
    yield replace(model, values=model.values[:, :-1])
    yield replace(model, values=model.values[:-1])
    yield replace(model, values=model.values * np.nan)
    yield replace(model, thresholds=model.thresholds[:, :-1])
    yield replace(model, gaps_right=model.gaps_right[:-1])
    yield replace(model, columns=model.columns - 99)
    yield replace(model, rounds=model.rounds + 1)


def test_damaged_trees_are_refused_before_a_kernel_reads_them():
    X, y = mixed(classes=3)
    model, arrays = fitted(SymmetricBoosting(n_estimators=5), training(X, y)).pick(0), {}
    loaded = unpack(json.loads(json.dumps(pack(model, arrays))), arrays)
    np.testing.assert_array_equal(loaded.predict(rows(X)), model.predict(rows(X)))
    for broken in damaged(model):
        with pytest.raises(ValueError, match=r"symmetric_trees\.|no value|more rounds"):
            layouts.check("symmetric_trees", broken)
    with pytest.raises(ValueError, match="a column that is not there"):
        replace(model, columns=model.columns + 99).predict(rows(X))


@pytest.mark.parametrize("most", [2, 5, 16, 255])
def test_staggered_copies_have_every_cut_between_them_and_agree_with_their_thresholds(most):
    X, y = mixed(300, 0)
    train = training(X, y)
    fine, matrix = binned(train, 100), train.encoded(train.shared(ranks))
    coarse, copies, sources = staggered(fine, most)
    assert (sources[copies] == np.arange(len(fine.sizes))).all()
    assert coarse.sizes.max() <= most + 2
    for column, cells in enumerate(matrix.T):
        cuts = set()
        for copy in np.flatnonzero(sources == column):
            bins, size = coarse.bins[copy], coarse.sizes[copy]
            assert np.array_equal(bins == 0, np.isnan(cells))
            for at in range(1, size):
                inside = cells[bins == at]
                assert (inside.min(), inside.max()) == (coarse.low[copy, at], coarse.high[copy, at])
            cuts |= set(coarse.high[copy, 1:size])
        assert cuts == set(fine.high[column, 1 : fine.sizes[column]])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_several_models_predict_the_mean_of_each_alone(classes):
    X, y = mixed(200, classes)
    train, new = training(np.nan_to_num(X.numbers), y), rows(X.numbers)
    settings = {"n_estimators": [3, 40], "colsample_bytree": 0.5, "max_cuts": 8}
    alone = [fitted(SymmetricBoosting(**settings), train, seed).predict(new) for seed in range(3)]
    together = fitted(SymmetricBoosting(n_models=3, **settings), train, 0)
    assert np.allclose(together.predict(new), np.mean(alone, axis=0))
    assert not np.allclose(alone[0], alone[1])


def test_columns_that_matter_are_drawn_more_often():
    X = np.random.default_rng(0).normal(size=(1000, 40))
    model = fitted(
        SymmetricBoosting(colsample_bytree=0.1, max_depth=2, n_estimators=200),
        training(X, X[:, 7] ** 3),
    )
    assert (model.columns[100:] == 7).any(axis=1).mean() > 0.3  # a fair draw offers it to a tenth
