"""The unit in which a column is written changes no answer."""

from dataclasses import replace

import numpy as np
import pytest

import outsample
from outsample.learners.catalogue import CATALOGUE, learner_class
from tests.tables import features, mixed, predictions, rows, training

# Powers of two near 1e155, 1e-170, 1e-40, 1e300 and 1e-300, so that no digit is rounded.
UNITS = [2.0**515, 2.0**-565, 2.0**-133, 2.0**996, 2.0**-996]
SMALL = {"n_estimators": 8, "hidden_units": 8, "n_networks": 1}
CASES = {
    **{name: (name, {}) for name in CATALOGUE},
    "quantile": ("ridge", {"transform": "quantile"}),
    "select": ("ridge", {"select": 2}),
    "pca": ("ridge", {"pca": 2}),
    "ramps": ("network", {"n_ramps": 4}),
}


@pytest.mark.parametrize(("name", "settings"), CASES.values(), ids=CASES)
def test_a_learner_predicts_the_same_in_any_unit(name, settings):
    cls = learner_class(name)
    learner = cls(**{n: v for n, v in SMALL.items() if n in cls.parameters}, **settings)
    classes = 2 + cls.takes_many_classes if cls.tasks == ("classify",) else 0
    X, y = mixed(classes=classes)
    y = np.abs(y)
    X = features(np.column_stack([X.numbers, np.exp(X.numbers[:, 0])]), X.codes)

    def scores(unit):
        scaled = replace(X, numbers=X.numbers * unit)
        train = training(scaled.take(np.arange(110)), y[:110], classes, queries=np.arange(110) % 9)
        return predictions(learner, train, rows(scaled))

    plain = scores(1.0)
    for unit in UNITS:
        np.testing.assert_allclose(scores(unit), plain, rtol=1e-6, atol=1e-9, err_msg=f"{unit}")


def signal():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 2))
    X[:, 0] += 8 * (np.arange(150) % 3 - 1)
    return X, X[:, 0] + rng.normal(size=150)


@pytest.mark.parametrize("name", ["ridge", "boosting"])
def test_a_study_and_its_saved_model_are_the_same_in_any_unit(name, tmp_path):
    X, y = signal()
    X[::7, 0] = 0

    def answers(unit):
        options = {"effort": "quick", "threads": 1, "report": False, "out": tmp_path / "study"}
        study = outsample.compare(X * [unit, 1], y, learners=name, **options)
        saved = outsample.load(tmp_path / "study").model
        return [study.estimate["r2"].value, *saved.predict(X * [unit, 1])]

    plain = answers(1.0)
    for unit in UNITS[:2]:
        np.testing.assert_allclose(answers(unit), plain, rtol=1e-6)


def test_clusters_are_the_same_in_any_unit():
    X = signal()[0]
    plain = outsample.cluster(X, k=3, methods=["kmeans"])
    for unit in (1e155, 1e-170):
        scaled = outsample.cluster(X * [unit, 1], k=3, methods=["kmeans"])
        np.testing.assert_array_equal(scaled.labels, plain.labels)
        np.testing.assert_array_equal(scaled.predict(X * [unit, 1]), plain.labels)
        assert [len(c.traits) for c in scaled.clusters] == [len(c.traits) for c in plain.clusters]


def test_unscaled_clusters_are_the_same_when_every_column_changes_its_unit():
    X = signal()[0]
    plain, *others = (
        outsample.cluster(X * unit, k=3, methods=["kmeans"], scale=False).labels
        for unit in (1, 1e155, 1e-170)
    )
    np.testing.assert_array_equal(others, [plain, plain])
