"""Which rows with no target each fit may see."""

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.engine.jobs import RowSet
from tests.studies import quick, without_times

ROWS = 400


def table(**more):
    """Every fourth row has a target. `a` tells the rows apart."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, 3))
    y = np.where(np.arange(ROWS) % 4, np.nan, X[:, 0] + rng.normal(size=ROWS) > 0)
    return pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "y": y, **more})


def fits(rows, **options):
    """For each fit, as frames: its training rows, and the unlabelled rows that it sees."""
    plan = outsample.preview(rows, "y", task="classify", learners="propagation", folds=3, **options)
    trains = [split.train for splits in plan.resampling.inner_splits for split in splits]
    for train in [*trains, np.arange(len(plan.dataset))]:
        seen = plan.data.unlabelled(RowSet(train)).features
        cells = seen.numbers[:, seen.names.numbers.index("a")]
        others = rows.filter(pl.col("y").is_nan() & pl.col("a").is_in(cells))
        yield rows[plan.dataset.row_numbers[train] - 1], others


@pytest.mark.parametrize(
    "options", [{"group": "patient_id"}, {}, {"group": "patient_id", "seal": 0.3}, {"seal": 0.3}]
)
def test_only_groups_in_training_or_with_no_labels_are_seen_whether_named_or_found(options):
    patients = np.where(np.arange(ROWS) % 40 == 1, 900, np.arange(ROWS) // 16)
    rows = table(patient_id=[f"P{number}" for number in patients])
    rows = rows.with_columns(b=pl.first("b").over("patient_id"))
    for train, seen in fits(rows, **options):
        assert set(seen["patient_id"]) == {*train["patient_id"], "P900"}
        assert len(set(train["patient_id"])) < 25 or "seal" not in options


def test_nothing_later_than_the_training_rows_is_seen():
    days = np.where(np.arange(ROWS) == 1, np.nan, np.arange(ROWS) // 3)
    rows = table(day=days)
    for train, seen in fits(rows, time="day", seal=0.2):
        earlier = rows.filter(pl.col("y").is_nan() & (pl.col("day") <= train["day"].max()))
        assert seen.equals(earlier)


def test_copies_of_labelled_and_sealed_rows_are_never_seen():
    rows = table()
    doubled = pl.concat([rows, rows.with_columns(y=np.nan)])
    plan = outsample.preview(doubled, "y", task="classify", seal=0.2)
    unlabelled = rows.filter(pl.col("y").is_nan())
    np.testing.assert_array_equal(plan.data.pool.features.numbers, unlabelled.drop("y").to_numpy())


def test_near_copies_stay_with_their_labelled_twins():
    rng = np.random.default_rng(0)
    origin = np.arange(ROWS) // 5
    X = rng.normal(size=(80, 8))[origin] + 0.003 * rng.normal(size=(ROWS, 8))
    y = np.where(np.arange(ROWS) % 5 < 3, origin % 2, np.nan)
    rows = pl.DataFrame(X, [*"abcdefgh"]).with_columns(y=y, origin=origin)
    for train, seen in fits(rows, drop="origin"):
        assert set(seen["origin"]) == set(train["origin"])


def test_held_out_rows_never_change_a_fit_that_has_unlabelled_rows():
    folds = np.arange(ROWS) % 3
    options = {"task": "classify", "fold": folds, "choose": "propagation"}
    before = quick(table(), "propagation", **options).predictions
    changed = pl.Series((folds == 0) & (np.arange(ROWS) > 100))
    rows = table().with_columns(
        pl.when(changed).then(1 - pl.col(c)).otherwise(c).alias(c) for c in "ay"
    )
    after = quick(rows, "propagation", **options).predictions
    untouched = (pl.col("fold") == 1) & (pl.col("row") <= 100)
    assert after.filter(untouched).equals(before.filter(untouched))
    assert not after.filter(pl.col("fold") == 2).equals(before.filter(pl.col("fold") == 2))


def test_other_learners_give_the_study_of_the_labelled_rows_alone():
    rows = table(colour=np.where(np.arange(ROWS) % 4, "green", ["red"] * 200 + ["blue"] * 200))
    both, alone = (quick(each, task="classify") for each in (rows, rows.drop_nans()))
    for key in ("estimate", "leaderboard", "chosen"):
        assert without_times(both.to_json()[key]) == without_times(alone.to_json()[key])
    assert both.model.schema == alone.model.schema


def test_a_rerun_reuses_no_work_once_the_unlabelled_rows_change(tmp_path):
    options = {"task": "classify", "folds": 3}
    first = quick(table(), "propagation", out=tmp_path / "s", **options)
    moved = table().with_columns(b=pl.when(pl.col("y").is_nan()).then(-pl.col("b")).otherwise("b"))
    again = quick(moved, "propagation", out=tmp_path / "s", **options)
    threaded = quick(moved, "propagation", threads=3, **options)
    assert again.predictions.equals(threaded.predictions)
    assert not again.predictions.equals(first.predictions)
