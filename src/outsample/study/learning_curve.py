"""Would more rows help? The best single learner, trained on growing shares of its rows."""

from collections.abc import Iterator, Mapping

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import usable
from outsample.engine.threads import waiting
from outsample.explain.context import Context
from outsample.inference.estimates import standard_estimate
from outsample.sampling.folds import sample_whole
from outsample.sampling.resampling import Split
from outsample.study.result import LearningPoint
from outsample.study.tuning.candidates import calibrated
from outsample.study.tuning.learner import TRAINING_ROWS_SCORED, TunedLearner

SHARES = (1 / 8, 1 / 4, 1 / 2)
SPARSER_SHARES, MANY_ROWS = (1 / 64, 1 / 16, 1 / 4), 5_000  # where fits are costly
FEWEST_ROWS = 10
ENOUGH_HELD_OUT = 1_000  # further outer folds are not used
MOST_HELD_OUT = 20_000


def learning_curve(
    context: Context, tuned: Mapping[str, TunedLearner]
) -> tuple[LearningPoint, ...]:
    """Each outer fold keeps its own setting and calibration, so its held-out rows stay unseen."""
    name, folds = context.final.best_single, enough_folds(context)
    whole = _whole(context, name, tuned[name], folds)
    shares = SHARES if whole.rows < MANY_ROWS else SPARSER_SHARES
    with waiting(context.workers.slots) as each:
        points = each(lambda share: _point(context, name, folds, share), reversed(shares))
    return (*filter(None, reversed(points)), whole)


def enough_folds(context: Context) -> list[int]:
    """The last outer folds, as many as a curve needs."""
    folds: list[int] = []
    for at in reversed(context.resampling.repeats[0]):
        folds.append(at)
        held_out = sum(len(context.resampling.outer_folds[at].outer.test) for at in folds)
        if held_out >= ENOUGH_HELD_OUT or context.resampling.name == "time":
            break
    return folds


def _whole(context: Context, name: str, tuned: TunedLearner, folds: list[int]) -> LearningPoint:
    """The last point, from the fits that the study has already made."""
    objective = context.objective
    outers = [context.resampling.outer_folds[at].outer for at in folds]
    held_out = [Split(outer.train, _some(context, outer.test, MOST_HELD_OUT)) for outer in outers]
    outputs = [
        tuned.best_settings[at].held_out[0][outer.test.searchsorted(split.test)]
        for at, outer, split in zip(folds, outers, held_out, strict=True)
    ]
    predictions = context.pooled(folds, name, outputs, objective.truth_on(held_out))
    most_rows = None if context.data.features.nodes else context.final.members[name].most_rows
    rows = min(np.mean([len(outer.train) for outer in outers]), most_rows or np.inf)
    training = next(t.training for t in tuned.trials if t.settings == context.final.settings(name))
    return LearningPoint(round(rows), standard_estimate(objective.measure, predictions), training)


def _point(context: Context, name: str, folds: list[int], share: float) -> LearningPoint | None:
    objective = context.objective
    jobs, held_out, in_sample = [], [], []
    for at in folds:
        outer = context.resampling.outer_folds[at].outer
        allowed = context.job(at, name, outer.train).train
        labelled = (allowed.sampled_from or allowed).rows  # along links, all their labels travel
        train = _some(context, labelled, round(share * len(labelled)))
        fitted_on = context.job(at, name, train).train.rows
        held_out.append(Split(train, _some(context, outer.test, MOST_HELD_OUT)))
        in_sample.append(Split(train, _some(context, fitted_on, TRAINING_ROWS_SCORED)))
        jobs.append(context.job(at, name, train, np.union1d(held_out[-1].test, in_sample[-1].test)))
    rows = round(np.mean([len(split.train) for split in held_out]))
    if rows < FEWEST_ROWS:
        return None
    scores = [outcome.scores for outcome in context.workers.run(jobs)]
    if any(each is None or not usable(each).all() for each in scores):
        return None  # such as 75 neighbours among 50 rows

    def raw_scores(splits: list[Split]) -> Iterator[Array]:
        for job, raw, split in zip(jobs, scores, splits, strict=True):
            assert job.test is not None
            assert raw is not None
            yield raw[0, job.test.rows.searchsorted(split.test)]

    members = [context.selections[at].members[name] for at in folds]
    parts = [m.calibration.apply(raw) for m, raw in zip(members, raw_scores(held_out), strict=True)]
    predictions = context.pooled(folds, name, parts, objective.truth_on(held_out))
    # As for the trials, the training rows are calibrated anew.
    fitted, seen = np.concatenate([*raw_scores(in_sample)])[None], objective.truth_on(in_sample)
    setting = {0: jobs[0].path.settings[0]}
    [training] = calibrated(jobs[0].learner, setting, fitted, seen, objective)
    return LearningPoint(rows, standard_estimate(objective.measure, predictions), training.value)


def _some(context: Context, rows: Array, size: int) -> Array:
    """About `size` of the rows. Groups stay whole, since more rows will mean more groups."""
    data, seed = context.data, context.seed
    return sample_whole(rows, data.strata, data.groups, size, seed)
