"""Would more rows help? The best single learner, trained on growing shares of its rows."""

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import usable
from outsample.engine.pool import waiting
from outsample.inference.estimates import standard_estimate
from outsample.measures.predictions import Predictions
from outsample.sampling.folds import sample_whole
from outsample.sampling.plan import Split
from outsample.study.contest import FINAL, Contest
from outsample.study.result import LearningPoint
from outsample.study.tuning.family import TRAINING_ROWS_SCORED

SHARES = (1 / 8, 1 / 4, 1 / 2)
SPARSER_SHARES, MANY_ROWS = (1 / 64, 1 / 16, 1 / 4), 5_000  # where fits are costly
FEWEST_ROWS = 10
ENOUGH_HELD_OUT = 1_000  # further rounds are not used
MOST_HELD_OUT = 20_000


def learning_curve(contest: Contest) -> tuple[LearningPoint, ...]:
    """Each round keeps its own setting and calibration, so its held-out rows stay unseen."""
    design, name = contest.design, contest.verdicts[FINAL].best_single
    rounds: list[int] = []
    for at in reversed(design.plan.repeats[0]):
        rounds.append(at)
        held_out = sum(len(design.plan.rounds[at].outer.test) for at in rounds)
        if held_out >= ENOUGH_HELD_OUT or design.plan.name == "time":
            break
    whole = _whole(contest, name, rounds)
    shares = SHARES if whole.rows < MANY_ROWS else SPARSER_SHARES
    with waiting(contest.workers.slots) as each:
        points = each(lambda share: _point(contest, name, rounds, share), reversed(shares))
    return (*filter(None, reversed(points)), whole)


def _whole(contest: Contest, name: str, rounds: list[int]) -> LearningPoint:
    """The last point, from the fits that the study has already made."""
    goal, tuned = contest.design.goal, contest.tuned[name]
    outers = [contest.design.plan.rounds[at].outer for at in rounds]
    held_out = [Split(outer.train, _some(contest, outer.test, MOST_HELD_OUT)) for outer in outers]
    outputs = [
        tuned.finalists[at].held_out[0][outer.test.searchsorted(split.test)]
        for at, outer, split in zip(rounds, outers, held_out, strict=True)
    ]
    predictions = contest.joined(rounds, name, outputs, goal.truth_on(held_out))
    rows = min(
        np.mean([len(outer.train) for outer in outers]),
        contest.entry(name).schedule.most_rows or np.inf,
    )
    training = next(t.training for t in tuned.trials if t.settings == contest.settings(name))
    return LearningPoint(round(rows), standard_estimate(goal.measure, predictions), training)


def _point(contest: Contest, name: str, rounds: list[int], share: float) -> LearningPoint | None:
    design, goal = contest.design, contest.design.goal
    jobs, held_out, in_sample = [], [], []
    for at in rounds:
        outer = design.plan.rounds[at].outer
        allowed = contest.job(at, name, outer.train).train.rows
        train = _some(contest, allowed, round(share * len(allowed)))
        held_out.append(Split(train, _some(contest, outer.test, MOST_HELD_OUT)))
        in_sample.append(Split(train, _some(contest, train, TRAINING_ROWS_SCORED)))
        jobs.append(contest.job(at, name, train, np.union1d(held_out[-1].test, in_sample[-1].test)))
    rows = round(np.mean([len(split.train) for split in held_out]))
    if rows < FEWEST_ROWS:
        return None
    scores = [outcome.scores for outcome in contest.workers.run(jobs)]
    if any(each is None or not usable(each).all() for each in scores):
        return None  # such as 75 neighbours among 50 rows

    def predictions(splits: list[Split]) -> Predictions:
        parts = []
        for at, job, raw, split in zip(rounds, jobs, scores, splits, strict=True):
            assert job.test is not None
            assert raw is not None
            calibration = contest.tuned[name].finalists[at].candidate.calibration
            parts.append(calibration.apply(raw[0, job.test.rows.searchsorted(split.test)]))
        return contest.joined(rounds, name, parts, goal.truth_on(splits))

    estimate = standard_estimate(goal.measure, predictions(held_out))
    return LearningPoint(rows, estimate, goal.measure.value(predictions(in_sample)))


def _some(contest: Contest, rows: Array, size: int) -> Array:
    """About `size` of the rows. Groups stay whole, since more rows will mean more groups."""
    bench, seed = contest.design.bench, contest.design.options.seed
    return sample_whole(rows, bench.strata, bench.groups, size, seed)
