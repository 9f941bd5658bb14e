"""Step 2, tune: a few learners at a time, against the clock, redoing no finished work."""

import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from outsample.engine.cache import PredictionCache
from outsample.engine.clock import StoppedError, now
from outsample.engine.jobs import Job, digest
from outsample.engine.threads import waiting
from outsample.engine.workers import Workers, is_resumable
from outsample.learners.catalogue import BASELINE
from outsample.learners.steps import path_cost, shape_for
from outsample.measures.own import Custom
from outsample.sampling.resampling import FINAL
from outsample.study.blending import MOST_MEMBERS
from outsample.study.planning.lineup import LearnerPlan
from outsample.study.planning.plan import Plan, check_eligible
from outsample.study.progress import Progress
from outsample.study.result import LeftOut
from outsample.study.tuning.learner import TunedLearner, tune_learner


@dataclass(frozen=True)
class Tuning:
    learners: Mapping[str, TunedLearner]  # those that finished, simplest first
    left_out: tuple[LeftOut, ...]  # by the plan, and on the way


def tune(plan: Plan, workers: Workers, progress: Progress, deadline: float) -> Tuning:
    """`deadline` is when the chosen model must have been refitted."""
    tuning = _Scheduler(plan, workers, progress, deadline).run()
    finished = [name for name, each in tuning.learners.items() if FINAL in each.best_settings]
    check_eligible(finished, plan.eligibility, tuning.left_out)
    return tuning


class _Scheduler:
    def __init__(self, plan: Plan, workers: Workers, progress: Progress, deadline: float) -> None:
        self.plan, self.workers, self.progress = plan, workers, progress
        self.deadline = deadline
        self.tuned: dict[str, TunedLearner] = {}
        self._expected = {each.name: each.schedule.seconds for each in plan.learners}
        self._done = dict.fromkeys(self._expected, 0.0)
        self._lock = threading.Lock()
        workers.on_job = self._count

    def run(self) -> Tuning:
        baseline, *others = sorted(self.plan.learners, key=self._turn)
        # One more learner than there are cores keeps them busy, and few predictions in memory.
        slots = self.workers.slots
        clock, later = self.workers.data.clock, waiting(slots + (slots > 1))
        self._finish(baseline)  # which no deadline stops
        with clock.until(self.deadline, self._reserve()), later as each:
            each(self._finish, others)
        left_out = list(self.plan.left_out)
        for planned in self.plan.learners:
            if planned.name in self.tuned:
                left_out += LeftOut.of_settings(planned.name, planned.grid, self._failures(planned))
            else:
                left_out.append(LeftOut(planned.name, "the time limit came first"))
        finished = (name for name in self._expected if name in self.tuned)
        tuned = {name: self.tuned[name] for name in finished if self.tuned[name].best_settings}
        return Tuning(tuned, tuple(left_out))

    def _turn(self, planned: LearnerPlan) -> tuple[bool, float]:
        """The slowest first fills the cores best. Against a clock, the best value goes first."""
        if math.isinf(self.deadline):
            return planned.name != BASELINE, -planned.schedule.seconds
        value = planned.schedule.seconds / planned.learner.time_share**2
        return planned.name != BASELINE, value if planned.learner.ours else math.inf

    def _finish(self, planned: LearnerPlan) -> None:
        try:
            tuned = self._tuned(planned)
        except StoppedError:
            return
        clock, objective = self.workers.data.clock, self.plan.objective
        with self._lock:
            # A learner stays only if there is still time to refit it, should it win.
            reserve = self._reserve(tuned)
            if self.tuned and now() + reserve > self.deadline:
                return
            clock.reserve = reserve
            self.tuned[planned.name] = tuned
            finals = {name: each.best_settings.get(FINAL) for name, each in self.tuned.items()}
        values = {name: best.candidate.value for name, best in finals.items() if best}
        self._advance(planned.name, math.inf)
        leader = min(values, key=lambda name: objective.measure.loss(values[name]))
        self.progress.leading(leader, values[leader])

    def _reserve(self, *more: TunedLearner) -> float:
        refits = sorted(each.refit_seconds for each in (*self.tuned.values(), *more))
        return max(refits[-1], sum(refits[-MOST_MEMBERS:]) / self.workers.threads)

    def _tuned(self, planned: LearnerPlan) -> TunedLearner:
        plan, store = self.plan, self.workers.store
        # A function may have changed without changing its name.
        keeps = is_resumable(planned.learner) and not isinstance(plan.objective.measure, Custom)
        key = self._key(planned) if store and keeps else None
        if store and key and isinstance(found := store.get(key), TunedLearner):
            return found
        cache = PredictionCache(
            self.workers, planned.learner, plan.options.seed, planned.schedule.most_rows
        )
        tuned = tune_learner(planned, plan.resampling, plan.objective, cache, plan.eligibility)
        if store and key and not tuned.failures:
            store.put(key, tuned)
            store.forget(job.key for job in cache.jobs)
        return tuned

    def _key(self, planned: LearnerPlan) -> str:
        objective, schedule = self.plan.objective, planned.schedule
        truth = objective.truth
        fits = planned.name, planned.grid, schedule.heats, schedule.most_rows, schedule.saved_fits
        eligibility, learner = self.plan.eligibility, planned.learner
        limits = eligibility.requirement, eligibility.required, learner.plain, learner.most_columns
        aim = objective.task.name, objective.measure.name, objective.threshold, truth.positive
        return digest(
            *fits,
            limits,
            self.plan.options.seed,
            *aim,
            repr(objective.goal),
            truth.costs,
            self._plan_key,
        )

    @cached_property
    def _plan_key(self) -> str:
        inner, folds = self.plan.resampling.inner_splits, self.plan.resampling.outer_folds
        splits = [*chain(*inner), *(fold.outer for fold in folds)]
        sides = (rows for split in splits for rows in (split.train, split.test))
        return digest([len(each) for each in inner], *sides)

    def _failures(self, planned: LearnerPlan) -> dict[int, str]:
        tuned = self.tuned[planned.name]
        failures = dict(tuned.failures)
        if not tuned.best_settings:  # the settings that lost a race count as out too
            return dict.fromkeys(range(len(planned.grid)), next(iter(failures.values()))) | failures
        return failures

    def _count(self, job: Job) -> None:
        shape = replace(shape_for(job.learner, self.plan.shape), rows=len(job.train.rows))
        self._advance(job.learner.name, path_cost(job.learner, shape, job.path).seconds)

    def _advance(self, name: str, seconds: float) -> None:
        self._done[name] = min(self._done[name] + seconds, self._expected[name])
        self.progress.advanced(sum(self._done.values()) / (sum(self._expected.values()) or 1))
