"""A model that is chosen but not yet fitted, so that it can be fitted on any rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from outsample.arrays import Array
from outsample.data.schema import Schema
from outsample.engine.jobs import Job, JobData, RowSet
from outsample.engine.workers import Workers
from outsample.errors import InputError
from outsample.learners.base import Learner
from outsample.learners.settings import Path, Setting
from outsample.model.ensemble import BLEND, Ensemble
from outsample.model.model import Member, Model
from outsample.tasks.calibration import Calibration


@dataclass(frozen=True)
class MemberSpec:
    """A learner at its best setting."""

    learner: Learner
    settings: Setting
    calibration: Calibration
    value: float  # of the criterion, on the inner folds that chose it
    most_rows: int | None
    seed: int
    saved_fits: int = 1

    def for_saving(self) -> "MemberSpec":
        """With more of the random fits that its learner averages."""
        if self.saved_fits == 1 or (counter := self.learner.averages) is None:
            return self
        count = self.saved_fits * self.path[counter]
        return replace(self, settings={**self.settings, counter: count}, saved_fits=1)

    @property
    def path(self) -> Path:
        return Path((self.learner.with_defaults(self.settings),), (0,))

    def job(self, rows: Array, data: JobData, test: Array | None = None) -> Job:
        """Fit it on these rows, or on as many of them as it is allowed."""
        train = data.at_most(rows, self.most_rows, self.seed)
        return Job(
            self.learner, self.path, train, None if test is None else RowSet(test), self.seed
        )


@dataclass(frozen=True)
class Selection:
    """What was selected on one outer fold's inner splits, or for the saved model."""

    members: Mapping[str, MemberSpec]
    ensembles: Mapping[str, Ensemble]  # each learner by itself, and the blend
    winner: str
    best_single: str

    def ensemble(self, name: str | None = None) -> Ensemble:
        """Wherever a name is asked for, None means the winner."""
        return self.ensembles[name or self.winner]

    def members_of(self, name: str | None = None) -> Sequence[MemberSpec]:
        return [self.members[member] for member in self.ensemble(name).weights]

    def settings(self, name: str) -> Setting:
        """A learner's best setting, or the blend's weights."""
        if name == BLEND:
            return {each: round(share, 4) for each, share in self.ensemble(name).weights.items()}
        return self.members[name].settings

    def for_saving(self) -> "Selection":
        return replace(self, members={n: each.for_saving() for n, each in self.members.items()})

    def fit(self, name: str | None, rows: Array, schema: Schema, workers: Workers) -> Model:
        """The model, fitted by the same route as every fit that led to it."""
        specs, members = self.members_of(name), []
        outcomes = workers.run([spec.job(rows, workers.data) for spec in specs])
        for spec, outcome in zip(specs, outcomes, strict=True):
            if outcome.model is None:
                raise InputError(
                    f"{spec.learner.name} was chosen, but could not be refitted: {outcome.failure}",
                    "Leave it out with --learners.",
                )
            members.append(
                Member(spec.learner.name, spec.settings, outcome.model, spec.calibration)
            )
        return Model(schema, tuple(members), self.ensemble(name))
