"""What every learner in the catalogue promises within a whole study."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from outsample.learners.catalogue import CATALOGUE, learner_class
from tests.studies import quick, without_times
from tests.tables import frame

FOLDS = np.arange(90) % 3


def case(name, size=90):
    """A table and options that suit the learner."""
    task = learner_class(name).tasks[0]
    table = frame(size, classes=2 if task == "classify" else 0)
    if task == "rank":
        grades = np.argsort(np.argsort(table["y"])) * 4 // size
        return table | {"y": grades}, {"query": np.arange(size) % 18}
    return table, {}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A saved study of each learner, made when first asked for, and a file of its rows."""
    root = tmp_path_factory.mktemp("studies")

    class Studies(dict):
        def __missing__(self, name):
            table, options = case(name)
            return self.setdefault(name, quick(table, name, fold=FOLDS, out=root / name, **options))

    pl.DataFrame({name: list(values) for name, values in frame(90).items()}).write_csv(
        root / "rows.csv"
    )
    return root, Studies()


@pytest.mark.parametrize("name", CATALOGUE)
def test_held_out_rows_and_labels_never_change_a_prediction(name, saved):
    table, options = case(name)
    rng, held_out = np.random.default_rng(0), np.flatnonzero(FOLDS == 0)
    table["y"][held_out] = rng.permutation(table["y"][held_out])
    table["a"][held_out[10:]] = 40 * rng.normal(size=20)
    before = saved[1][name].predictions.drop("truth")[held_out[:10]]
    after = quick(table, name, fold=FOLDS, **options).predictions.drop("truth")
    assert after[held_out[:10]].equals(before)
    if learner_class(name).uses_features:
        assert not after.equals(saved[1][name].predictions.drop("truth"))


@pytest.mark.parametrize("name", CATALOGUE)
def test_many_threads_give_the_same_study_as_one(name, saved):
    table, options = case(name)
    threaded = quick(table, name, fold=FOLDS, threads=4, **options)
    assert without_times(threaded.to_json()) == without_times(saved[1][name].to_json())
    np.testing.assert_array_equal(
        threaded.model.predict(table), saved[1][name].model.predict(table)
    )


@pytest.mark.parametrize("name", [name for name in CATALOGUE if name != "baseline"])
def test_a_copy_under_another_name_gives_the_same_study(name, saved):
    table, options = case(name)
    copied = quick(table, [learner_class(name)().renamed("twin")], fold=FOLDS, **options)
    original = saved[1][name]
    assert copied.chosen.settings == original.chosen.settings
    assert copied.predictions.equals(original.predictions)
    np.testing.assert_array_equal(copied.model.predict(table), original.model.predict(table))


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_resumed_run_gives_the_same_study(name, saved):
    table, options = case(name)
    first = saved[1][name]
    again = quick(table, name, fold=FOLDS, out=saved[0] / name, **options)
    assert again.to_json() | {"seconds": 0} == first.to_json() | {"seconds": 0}


@pytest.mark.parametrize("name", CATALOGUE)
def test_shuffled_labels_score_at_chance(name):
    # One shuffle in forty looks like a signal to some learner. A leak would show in every one.
    assert any(scores_at_chance(name, seed) for seed in range(2))


def scores_at_chance(name, seed):
    table, options = case(name, 240)
    table["y"] = np.random.default_rng(seed).permutation(table["y"])
    study = quick(table, name, folds=3, **options)
    if study.beats_baseline:
        return False
    if "auc" in study.estimate:
        return study.estimate["auc"].low < 0.5 < study.estimate["auc"].high + 0.02
    return "r2" not in study.estimate or study.estimate["r2"].value < 0.02


def test_a_new_process_predicts_the_same_from_each_saved_study(saved):
    root, studies = saved[0], {name: saved[1][name] for name in CATALOGUE}
    program = """if True:
        import pathlib, sys, numpy, outsample
        root = pathlib.Path(sys.argv[1])
        for name in sys.argv[2:]:
            model = outsample.load(root / name).model
            numpy.save(root / f"{name}.npy", model.scores(model.schema.read(root / "rows.csv")))
    """
    subprocess.run([sys.executable, "-c", program, root, *studies], check=True)
    for name, study in studies.items():
        expected = study.model.scores(study.model.schema.read(frame(90)))
        np.testing.assert_array_equal(np.load(root / f"{name}.npy"), expected, err_msg=name)


def test_dask_gives_the_same_study_as_threads(saved):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **local) as cluster, cluster.get_client() as client:
        for name in CATALOGUE:
            study, (table, options) = saved[1][name], case(name)
            remote = quick(table, name, fold=FOLDS, scheduler=client, **options)
            assert without_times(remote.to_json()) == without_times(study.to_json()), name
