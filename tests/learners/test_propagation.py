import numpy as np
import pytest
from sklearn.datasets import make_moons

import outsample
from outsample.data.features import Features
from outsample.learners import Propagation
from outsample.learners.steps import fit_path
from outsample.views import graph
from outsample.views.rows import Rows, without_labels
from tests.studies import quick
from tests.tables import training


def fitted(X, y, classes, others, weights=None, **settings):
    learner = Propagation(**settings)
    [path] = learner.paths(learner.given_grid())
    unlabelled = without_labels(Features.from_numbers(others))
    return fit_path(learner, training(X, y, classes, weights=weights), path, 0, True, unlabelled)


def by_hand(larger, smaller, seeds, new, k, alpha):
    """Dense, with one linear solve. The seeds are in the order of larger and then smaller."""

    def placed(rows):
        return 2 * np.arcsinh((rows - larger.mean(axis=0)) / larger.std(axis=0) / 2)

    def weights(row, among):
        gaps = np.linalg.norm(among - row, axis=1)
        reach = np.sort(gaps)[k]
        return np.pad(
            np.exp(-8 * (gaps / reach) ** 2) * (gaps <= reach), (0, len(nodes) - len(among))
        )

    nodes = placed(np.vstack([larger, smaller]))
    own = nodes[: len(larger)]
    W = np.array([weights(row, own if n < len(own) else nodes) for n, row in enumerate(nodes)])
    np.fill_diagonal(W, 0)
    W += W.T
    S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=1)))
    F = np.linalg.solve(np.eye(len(W)) - alpha * S, seeds)
    votes = np.array([weights(row, nodes) for row in placed(new)])
    return votes / votes.sum(axis=1, keepdims=True), F


@pytest.mark.parametrize("labelled", [30, 90])
@pytest.mark.parametrize("classes", [3, 0])
def test_it_is_the_dense_solution_whichever_kind_of_row_is_commoner(labelled, classes):
    rng = np.random.default_rng(0)
    X, others, new = np.split(rng.uniform(size=(140, 3)), [labelled, 120])
    y = rng.integers(3, size=labelled) if classes else rng.normal(size=labelled)
    weights = rng.uniform(1, 3, labelled)
    labels = np.eye(3)[y] if classes else np.column_stack([y, np.ones(labelled)])
    blocks = [(X, labels * weights[:, None]), (others, np.zeros((len(others), labels.shape[1])))]
    (larger, first), (smaller, second) = sorted(blocks, key=lambda block: -len(block[0]))
    votes, F = by_hand(larger, smaller, np.vstack([first, second]), new, 7, 0.9)
    values = F / F.sum(axis=1, keepdims=True) if classes else F[:, :1] / F[:, 1:]
    model = fitted(X, y, classes, others, weights, n_neighbors=7, alpha=0.9)
    np.testing.assert_allclose(
        model.predict(Rows(Features.from_numbers(new)))[0], votes @ values, atol=1e-3
    )


def test_a_clump_that_no_label_reaches_gets_the_class_shares():
    rng = np.random.default_rng(0)
    others = np.vstack([rng.normal(size=(40, 2)), rng.normal(50, size=(40, 2))])
    model = fitted(rng.normal(size=(8, 2)), np.arange(8) < 2, 2, others, alpha=0.9)
    far = Rows(Features.from_numbers(np.full((1, 2), 50.0)))
    np.testing.assert_allclose(model.predict(far).ravel(), [0.75, 0.25], atol=1e-6)


def moons(rows=600, labels=24):
    X, y = make_moons(rows, noise=0.07, random_state=0)
    return {"a": X[:, 0], "b": X[:, 1], "y": np.where(np.arange(rows) < labels, y, np.nan)}, y


def test_it_wins_where_clumps_help_and_searches_the_unlabelled_rows_once(monkeypatch):
    searched, edges = [], graph._edges
    monkeypatch.setattr(
        graph, "_edges", lambda p, first, *more: searched.append(first) or edges(p, first, *more)
    )
    table, y = moons()
    study = quick(table, "logistic,propagation", task="classify")
    assert study.chosen.learner == "propagation"
    assert np.mean(study.model.predict(table) == y) > 0.99
    assert searched.count(0) == 1 < len(searched)


@pytest.mark.parametrize(
    ("rows", "labels", "enters"), [(300, 30, True), (120, 30, False), (600, 450, False)]
)
def test_it_enters_by_default_only_among_many_unlabelled_rows(rows, labels, enters):
    plan = outsample.preview(moons(rows, labels)[0], "y", task="classify", effort="quick")
    assert ("propagation" in plan.method.learners) == enters
    [note] = [each.message for each in plan.findings if each.code == "missing_target"]
    assert note.startswith("Left out") != enters
    assert f"{rows - labels} rows with no target" in note


def test_a_large_graph_is_sampled_and_the_plan_says_so():
    table, _ = moons(10_500, 40)
    plan = outsample.preview(table, "y", task="classify", effort="quick")
    assert any("at most 10,000" in remark for remark in plan.method.remarks)
    study = quick(table, [Propagation(most_unlabelled=200)], task="classify", choose="propagation")
    assert len(study.model.members[0].fitted.inner.points) == 240


def test_it_learns_words_that_no_labelled_row_has():
    rng = np.random.default_rng(0)
    words = [[f"{letter * 2}{other}" for other in "klmnopqrstuv"] for letter in "az"]
    y = np.arange(220) % 2
    known = [words[c][:6] if row < 20 else words[c] for row, c in enumerate(y)]
    texts = [" ".join(rng.choice(each, 5)) for each in known]
    table = {"text": texts, "y": np.where(np.arange(220) < 20, y, np.nan)}
    study = quick(table, "propagation", task="classify")
    assert study.model.predict({"text": [" ".join(each[6:]) for each in words]}).tolist() == [0, 1]


@pytest.mark.parametrize(
    "options",
    [
        {"task": "ordinal", "choose": "propagation_ordinal"},
        {"task": "regress", "exposure": "years"},
        {"task": "classify", "max_columns": 2, "weight": "years"},
        {"task": "classify", "set": {"propagation.pca": 1, "propagation.transform": "quantile"}},
    ],
)
def test_the_unlabelled_rows_pass_through_every_step_and_role(options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = np.where(
        np.arange(200) < 45, np.digitize(X[:, 0] + rng.normal(size=200), [-0.5, 0.5]), np.nan
    )
    table = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "years": rng.uniform(1, 2, 200), "y": y}
    study = quick(table, "propagation", folds=3, **{"choose": "propagation", **options})
    inner = study.model.members[0].fitted.inner
    assert len(getattr(inner, "regression", inner).points) == 200
