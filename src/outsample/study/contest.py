"""The tuned families side by side: who wins each choice, and what the rounds say of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outsample.arrays import Array
from outsample.engine.jobs import Job, RowSet
from outsample.engine.workers import Workers
from outsample.errors import InputError
from outsample.inference.estimates import Evidence
from outsample.learners.settings import Setting
from outsample.measures.predictions import Predictions
from outsample.sampling.folds import sample
from outsample.study.choosing.choice import Choice
from outsample.study.choosing.families import Verdict, choose
from outsample.study.choosing.names import BLEND
from outsample.study.model import Member, Model
from outsample.study.planning.design import Design
from outsample.study.planning.lineup import Entry
from outsample.study.tuning.family import FINAL, Tuned, alone

__all__ = ["FINAL", "Contest"]


@dataclass(frozen=True)
class Contest:
    """Wherever a `name` is asked for, None means the winner of each choice."""

    design: Design
    tuned: Mapping[str, Tuned]
    workers: Workers

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """The same choosing, on each round's inner predictions and then for the saved model."""
        goal, choices = self.design.goal, self.design.plan.choices

        def verdict(at: int) -> Verdict:
            finalists = {n: t.finalists[at] for n, t in self.tuned.items() if at in t.finalists}
            candidates = {name: finalist.candidate for name, finalist in finalists.items()}
            outputs = {name: finalist.inner for name, finalist in finalists.items()}
            truth = goal.truth_on(choices[at])
            distinct = len(np.unique(np.concatenate([split.test for split in choices[at]])))
            copies = len(truth) / distinct
            return choose(candidates, outputs, truth, goal, self.design.rules, copies)

        return self.workers.map(verdict, [*range(len(choices) - 1), FINAL])

    def choice(self, at: int, name: str | None = None) -> Choice:
        return self.verdicts[at].choices[name or self.verdicts[at].winner]

    def entry(self, name: str) -> Entry:
        return next(entry for entry in self.design.entries if entry.name == name)

    def settings(self, name: str, at: int = FINAL) -> Setting:
        """A family's best setting, or a blend's weights."""
        if name == BLEND:
            return {
                member: round(share, 4) for member, share in self.choice(at, BLEND).weights.items()
            }
        return self.entry(name).grid[self.tuned[name].finalists[at].candidate.member]

    def evidence(self, name: str | None = None) -> list[Evidence]:
        """For each repeat, predictions by models that were chosen and fitted without the rows."""
        return [self._evidence(rounds, name) for rounds in self.design.plan.repeats]

    def model(self, at: int = FINAL, name: str | None = None, rows: Array | None = None) -> Model:
        """A choice, fitted on its round's training rows (the final one on all), or on `rows`."""
        design, choice = self.design, self.choice(at, name)
        if rows is None:
            rows = (
                np.arange(len(design.dataset))
                if at == FINAL
                else design.plan.rounds[at].outer.train
            )
        jobs = [self.job(at, member, rows) for member in choice.weights]
        members = []
        for member, outcome in zip(choice.weights, self.workers.run(jobs), strict=True):
            if outcome.model is None:
                raise InputError(
                    f"{member} was chosen, but could not be refitted: {outcome.failure}",
                    "Leave it out with --learners.",
                )
            calibration = self.tuned[member].finalists[at].candidate.calibration
            members.append(Member(member, self.settings(member, at), outcome.model, calibration))
        return Model(design.dataset.schema, tuple(members), choice)

    def job(self, at: int, name: str, rows: Array, test: Array | None = None) -> Job:
        """Fit a family's finalist on these rows, or on as many of them as it is allowed."""
        entry, seed = self.entry(name), self.design.options.seed
        rows = sample(rows, self.design.bench.strata, entry.schedule.most_rows or len(rows), seed)
        path = alone(entry, self.tuned[name].finalists[at].candidate.member)
        return Job(entry.learner, path, RowSet(rows), None if test is None else RowSet(test), seed)

    def joined(
        self, rounds: Sequence[int], name: str | None, outputs: Sequence[Array], truth: Predictions
    ) -> Predictions:
        """The rounds' outputs end to end, each decided by its own round's threshold."""
        if not truth.classes:
            return replace(truth, predicted=np.concatenate(outputs)[:, 0])
        decided = [
            self.choice(at, name).decision.apply(o) for at, o in zip(rounds, outputs, strict=True)
        ]
        return replace(truth, predicted=np.concatenate(decided), scores=np.concatenate(outputs))

    def _evidence(self, rounds: Sequence[int], name: str | None) -> Evidence:
        plan = self.design.plan
        outers = [plan.rounds[at].outer for at in rounds]
        truth = self.design.goal.truth_on(outers)

        def predicted_by(model: int, truth: Predictions = truth) -> Predictions:
            return self.joined(
                rounds, name, [self._held_out(at, name, model) for at in rounds], truth
            )

        nested, own = predicted_by(0), self._own(rounds, name, truth)
        rows = np.concatenate([outer.test for outer in outers])
        if plan.name == "holdout":
            probed = rows.searchsorted(plan.rounds[0].probes[0].test)
            refit = predicted_by(1, truth.take(probed)), nested.take(probed)
            return Evidence(nested, own, (), rows, refit)
        count = min(len(plan.rounds[at].probes) for at in rounds)
        return Evidence(nested, own, [predicted_by(1 + probe) for probe in range(count)], rows)

    def _held_out(self, at: int, name: str | None, model: int) -> Array:
        choice = self.choice(at, name)
        finalists = {member: self.tuned[member].finalists[at] for member in choice.weights}
        return choice.combine({m: f.held_out[model] for m, f in finalists.items()})

    def _own(
        self, rounds: Sequence[int], name: str | None, truth: Predictions
    ) -> Predictions | None:
        """The saved choice's predictions of the rounds' rows, where those rows chose it."""
        plan, choice = self.design.plan, self.choice(FINAL, name)
        if plan.name == "bootstrap":  # no final split is a round here, so use them all
            outputs = {m: self.tuned[m].finalists[FINAL].inner for m in choice.weights}
            return choice.predictions(outputs, self.design.goal.truth_on(plan.final))
        ends = np.cumsum([len(split.test) for split in plan.final])
        spans = {
            split: np.arange(end - len(split.test), end)
            for split, end in zip(plan.final, ends, strict=True)
        }
        if any(plan.rounds[at].outer not in spans for at in rounds):
            return None
        places = np.concatenate([spans[plan.rounds[at].outer] for at in rounds])
        outputs = {m: self.tuned[m].finalists[FINAL].inner[places] for m in choice.weights}
        return choice.predictions(outputs, truth)
