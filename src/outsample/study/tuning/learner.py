"""Run one learner through the resampling, and keep only its best setting for each selection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.engine.cache import PredictionCache
from outsample.learners.settings import Path
from outsample.sampling.folds import sample_whole
from outsample.sampling.resampling import FINAL, OuterFold, Resampling, Split
from outsample.storage.values import storable
from outsample.study.planning.lineup import LearnerPlan
from outsample.study.planning.request import Eligibility
from outsample.study.requirements import Requirement
from outsample.study.result import Trial
from outsample.study.tuning.candidates import Candidate, best_of, candidates_of
from outsample.study.tuning.racing import race
from outsample.tasks.objective import Objective

TRAINING_ROWS_SCORED = 500  # for the training side of the complexity curves


@storable("best_setting")
@dataclass(frozen=True)
class BestSetting:
    """A learner's best setting for one selection, and its calibrated outputs."""

    candidate: Candidate
    inner: Annotated[Array, "float _ _"]  # on the rows that chose it
    held_out: Annotated[tuple[Array, ...], "float _ _"]  # by the outer model, then each probe


@storable("tuned_learner")
@dataclass(frozen=True)
class TunedLearner:
    """What is left of a learner's jobs. It has no best settings if every setting failed."""

    best_settings: Mapping[int, BestSetting]  # by outer fold and `FINAL`, where a setting suits
    trials: tuple[Trial, ...]
    failures: Mapping[int, str]
    seconds: float
    refit_seconds: float = 0.0  # as the jobs so far suggest
    admitted: Mapping[int, BestSetting] = field(default_factory=dict)  # by the requirement


def tune_learner(
    planned: LearnerPlan,
    resampling: Resampling,
    objective: Objective,
    cache: PredictionCache,
    eligibility: Eligibility,
) -> TunedLearner:
    """Fit the grid, choose a setting for each outer fold and for the end, and predict with them."""
    inner_splits, reader = resampling.inner_splits, _Reader(planned, cache, eligibility.requirement)
    favoured = reader.admits if eligibility.required else lambda *_: True
    paths = race(planned, inner_splits, objective, cache, favoured)
    largest = max(resampling.final, key=lambda split: len(split.train))
    trained_on = cache.training(largest).rows
    strata, queries = cache.workers.data.strata, objective.truth.queries
    scored = sample_whole(trained_on, strata, queries, TRAINING_ROWS_SCORED, 0)
    in_sample = Split(largest.train, scored)
    probed = [(*each.inner, *each.probes) for each in resampling.outer_folds]
    needs = zip([*probed, (*resampling.final, in_sample)], paths, strict=True)
    cache.fetch((path, split) for splits, kept in needs for split in splits for path in kept)

    positions = (*range(len(resampling.outer_folds)), FINAL)
    entered = [at for at in positions if planned.paths_by_selection[at]]
    running = cache.workers.map(
        lambda at: candidates_of(paths[at], inner_splits[at], objective, cache), entered
    )
    while True:
        running = [[c for c in each if c.position not in cache.failures] for each in running]
        if not all(running):
            return TunedLearner({}, (), cache.failures, cache.seconds)
        best = {at: best_of(each, objective) for at, each in zip(entered, running, strict=True)}
        outers = {at: resampling.outer_folds[at].outer for at in entered if at != FINAL}
        cache.fetch((reader.path(best[at], outer), outer) for at, outer in outers.items())
        if not any(candidate.position in cache.failures for candidate in best.values()):
            break

    def best_admitted(at: int, candidates: Sequence[Candidate]) -> BestSetting | None:
        """A model grows with its rows, so the one that will be scored or saved must pass too."""
        last = [] if at == FINAL else [outers[at]]
        if at == FINAL and eligibility.required:
            last = [Split(np.arange(len(objective.truth)), scored[:1])]
        left = [each for each in candidates if reader.admits(each, inner_splits[at])]
        while left:
            first = best_of(left, objective)
            cache.fetch((reader.path(first, split), split) for split in last)
            if reader.admits(first, [*inner_splits[at], *last]):
                return best_settings[at] if first is best[at] else best_setting(at, first)
            left = [each for each in left if each is not first]
        return None

    def best_setting(at: int, candidate: Candidate) -> BestSetting:
        held_out = () if at == FINAL else reader.held_out(candidate, resampling.outer_folds[at])
        return BestSetting(candidate, reader.outputs(candidate, inner_splits[at]), held_out)

    best_settings = dict(
        zip(entered, cache.workers.map(lambda at: best_setting(at, best[at]), entered), strict=True)
    )
    found = zip(entered, map(best_admitted, entered, running), strict=True)
    admitted = {at: each for at, each in found if each}
    last = sorted(running[-1] if FINAL in best else [], key=lambda candidate: candidate.position)
    # Training rows are calibrated anew. Held-out rows call for doubt of a flexible setting, and
    # that doubt would make it seem to fit its training rows worse than a simple one.
    fitted = candidates_of(paths[FINAL], [in_sample], objective, cache) if last else []
    training = {each.position: each.value for each in fitted}
    trials = [Trial(planned.grid[c.position], c.value, training[c.position]) for c in last]
    rows = min(len(objective.truth), planned.schedule.most_rows or len(objective.truth))
    fitted_rows = sum(len(job.train.rows) for job in cache.jobs)
    refit = planned.schedule.saved_fits * cache.seconds * rows / fitted_rows
    return TunedLearner(
        best_settings, tuple(trials), cache.failures, cache.seconds, refit, admitted
    )


class _Reader:
    """One setting's outputs, from its path's job if that was run, or else from a job of its own."""

    def __init__(
        self, planned: LearnerPlan, cache: PredictionCache, requirement: Requirement
    ) -> None:
        self.planned, self.cache, self.requirement = planned, cache, requirement
        self.paths = {position: path for path in planned.paths for position in path.positions}

    def path(self, candidate: Candidate, split: Split) -> Path:
        at = candidate.position
        if self.cache.covers(self.paths[at], split):
            return self.paths[at]
        return Path((self.planned.learner.with_defaults(self.planned.grid[at]),), (at,))

    def admits(self, candidate: Candidate, splits: Sequence[Split]) -> bool:
        """Whether its fits on these splits meet the requirement."""
        learner, at = self.planned.learner, candidate.position
        return (
            self.requirement.suits(learner)
            and at not in self.cache.failures
            and self.requirement.admits(learner, self.planned.grid[at], self.cache.size(at, splits))
        )

    def outputs(self, candidate: Candidate, splits: Sequence[Split]) -> Array:
        return candidate.calibration.apply(self._scores(candidate, splits))

    def held_out(self, candidate: Candidate, fold: OuterFold) -> tuple[Array, ...]:
        """The outer model's outputs, and then each probe's.

        Where the saved model will average several fits, the probes stand in for the further ones.
        They saw fewer rows, and so they share half the say.
        """
        outer, *probes = (self._scores(candidate, [split]) for split in (fold.outer, *fold.probes))
        if self.planned.schedule.saved_fits > 1 and probes and len(probes[0]) == len(outer):
            others = np.mean(probes, axis=0)
            outer = np.where(np.isfinite(others), outer / 2 + others / 2, outer)
        return tuple(map(candidate.calibration.apply, (outer, *probes)))

    def _scores(self, candidate: Candidate, splits: Sequence[Split]) -> Array:
        path = self.path(candidate, splits[0])
        at = path.positions.index(candidate.position)
        return np.asarray(self.cache.scores(path, splits, slice(at, at + 1))[0])
