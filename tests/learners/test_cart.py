import json

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from outsample.data.loading import load_dataset
from outsample.learners.cart import CART
from outsample.learners.trees import binary, ensemble
from tests.learners import naive_trees
from tests.tables import features, fitted, predictions, rows, training

RPART = {"risk": "errors", "min_samples_split": 20, "min_samples_leaf": 7}


def table(size, columns, classes, seed=0):
    """Random weights leave no ties between splits, and float32 values suit scikit-learn."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size, columns)).astype(np.float32).astype(float)
    signal = X[:, 0] * X[:, -1] + X[:, 0] + rng.normal(size=size)
    y = signal.argsort().argsort() * classes // size if classes else signal
    return X, y, rng.uniform(0.5, 2, size)


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("leaf_rows", [1, 4])
def test_every_pruning_is_the_best_subtree_of_the_naive_tree(classes, leaf_rows):
    X, y, weights = table(40, 2, classes)
    X = X.round(1)
    X[::5, 0] = np.nan
    targets = np.eye(classes)[y] if classes else y[:, None]
    naive = naive_trees.grow(X, targets, weights, leaf_rows)
    prices = [0.2, 0.05, 0.02, 0.005, 0.0]
    learner = CART(cp=prices, min_samples_leaf=leaf_rows)
    ours = predictions(learner, training(X, y, weights=weights), rows(X))
    for price, scores in zip(prices, ours, strict=True):
        pruned, _ = naive_trees.prune(naive, price * naive["risk"])
        np.testing.assert_allclose(scores, naive_trees.predict(pruned, X), atol=1e-9)


@pytest.mark.parametrize("classes", [0, 2, 7])
@pytest.mark.parametrize("columns", [1, 6])
def test_it_predicts_new_rows_as_scikit_learn_does(classes, columns):
    X, y, weights = table(900, columns, classes)
    X[:600:7, 0] = X[600::3] = np.nan
    limits = {"min_samples_leaf": 9, "min_samples_split": 40, "max_depth": 7}
    alphas = [0.02, 0.005, 0.002, 0.0]
    train = training(X[:600], y[:600], weights=weights[:600])
    ours = predictions(CART(ccp_alpha=alphas, **limits), train, rows(X[600:]))
    for alpha, scores in zip(alphas, ours, strict=True):
        family = DecisionTreeClassifier if classes else DecisionTreeRegressor
        peer = family(ccp_alpha=alpha, random_state=0, **limits).fit(
            X[:600], y[:600], weights[:600]
        )
        theirs = peer.predict_proba(X[600:]) if classes else peer.predict(X[600:])[:, None]
        np.testing.assert_allclose(scores, theirs, atol=1e-9)


@pytest.mark.parametrize(("name", "target"), [("saheart", "chd"), ("pima", "diabetes")])
def test_it_has_the_splits_of_rpart_and_prunes_at_least_as_well(shared, name, target):
    reference = json.loads((shared / "reference/rpart.json").read_text())[name]
    data = load_dataset(shared / f"data/{name}.csv", target)

    def nodes(cp):
        model = fitted(CART(cp=cp, **RPART), training(data.features, data.y))
        found = [model.tree(data.features.names, "ab")]
        for node in found:
            found += node.children
        return [(round(n.weight), round(n.weight * min(n.shares)), not n.children) for n in found]

    assert {(n["rows"], n["errors"]) for n in reference["nodes"]} <= {n[:2] for n in nodes(0)}
    for number, line in enumerate(reference["cp_table"]):
        errors = [errors for _, errors, is_leaf in nodes(line["cp"]) if is_leaf]
        splits, error = len(errors) - 1, sum(errors) / reference["root_errors"]
        # Further down the table, rpart's shortcut misses the cheapest subtree.
        if number < 3 or splits == line["splits"]:
            assert (splits, error) == pytest.approx((line["splits"], line["relative_error"]))
        else:
            assert error + line["cp"] * (splits - line["splits"]) < line["relative_error"] - 1e-9


def test_one_split_separates_any_subset_of_levels():
    codes = np.arange(120)[:, None] % 12
    X, y = features(np.empty((120, 0)), codes), np.isin(codes[:, 0], [1, 4, 5, 10]).astype(int)
    scores = predictions(CART(max_depth=1), training(X, y), rows(X))
    np.testing.assert_array_equal(scores[0, :, 1], y)


@pytest.mark.parametrize("values", [[1.0, np.nextafter(1, 2)], [-1.7e308, 1.7e308], [0, 5e-324]])
def test_extreme_neighbours_are_told_apart(values):
    X = np.array(values)[:, None]
    scores = predictions(CART(), training(X, np.arange(2)), rows(X))
    np.testing.assert_array_equal(scores[0], np.eye(2))


@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_the_targets_unit_does_not_change_the_tree(scale, shift):
    X, y, _ = table(200, 3, 0)
    learner = CART(cp=[0.02, 0.003], min_samples_leaf=5)
    plain = predictions(learner, training(X, y), rows(X))
    moved = predictions(learner, training(X, y * scale + shift), rows(X))
    np.testing.assert_allclose((moved - shift) / scale, plain, atol=1e-5)


def test_a_tree_that_outgrows_its_room_is_the_same_tree(monkeypatch):
    X, y, _ = table(300, 3, 9)
    roomy = predictions(CART(cp=[0.01, 0]), training(X, y), rows(X))
    monkeypatch.setattr(binary, "FIRST_ROOM", 4)
    monkeypatch.setattr(ensemble, "ROWS_PER_CALL", 64)
    np.testing.assert_array_equal(predictions(CART(cp=[0.01, 0]), training(X, y), rows(X)), roomy)
