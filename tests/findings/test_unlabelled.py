import numpy as np
import pytest

import outsample
from outsample.data.loading import load_dataset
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


def test_a_dry_run_says_so_too():
    assert "unlabelled_shift" in codes(outsample.preview(table(COLUMNS["age"] > 0.8), "y"))


@pytest.mark.parametrize("values", [("male", "female"), (1, 0), (True, False)])
def test_labels_for_one_kind_of_row_alone(values):
    labelled = np.arange(600) % 3 == 0
    assert named(table(labelled, sex=np.where(labelled, *values))) == [("sex",)]
    assert not named(table(labelled, sex=np.where(np.arange(600) != 1, *values)))


def test_a_column_that_only_marks_the_labelled_rows_is_no_shift():
    labelled = np.arange(600) % 3 == 0
    marks = {
        "is_train": labelled * 1,
        "source": np.where(labelled, "train", "test"),
        "rater": np.where(labelled, "Ann", ""),
    }
    assert not named(table(labelled, **marks))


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
