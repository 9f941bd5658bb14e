"""Resuming, racing, caps and the time limit."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info, threadpool_limits

import outsample
from outsample import InputError
from outsample.engine import workers
from outsample.engine.jobs import JobData
from outsample.engine.threads import thread_count
from outsample.learners import KNN, Sklearn
from outsample.learners.base import Cost
from tests.studies import quick, without_times
from tests.tables import frame


@pytest.fixture
def jobs(monkeypatch):
    """Every job that is run."""
    run, seen = JobData.run, []
    monkeypatch.setattr(JobData, "run", lambda data, job: seen.append(job) or run(data, job))
    return seen


def tuning(jobs):
    return Counter(job.learner.name for job in jobs if len(job.path) > 1)


def test_an_interrupted_study_goes_on_where_it_stopped(tmp_path, monkeypatch, jobs):
    whole = quick(frame(), "lda")
    needed = tuning(jobs)["lda"]
    monkeypatch.setattr(workers, "WORTH_KEEPING_SECONDS", 0)
    jobs.clear()
    with monkeypatch.context() as patch:
        run = JobData.run

        def interrupted(data, job):
            if tuning(jobs)["lda"] == 6:
                raise KeyboardInterrupt
            return run(data, job)

        patch.setattr(JobData, "run", interrupted)
        with pytest.raises(KeyboardInterrupt):
            quick(frame(), "lda", out=tmp_path / "study")
    assert not (tmp_path / "study").exists()
    resumed = quick(frame(), "lda", out=tmp_path / "study")
    assert tuning(jobs)["lda"] == needed
    assert without_times(resumed.to_json()) == without_times(whole.to_json())
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


def test_adding_a_learner_tunes_only_that_learner(tmp_path, jobs):
    quick(frame(), "lda", out=tmp_path / "study")
    jobs.clear()
    grown = quick(frame(), "lda,knn", out=tmp_path / "study")
    assert set(tuning(jobs)) == {"knn"}
    assert without_times(grown.to_json()) == without_times(quick(frame(), "lda,knn").to_json())


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"measure": "auc"}, {"weight": 1 + np.arange(120) % 2}, None]
)
def test_changed_data_or_options_never_meet_old_results(tmp_path, change):
    table = frame()
    quick(table, "lda", out=tmp_path / "study")
    if change is None:
        table["a"][0] += 1
    again, fresh = (
        quick(table, "lda", **(change or {}), out=out) for out in (tmp_path / "study", None)
    )
    assert without_times(again.to_json()) == without_times(fresh.to_json())


class Costly(KNN):
    """Three paths, at a price that the test sets."""

    name = "costly"

    def __init__(self, seconds_a_row):
        super().__init__(n_neighbors=[5, 15], metric=["euclidean", "manhattan", "cosine"])
        self.seconds_a_row = seconds_a_row

    def cost(self, shape, path):
        return Cost(self.seconds_a_row * shape.rows * self.time_share, 1)


def test_a_race_drops_paths_without_seeing_the_held_out_labels(jobs):
    table, fold = frame(4000), np.arange(4000) % 3
    study = quick(table, [Costly(1e-3)], fold=fold, effort="standard")
    assert "raced" in study.result.method.remarks[0]
    table["y"][fold == 0] = table["y"][fold == 0][::-1]
    changed = quick(table, [Costly(1e-3)], fold=fold, effort="standard")
    before, after = (each.predictions["probability_yes"].to_numpy() for each in (study, changed))
    np.testing.assert_array_equal(before[fold == 0], after[fold == 0])


def test_a_learner_too_slow_for_every_row_is_capped_and_a_slower_one_left_out(jobs):
    study = quick(frame(6000), [Costly(5e-4)], effort="standard")
    most = max(len(job.train.rows) for job in jobs if job.learner.name == "costly")
    assert f"capped: costly {most:,}." in " ".join(study.result.method.remarks)
    assert 1000 <= most < 4500
    [left_out] = outsample.preview(frame(2000), "y", learners=["lda", Costly(1)]).left_out
    assert "too slow" in left_out.reason


def test_a_time_limit_shrinks_a_grid_before_it_takes_away_most_of_the_rows():
    X = np.random.default_rng(0).normal(size=(4000, 30))
    table = X, X[:, :6].argmax(axis=1)
    full, limited = (
        outsample.preview(
            *table, learners="boosting", threads=1, time_limit=limit, effort="thorough"
        ).method
        for limit in (None, 10)
    )
    assert limited.learners["boosting"] < full.learners["boosting"]
    assert not limited.remarks


@pytest.mark.parametrize("limit", [15, 30, 45])
def test_a_plan_uses_most_of_a_time_limit_and_no_more(limit):
    X = np.random.default_rng(0).normal(size=(9000, 30))
    options = {"effort": "thorough", "threads": 1, "time_limit": limit}
    plan = outsample.preview(X, X[:, :3].prod(axis=1), **options)
    assert 0.6 * limit < sum(each.schedule.seconds for each in plan.learners) < 0.85 * limit
    assert 0.6 * limit < plan.method.expected_seconds <= limit


class Hanging(DummyClassifier):
    def fit(self, X, y):
        threading.Event().wait()


def test_a_time_limit_ends_an_estimator_that_hangs():
    study = quick(frame(), ["lda", Sklearn(Hanging())], time_limit=2.5)
    assert [str(each) for each in study.result.left_out] == ["Hanging: the time limit came first"]
    assert study.estimate == quick(frame(), "lda").estimate


def test_two_studies_at_once_agree_with_one_and_give_blas_back():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        before = threadpool_info()
        both = list(pool.map(lambda _: quick(frame(), threads=2).estimate, range(2)))
        assert threadpool_info()[: len(before)] == before
    assert both == [quick(frame()).estimate] * 2


def test_a_study_can_run_inside_a_study():
    inner = Sklearn(outsample.Classifier(["lda"], folds=3))
    assert quick(frame(), [inner], folds=3, threads=2).beats_baseline


def test_the_default_thread_count_respects_a_stated_share(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (thread_count(), thread_count(3)) == (1, 3)


def test_a_scheduler_that_does_not_answer_is_a_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    import socket

    monkeypatch.setattr("outsample.engine.remote.CONNECT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            quick(frame(), scheduler=address)


def test_work_that_cannot_be_kept_does_not_stop_the_study(tmp_path):
    (tmp_path / ".study.unfinished").touch()
    assert quick(frame(), "lda", out=tmp_path / "study").beats_baseline
