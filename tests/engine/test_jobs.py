"""The training sets that are kept between jobs."""

import numpy as np

from outsample.engine import jobs
from outsample.engine.cache import PredictionCache
from outsample.engine.workers import working
from outsample.learners import Ridge
from outsample.sampling.resampling import Split
from tests.tables import features
from tests.texts import text_only


def test_wide_views_leave_room_for_fewer_rows():
    def room(table):
        return jobs.JobData(table, np.zeros(len(table)), 0).room

    codes = np.zeros((3, 500), int)
    narrow, wide = (room(features(np.empty((3, 0)), codes, [n] * 500)) for n in (2, 60))
    short, long = (room(text_only(["a word " * n] * 3)) for n in (5, 5000))
    assert narrow > 5 * wide
    assert short > 5 * long


def test_a_second_learner_reuses_the_sets_that_there_was_room_for(monkeypatch):
    X = np.random.default_rng(0).normal(size=(100, 2))
    data = jobs.JobData(features(X), X[:, 0], 0)
    data.room = 550  # for five of the ten splits
    made, make = [], data._training
    monkeypatch.setattr(data, "_training", lambda *given: made.append(1) or make(*given))
    folds = np.arange(100) % 10
    splits = [Split(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in range(10)]
    with working(data, threads=1) as workers:
        for learner in Ridge(alpha=1), Ridge(alpha=2):
            [path] = learner.paths(learner.given_grid())
            PredictionCache(workers, learner, 0).fetch((path, split) for split in splits)
    assert len(made) == 15
