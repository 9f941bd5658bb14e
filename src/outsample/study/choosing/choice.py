"""The outcome of choosing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable
from outsample.study.choosing.calibration import Calibration
from outsample.study.choosing.decision import Decision


@storable("choice")
@dataclass(frozen=True)
class Choice:
    """How calibrated outputs of one or more families become the prediction."""

    weights: Mapping[str, float]
    decision: Decision
    calibration: Calibration = field(default_factory=Calibration)  # an average is too timid

    def combine(self, outputs: Mapping[str, Array]) -> Array:
        """Rows × outputs, from the same for each family."""
        average = sum(weight * outputs[name] for name, weight in self.weights.items())
        recalibrated = self.calibration.bias is not None
        return self.calibration.apply(np.log(average)) if recalibrated else np.asarray(average)

    def predictions(self, outputs: Mapping[str, Array], truth: Predictions) -> Predictions:
        """The same beside their labels."""
        return self.decision.beside(self.combine(outputs), truth)
