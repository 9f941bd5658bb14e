from dataclasses import replace

import numpy as np
import pytest

from outsample.learners import Boosting, SymmetricBoosting
from outsample.learners.generating import generated
from outsample.views.steps.generated import Arithmetic, Projection
from tests.tables import features, predictions, rows, training

RELATIONS = {
    "ratio": lambda X: np.sin(3 * X[:, 1] / X[:, 3]),
    "difference": lambda X: np.abs(X[:, 1] - X[:, 3]),
    "product": lambda X: np.sin(2 * X[:, 1] * X[:, 3]),
}


def table(relation, size=1500, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0.5, 2.5, (size, 6))
    return X, RELATIONS[relation](X) + 0.02 * rng.normal(size=size)


@pytest.mark.parametrize("learner", [SymmetricBoosting, Boosting])
@pytest.mark.parametrize("relation", RELATIONS)
def test_trees_follow_a_relation_between_two_numbers_better(learner, relation):
    (X, y), (new, truth) = table(relation), table(relation, seed=1)
    model = learner(n_estimators=40, learning_rate=0.2, max_depth=3, generate=[0, 8])
    plain, helped = np.square(predictions(model, training(X, y), rows(new))[..., 0] - truth).mean(1)
    assert helped < plain / 2


def test_a_pair_of_categories_is_found_and_an_unseen_pair_is_missing():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 6, (2000, 3))
    y = rng.normal(size=(6, 6))[codes[:, 0], codes[:, 2]] + 0.3 * rng.normal(size=2000)
    step, _ = generated(training(features(np.zeros((2000, 0)), codes, [7] * 3), y), 1)
    [pairing] = step.categories
    assert {pairing.left, pairing.right} == {0, 2}
    new = features(np.zeros((3, 0)), np.array([[1, 0, 2], [1, 5, 2], [6, 0, 2]]), [7] * 3)
    first, second, unseen = pairing.codes(new)
    assert first == second >= 0
    assert unseen == -1


def test_noise_seldom_gets_a_feature():
    rngs = map(np.random.default_rng, range(30))
    steps = [generated(training(r.normal(size=(500, 8)), r.integers(2, size=500)), 8) for r in rngs]
    assert sum(step is not None for step in steps) <= 6


def test_a_column_with_a_direction_is_never_used():
    X, y = table("ratio")
    plain = features(X)
    directed = replace(plain, names=replace(plain.names, increasing=("x1",)))
    step, _ = generated(training(directed, y + np.sin(3 * X[:, 0] / X[:, 2])), 8)
    assert not any(isinstance(each, Projection) for each in step.numbers)
    assert {0, 2} <= (used := {at for each in step.numbers for at in (each.left, each.right)})
    assert 1 not in used


def test_what_is_not_finite_is_missing():
    X = features([[1, 0], [0, 0], [np.nan, 2], [1e200, 1e200], [3, 2]])
    assert np.isnan(Arithmetic(0, "/", 1).values(X)).tolist() == [True, True, True, False, False]
    assert np.isnan(Arithmetic(0, "*", 1).values(X)).tolist() == [False, False, True, True, False]


def test_a_row_gets_the_same_features_in_any_batch():
    X, y = table("difference")
    step, train = generated(training(X, y + X.sum(axis=1)), 8)
    assert Projection in set(map(type, step.numbers))
    alone = np.vstack([step.apply(features(X[[at]])).features.numbers for at in range(50)])
    assert np.array_equal(alone, train.features.numbers[:50])
