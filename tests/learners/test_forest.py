from dataclasses import replace

import numpy as np
import pytest
from sklearn import ensemble

from outsample.learners.base import Shape
from outsample.learners.cart import CART
from outsample.learners.extra_trees import ExtraTrees
from outsample.learners.forest import Forest
from outsample.learners.trees import binary
from tests.learners.test_cart import fitted, table
from tests.tables import mixed, predictions, rows, training

both = pytest.mark.parametrize("learner_type", [Forest, ExtraTrees])


@both
@pytest.mark.parametrize("classes", [0, 2, 6])
def test_every_setting_of_one_forest_equals_a_forest_grown_for_it(learner_type, classes):
    X, y = mixed(classes=classes)
    train, test = training(X.take(np.arange(120)), y[:120]), rows(X)
    learner = learner_type(
        n_estimators=[3, 8], min_samples_split=[2, 9, 30], max_depth=[2, 5, None], max_features=2
    )
    grid = learner.given_grid()[::-1]
    (path,) = learner.paths(grid)
    model = learner.fit(train, path, 0)
    for index, scores in enumerate(model.predict(test)):
        np.testing.assert_array_equal(predictions(learner, train, test, [grid[index]])[0], scores)
        np.testing.assert_array_equal(model.pick(index).predict(test)[0], scores)


@pytest.mark.parametrize(
    ("learner_type", "peer"), [(Forest, "RandomForest"), (ExtraTrees, "ExtraTrees")]
)
@pytest.mark.parametrize("classes", [0, 3])
def test_it_is_nearer_to_scikit_learn_than_another_of_its_seeds_is(learner_type, peer, classes):
    X, y, _ = table(400, 5, classes)
    X[:, 0] = np.exp(X[:, 0])  # here, cuts drawn evenly by rank would be other cuts
    settings = {"max_features": 2, "min_samples_leaf": 2}
    peer = getattr(ensemble, peer + ("Classifier" if classes else "Regressor"))
    models = [peer(150, **settings, random_state=seed).fit(X[:200], y[:200]) for seed in (0, 1)]
    one, other = (
        model.predict_proba(X[200:]) if classes else model.predict(X[200:])[:, None]
        for model in models
    )
    learner = learner_type(n_estimators=1000, **settings)
    ours = predictions(learner, training(X[:200], y[:200]), rows(X[200:]))[0]
    assert np.square(ours - one).mean() < np.square(other - one).mean()


@both
@pytest.mark.parametrize("classes", [0, 2, 40])
def test_leaves_hold_the_training_rows_that_their_thresholds_send_them(learner_type, classes):
    X, y, weights = table(700, 6, classes)  # more distinct values than bins
    X[np.random.default_rng(0).random(X.shape) < 0.15] = np.nan
    train = training(X, y, weights=weights)
    growth = binary.Growth(1, 5, 12, 3, 50, random_cuts=learner_type.random_cuts)
    grown = binary.grow(train, 255, 1, growth)
    scores = grown.sums(rows(X), np.array([1]), np.zeros(1), np.array([50]))[0]
    waiting = [(0, np.arange(len(X)))]
    for index, reached in waiting:
        node, values = grown.nodes[index], X[reached, grown.nodes[index]["column"]]
        assert node["strength"] == len(reached) >= 3
        if node["child"]:
            right = np.where(np.isnan(values), node["missing_right"], values > node["threshold"])
            waiting += [(node["child"] + side, reached[right == side]) for side in (0, 1)]
        else:
            targets = np.eye(classes)[y[reached]] if classes else y[reached, None]
            mean = np.average(targets, axis=0, weights=weights[reached])
            np.testing.assert_allclose(scores[reached] - mean, 0, atol=1e-12)
    assert len(waiting) == len(grown.nodes) > 50


def test_extra_trees_fit_their_training_rows_as_a_full_tree_does():
    X, y, _ = table(200, 3, 4)
    X[::3, 1] = np.nan
    train = training(X, y)
    ours = predictions(ExtraTrees(n_estimators=3), train, rows(X))
    np.testing.assert_array_equal(ours, predictions(CART(), train, rows(X)))


@pytest.mark.parametrize(("max_samples", "draws"), [(None, 1000), (0.25, 250), (40, 40)])
def test_a_tree_draws_its_rows_with_replacement(max_samples, draws):
    X, y, _ = table(1000, 1, 0)
    learner = Forest(n_estimators=200, max_depth=1, max_samples=max_samples)
    grown = fitted(learner, training(X, y)).grown
    roots = grown.nodes[grown.roots]
    assert (roots["weight"] == draws).all()
    assert roots["strength"].mean() == pytest.approx(1000 * (1 - 0.999**draws), rel=0.01)


def test_trees_do_not_depend_on_how_the_work_is_batched(monkeypatch):
    X, y = mixed(classes=3)
    whole = predictions(Forest(n_estimators=9), training(X, y), rows(X))
    monkeypatch.setattr(binary, "FIRST_ROOM", 50)
    monkeypatch.setattr(binary, "CELLS_PER_CALL", 1000)
    np.testing.assert_array_equal(
        predictions(Forest(n_estimators=9), training(X, y), rows(X)), whole
    )


@both
def test_a_tall_table_gets_trees_of_bounded_size_and_the_plan_says_so(learner_type):
    tall = Shape(10**6, 10**6, 30, 30, 2)
    for setting in learner_type().grid(tall):
        assert setting["max_samples"] / setting["min_samples_split"] < 10_000
    assert "100,000 rows" in learner_type().remark(tall)
    assert learner_type().remark(replace(tall, rows=5000)) is None
