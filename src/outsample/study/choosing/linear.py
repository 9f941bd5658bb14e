"""Linear learners print an equation, so their calibration must leave it one."""

import math
from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Learner
from outsample.learners.settings import Setting
from outsample.measures.predictions import Predictions
from outsample.study.choosing.calibration import Calibration, calibrate

LINES = ("logistic", "ridge", "lasso", "linear", "glm", "lda", "perceptron", "pairwise")


def calibrations(
    learner: Learner, settings: Sequence[Setting], scores: Array, truth: Predictions
) -> list[Calibration]:
    """One for each setting. A model that has standard errors stays as it was fitted."""
    if not learner.ours or learner.name not in (*LINES, "polynomial"):
        return calibrate(scores, truth, learner.votes)
    found = calibrate(scores, truth, straight=math.inf)
    return [
        _as_fitted(each, truth.classes)
        if is_unpenalised(learner.name, setting, truth.classes)
        else each
        for setting, each in zip(settings, found, strict=True)
    ]


def is_unpenalised(name: str, setting: Setting, classes: int) -> bool:
    """Whether this is a maximum likelihood fit, for which the usual tests hold."""
    if classes:
        return name == "logistic" and setting["C"] is None
    relative = setting.get("relative_alpha")
    alpha = setting.get("alpha", 0) if relative is None else relative
    return name in ("linear", "ridge", "glm") and not alpha


def _as_fitted(calibration: Calibration, classes: int) -> Calibration:
    bias = np.zeros(classes) if classes else None
    return Calibration(bias=bias, floor=calibration.floor, straight=math.inf)
