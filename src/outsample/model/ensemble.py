"""How the outputs of one or more learners become a prediction."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable
from outsample.tasks import task_of
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision

BLEND = "blend"  # what an ensemble of several learners is called, beside the learners themselves


@storable("ensemble")
@dataclass(frozen=True)
class Ensemble:
    """A weighted average of calibrated outputs, and a decision. One learner has a weight of 1."""

    weights: Mapping[str, float]
    decision: Decision
    calibration: Calibration = field(default_factory=Calibration)  # of the average

    def combine(self, outputs: Mapping[str, Array]) -> Array:
        """Rows × outputs, from the same for each learner."""
        average = sum(weight * outputs[name] for name, weight in self.weights.items())
        recalibrated = self.calibration.bias is not None
        return self.calibration.apply(np.log(average)) if recalibrated else np.asarray(average)

    def of(self, names: Iterable[str]) -> "Ensemble":
        """Only these learners, in the same proportions."""
        kept = {name: self.weights[name] for name in names}
        return replace(self, weights={name: w / sum(kept.values()) for name, w in kept.items()})

    def predictions(self, outputs: Mapping[str, Array], truth: Predictions) -> Predictions:
        """The same beside their labels."""
        return pooled([self], [self.combine(outputs)], truth)


def pooled(
    ensembles: Sequence[Ensemble], outputs: Sequence[Array], truth: Predictions
) -> Predictions:
    """Several folds' combined outputs end to end, each decided by its own fold's ensemble."""
    task = task_of(truth)
    answers = [task.answers(o, each.decision) for each, o in zip(ensembles, outputs, strict=True)]
    return task.predictions(np.concatenate(outputs), np.concatenate(answers), truth)
