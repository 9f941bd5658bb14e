from pathlib import Path

import numpy as np
import pytest

import outsample
from outsample.model.sets import Sets
from tests.studies import quick

STORED = Path(__file__).parents[1] / "stored" / "format-2"


def grades(size, seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, size))
    return {"x": x, "y": np.digitize(x + noise, [-1.5, -0.5, 0.5, 1.5]) * 10}


@pytest.mark.parametrize("task", ["classify", "ordinal"])
def test_sets_cover_their_level_and_hold_the_predicted_class(task):
    model, new = quick(grades(1_500, 0), "lda", task=task).model, grades(5_000, 1)
    for level in 0.6, 0.8, 0.95:
        sets = model.predict_set(new, level=level)
        held = [truth in each for truth, each in zip(new["y"], sets, strict=True)]
        assert np.mean(held) == pytest.approx(level, abs=0.03)
        assert all(said in each for said, each in zip(model.predict(new), sets, strict=True))


def test_a_set_of_ordered_classes_skips_none():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(6, 0.5), 4_000)
    truth, answers = (shares.cumsum(axis=1) < rng.random((4_000, 1))).sum(axis=1), shares.argmax(1)
    runs = {}
    for ordered in True, False:
        sets = Sets.of(shares[::2], answers[::2], truth[::2], np.ones(2_000), None, ordered)
        members = sets.members(shares[1::2], answers[1::2], 0.9)
        assert members[np.arange(2_000), truth[1::2]].mean() == pytest.approx(0.9, abs=0.03)
        runs[ordered] = (np.diff(members.astype(int), prepend=0) == 1).sum(axis=1).max()
    assert runs[True] == 1 < runs[False]


def test_too_few_rows_for_the_level_rule_out_no_class():
    model = quick(grades(200, 0), "lda", task="classify").model
    assert model.predict_set({"x": [2.0]}, 0.999) == [[0, 10, 20, 30, 40]]
    with pytest.raises(outsample.InputError, match="predict_set"):
        model.predict_interval({"x": [2.0]})


@pytest.mark.parametrize(("name", "words"), [("lda", "earlier release"), ("blend", "not classes")])
def test_a_model_without_sets_says_why(name, words):
    with pytest.raises(outsample.InputError, match=words):
        outsample.load(STORED / name).model.predict_set(STORED / name / "rows.csv")
