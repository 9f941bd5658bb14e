import pickle

import numpy as np
import pandas as pd
import pytest

import outsample
from tests.studies import quick
from tests.tables import frame


def test_columns_may_be_named_by_numbers():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)))
    options = {"drop": 0, "keep": [1], "kind": {2: "number"}, "report": False}
    study = outsample.compare(table, np.int64(3), learners="ridge", **options)
    assert study.model.schema.feature_names().numbers == ("1", "2")


def test_a_numpy_threshold_is_saved(tmp_path):
    quick(frame(), "lda", threshold=np.float32(0.25), out=tmp_path / "study")
    assert outsample.load(tmp_path / "study").chosen.threshold == 0.25


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (None, {}, "no target"),
        (["y"], {}, "a column's name"),
        ("y", {"seed": None}, "--seed cannot be None"),
        ("y", {"learners": object()}, "is not a learner"),
        (np.arange(120) * 1e200, {}, "Rescale"),
        (np.arange(120) * 1e-200, {}, "Rescale"),
    ],
)
def test_a_mistake_gets_our_own_error(target, options, message):
    with pytest.raises(outsample.InputError, match=message):
        outsample.compare(frame(), target, **options)


def test_a_test_result_prints_its_summary():
    assert repr(quick(frame(), "lda", seal=0.2).test()).startswith("On its 24 sealed rows, the")


def test_a_users_measure_is_scored_on_test_rows_even_of_a_new_class(tmp_path):
    def hits(truth, predicted):
        return np.mean(truth == predicted)

    x = np.random.default_rng(0).normal(size=60)
    table = {"x": x, "y": ["a" if value > 0.2 else "b" for value in x]}
    later = {"x": x[:20] + 0.5, "y": ["c", *table["y"][1:20]]}
    study = quick(table, "lda", measure=hits, seal=0.2, test=later, out=tmp_path / "study")
    for estimate in study.estimate, study.test().estimate, study.test(later).estimate:
        assert estimate["hits"].value == pytest.approx(estimate["accuracy"].value)
    assert "hits" not in outsample.load(tmp_path / "study").test().estimate


def test_a_class_loads_only_its_own_kind_of_study(tmp_path):
    quick(frame(), "lda", out=tmp_path / "study")
    assert outsample.Study.load(tmp_path / "study").chosen.learner == "lda"
    with pytest.raises(outsample.InputError, match="made by `compare`, not by `cluster`"):
        outsample.Clustering.load(tmp_path / "study")


def test_a_study_that_was_chosen_on_a_lambda_can_be_pickled():
    study = quick(frame(), "lda", measure=lambda truth, guess: np.mean(truth == guess))
    assert pickle.loads(pickle.dumps(study)).estimate == study.estimate
