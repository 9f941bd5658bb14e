"""Tuning every entry: a few at a time, against the clock, and without redoing finished work."""

import math
import threading
from dataclasses import replace
from functools import cached_property

from outsample.engine.clock import StoppedError, now
from outsample.engine.jobs import Job, digest
from outsample.engine.ledger import Ledger
from outsample.engine.pool import waiting
from outsample.engine.workers import Workers
from outsample.learners.steps import path_cost, shape_for
from outsample.measures.own import Custom
from outsample.storage.values import is_built_in
from outsample.study.choosing.blend import MOST_MEMBERS
from outsample.study.choosing.names import BASELINE
from outsample.study.planning.design import Design
from outsample.study.planning.lineup import Entry
from outsample.study.progress import Progress
from outsample.study.result import LeftOut
from outsample.study.tuning.family import FINAL, Tuned, tune


class Tournament:
    """`deadline` is when the chosen model must have been refitted."""

    def __init__(
        self, design: Design, workers: Workers, progress: Progress, deadline: float
    ) -> None:
        self.design, self.workers, self.progress, self.deadline = (
            design,
            workers,
            progress,
            deadline,
        )
        self.tuned: dict[str, Tuned] = {}
        self._expected = {entry.name: entry.schedule.seconds for entry in design.entries}
        self._done = dict.fromkeys(self._expected, 0.0)
        self._lock = threading.Lock()
        workers.on_job = self._count

    def run(self) -> tuple[dict[str, Tuned], list[LeftOut]]:
        """The families that finished, simplest first, and what was left out on the way."""
        baseline, *others = sorted(self.design.entries, key=self._turn)
        self._finish(baseline)
        # One more family than there are cores keeps them busy, and few predictions in memory.
        slots = self.workers.slots
        with waiting(slots + (slots > 1)) as each:
            each(self._finish, others)
        self.workers.bench.clock.deadline = math.inf
        left_out = []
        for entry in self.design.entries:
            if entry.name in self.tuned:
                left_out += LeftOut.of_settings(entry.name, entry.grid, self._failures(entry))
            else:
                left_out.append(LeftOut(entry.name, "the time limit came first"))
        finished = (name for name in self._expected if name in self.tuned)
        return {name: self.tuned[name] for name in finished if self.tuned[name].finalists}, left_out

    def _turn(self, entry: Entry) -> tuple[bool, float]:
        """The slowest first fills the cores best. Against a clock, the best value goes first."""
        if math.isinf(self.deadline):
            return entry.name != BASELINE, -entry.schedule.seconds
        value = entry.schedule.seconds / entry.learner.time_share**2
        return entry.name != BASELINE, value if entry.learner.ours else math.inf

    def _finish(self, entry: Entry) -> None:
        try:
            tuned = self._tuned(entry)
        except StoppedError:
            return
        clock, goal = self.workers.bench.clock, self.design.goal
        with self._lock:
            # A family stays only if there is still time to refit it, should it win.
            refits = sorted(each.refit_seconds for each in (*self.tuned.values(), tuned))
            reserve = max(refits[-1], sum(refits[-MOST_MEMBERS:]) / self.workers.threads)
            if self.tuned and now() + reserve > self.deadline:
                return
            clock.deadline = self.deadline - reserve
            self.tuned[entry.name] = tuned
            values = {
                n: t.finalists[FINAL].candidate.value
                for n, t in self.tuned.items()
                if FINAL in t.finalists
            }
        self._advance(entry.name, math.inf)
        leader = min(values, key=lambda name: goal.loss(values[name]))
        self.progress.leading(leader, values[leader])

    def _tuned(self, entry: Entry) -> Tuned:
        design, store = self.design, self.workers.store
        # A function or an estimator may have changed without changing its name.
        keeps = entry.learner.ours and is_built_in(entry.learner)
        keeps = keeps and not isinstance(design.goal.measure, Custom)
        key = self._key(entry) if store and keeps else None
        if store and key and isinstance(found := store.get(key), Tuned):
            return found
        ledger = Ledger(self.workers, entry.learner, design.options.seed, entry.schedule.most_rows)
        tuned = tune(entry, design.plan, design.goal, ledger)
        if store and key and not tuned.failures:
            store.put(key, tuned)
            store.forget(job.key for job in ledger.jobs)
        return tuned

    def _key(self, entry: Entry) -> str:
        goal, schedule = self.design.goal, entry.schedule
        return digest(
            *(entry.name, entry.grid, schedule.heats, schedule.most_rows, self.design.options.seed),
            *(goal.measure.name, goal.threshold, goal.truth.positive, goal.truth.costs),
            self._plan_key,
        )

    @cached_property
    def _plan_key(self) -> str:
        plan = self.design.plan
        splits = [*(s for splits in plan.choices for s in splits), *(r.outer for r in plan.rounds)]
        return digest(
            [len(splits) for splits in plan.choices],
            *(rows for s in splits for rows in (s.train, s.test)),
        )

    def _failures(self, entry: Entry) -> dict[int, str]:
        tuned = self.tuned[entry.name]
        failures = dict(tuned.failures)
        if not tuned.finalists:  # the settings that lost a race count as out too
            return dict.fromkeys(range(len(entry.grid)), next(iter(failures.values()))) | failures
        return failures

    def _count(self, job: Job) -> None:
        shape = replace(shape_for(job.learner, self.design.shape), rows=len(job.train.rows))
        self._advance(job.learner.name, path_cost(job.learner, shape, job.path).seconds)

    def _advance(self, name: str, seconds: float) -> None:
        self._done[name] = min(self._done[name] + seconds, self._expected[name])
        self.progress.advanced(sum(self._done.values()) / (sum(self._expected.values()) or 1))
