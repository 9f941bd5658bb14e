"""A learner's settings, each calibrated and measured on its out-of-fold predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.engine.cache import PredictionCache
from outsample.learners.base import SUMS, Learner
from outsample.learners.settings import Path, Setting
from outsample.measures.predictions import Predictions
from outsample.sampling.resampling import Split
from outsample.storage.values import storable
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision
from outsample.tasks.objective import Objective, first_best


@storable("candidate")
@dataclass(frozen=True)
class Candidate:
    """A setting, with what was fitted to its out-of-fold scores and how it then did."""

    position: int  # in the grid
    calibration: Calibration
    decision: Decision
    value: float


def candidates_of(
    paths: Sequence[Path], splits: Sequence[Split], objective: Objective, cache: PredictionCache
) -> list[Candidate]:
    """Every setting of these paths that has never failed, measured on the splits' test rows."""
    paths = [path for path in paths if cache.works(path)]
    if not paths:
        return []
    cache.workers.data.clock.check()
    settings = {at: each for p in paths for at, each in zip(p.positions, p.settings, strict=True)}
    working = {at: each for at, each in settings.items() if at not in cache.failures}
    scores = np.concatenate([cache.scores(path, splits) for path in paths])
    if len(working) < len(settings):
        scores = scores[[at in working for at in settings]]
    return calibrated(cache.learner, working, scores, objective.truth_on(splits), objective)


def calibrated(
    learner: Learner,
    settings: Mapping[int, Setting],
    scores: Array,
    truth: Predictions,
    objective: Objective,
) -> list[Candidate]:
    """A candidate for each setting, by its position, from settings × rows × outputs of scores."""
    task, linear = objective.task, learner.form in SUMS

    def candidate(at: int, setting: Setting, raw: Array, calibration: Calibration) -> Candidate:
        if learner.is_unpenalised(setting, truth.classes):
            calibration = task.uncalibrated(calibration)  # its standard errors are for the fit
        outputs = calibration.apply(raw)
        decision = objective.decision(outputs, truth)
        return Candidate(at, calibration, decision, objective.value(outputs, truth, decision))

    calibrations = task.calibrate(scores, truth, learner.votes, linear)
    return list(map(candidate, settings, settings.values(), scores, calibrations))


def best_of(candidates: Iterable[Candidate], objective: Objective) -> Candidate:
    """The best, or the simplest of the equally good."""
    ordered = sorted(candidates, key=lambda candidate: candidate.position)
    return ordered[first_best([objective.measure.loss(each.value) for each in ordered])]
