import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from outsample.kernels.interpreting import LOADING_SECONDS, can_spare, sparing_numba
from outsample.learners.catalogue import learner_class
from outsample.learners.steps import fit_path
from outsample.storage.archive import write_archive
from outsample.views.neighbours import METRICS, nearest
from tests.tables import mixed, rows, shape_of, training


def fitted(name, classes):
    features, target = mixed(classes=classes)
    learner, train = learner_class(name)(), training(features, target)
    path = learner.paths(learner.grid(shape_of(train), steps=False))[0]
    return fit_path(learner, train, path, seed=0)


def test_only_a_process_that_asks_goes_without_kernels_and_only_for_a_while():
    assert not can_spare(0.0)
    with sparing_numba():
        assert [can_spare(0.4 * LOADING_SECONDS) for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "classes"),
    [("cart", 0), ("forest", 3), ("extra_trees", 0), ("adaboost", 2), ("c45", 3), ("knn", 3)],
)
def test_plain_python_predicts_the_same_bits_as_the_kernels(name, classes):
    model, new = fitted(name, classes), mixed(seed=1)[0].take(np.arange(12))
    with sparing_numba():
        spared = model.predict(rows(new))
        assert can_spare(0.0)
    assert np.array_equal(spared, model.predict(rows(new)))


@pytest.mark.parametrize("metric", METRICS)
def test_a_search_without_kernels_breaks_ties_the_same_way(metric):
    points = np.random.default_rng(0).integers(3, size=(300, 12)) / 7
    with sparing_numba():
        spared = nearest(points, None, 6, metric)
        assert can_spare(0.0)
    assert np.array_equal(spared, nearest(points, None, 6, metric))


def test_a_few_rows_through_a_forest_never_load_numba(tmp_path):
    write_archive(tmp_path / "model.npz", fitted("forest", 2).pick(0))
    script = f"""
import sys, pathlib
from outsample.storage.archive import read_archive
from outsample.kernels.interpreting import sparing_numba
from tests.tables import mixed, rows
with sparing_numba():
    read_archive(pathlib.Path({str(tmp_path / "model.npz")!r})).predict(rows(mixed(5)[0]))
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
