import numpy as np

from outsample.data.dataset import load_dataset
from outsample.data.roles import Roles
from outsample.findings.sketch import sketch_of
from outsample.findings.unlabelled import examine_unlabelled
from tests.studies import codes, quick

RNG = np.random.default_rng(0)
COLUMNS = {"age": RNG.normal(size=600), "dose": RNG.normal(size=600)}


def table(labelled, **more):
    return {**COLUMNS, **more, "y": np.where(labelled, COLUMNS["dose"] + 1, np.nan)}


def named(rows, **roles):
    dataset = load_dataset(rows, "y", roles=Roles(**roles))
    return [finding.columns for finding in examine_unlabelled(sketch_of(dataset), dataset)]


def test_the_column_that_decided_who_was_labelled_is_named():
    assert named(table(COLUMNS["age"] > 0.8)) == [("age",)]
    assert "unlabelled_shift" in codes(quick(table(COLUMNS["age"] > 0.8), "ridge"))


def test_random_labels_and_a_few_blanks_raise_nothing():
    assert not named(table(np.arange(600) < 60))
    assert not named(table(COLUMNS["age"] < np.sort(COLUMNS["age"])[-2]))


def test_a_few_subjects_differ_by_chance():
    subject = np.arange(600) // 50
    rows = table(subject < 4, height=np.random.default_rng(1).normal(size=12)[subject])
    assert named(rows) == [("height",)]
    assert not named(rows, group=subject)


def test_the_latest_rows_may_lack_their_targets():
    rows = table(np.arange(600) < 500, day=np.arange(600))
    assert named(rows) == [("day",)]
    assert not named(rows, time="day")
