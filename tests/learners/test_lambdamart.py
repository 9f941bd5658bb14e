import json
import subprocess
import sys

import numpy as np
import pytest

from outsample.learners import lambdamart
from outsample.learners.lambdamart import LambdaMART
from outsample.learners.steps import fit_path
from outsample.storage.values import pack, unpack
from tests.tables import predictions, rows, training


def searches(size=400):
    """Queries that are interleaved, with grades from 0 to 4."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, 4))
    grades = np.clip(np.round(1.5 + X[:, 0] + 0.5 * rng.normal(size=size)), 0, 4)
    return X, grades, rng.integers(0, 20, size) * 3


def test_it_equals_lightgbms_ranker_with_linear_gains():
    from lightgbm import LGBMRanker

    X, y, queries = searches()
    ours = predictions(LambdaMART(n_estimators=[5, 20]), training(X, y, queries=queries), rows(X))
    order = np.random.default_rng(0).permutation(len(y))
    order = order[np.argsort(queries[order], kind="stable")]
    for scores, rounds in zip(ours, [5, 20], strict=True):
        peer = LGBMRanker(n_estimators=rounds, label_gain=[0, 1, 2, 3, 4], n_jobs=1, verbosity=-1)
        peer.fit(X[order], y[order], group=np.unique(queries, return_counts=True)[1])
        np.testing.assert_allclose(scores[:, 0], peer.predict(X), atol=1e-6)


@pytest.mark.parametrize("graded", [lambda y: 1e6 * y, lambda y: y / 7 - 0.1])
def test_relevance_may_be_large_fractional_or_negative(graded):
    X, y, queries = searches()
    scores = predictions(LambdaMART(), training(X, graded(y), queries=queries), rows(X))
    assert np.corrcoef(scores[0, :, 0], y)[0, 1] > 0.7


@pytest.mark.parametrize("queries", [np.zeros(30, int), np.arange(30)])
def test_with_no_pair_to_order_all_rows_tie(queries):
    X = searches(30)[0]
    train = training(X, queries.astype(float), queries=queries)
    assert not predictions(LambdaMART(), train, rows(X)).any()


def test_a_query_longer_than_lightgbm_allows_is_cut():
    X, y, _ = searches(lambdamart.LONGEST_LIST + 50)
    train = training(X, y, queries=np.zeros(len(y), int))
    scores = predictions(LambdaMART(n_estimators=3), train, rows(X))
    assert np.corrcoef(scores[0, :, 0], y)[0, 1] > 0


def test_a_picked_ranker_survives_storage():
    X, y, queries = searches()
    learner = LambdaMART(n_estimators=[5, 10])
    (path,) = learner.paths(learner.given_grid())
    fitted, arrays = fit_path(learner, training(X, y, queries=queries), path, seed=0), {}
    loaded = unpack(json.loads(json.dumps(pack(fitted.pick(0), arrays))), arrays)
    np.testing.assert_allclose(loaded.predict(rows(X)), fitted.predict(rows(X))[:1])


def test_rankers_with_unlike_grades_can_be_fitted_on_threads_at_once():
    script = """if True:
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np
        from outsample.learners import LambdaMART
        from tests.tables import training

        rng = np.random.default_rng(0)
        X, queries = rng.normal(size=(4000, 1)), np.arange(4000) // 4
        grades = [np.floor(rng.random(4000) * count) for count in (3, 3000)]
        trains = [training(X, y, queries=queries) for y in grades]
        learner = LambdaMART(n_estimators=1)
        (path,) = learner.paths(learner.given_grid())

        def scores(index):
            return learner.fit(trains[index % 2], path, 0).predict(trains[0]).tobytes()

        alone = [scores(0), scores(1)]
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(scores, range(40))) == 20 * alone
    """
    subprocess.run([sys.executable, "-c", script], check=True)
