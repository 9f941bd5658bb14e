"""With an exposure, a learner fits the rate, and weighs each row by its exposure.

For a Poisson model that is exactly an offset of log(exposure). It also serves every other learner
that takes weights. The pipeline multiplies a predicted rate by the new row's exposure.
"""

from dataclasses import dataclass, replace

import numpy as np

from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.step import Learned


@storable("per_exposure")
@dataclass(frozen=True)
class PerExposure:
    """The features without the exposure."""

    def apply(self, features: Features) -> Rows:
        names = features.names
        numbers = np.delete(features.numbers, names.numbers.index(names.exposure), axis=1)
        return Rows(
            replace(features, names=self.renamed(names), numbers=np.ascontiguousarray(numbers))
        )

    def renamed(self, names: Names) -> Names:
        numbers = tuple(name for name in names.numbers if name != names.exposure)
        return replace(names, numbers=numbers, exposure=None)


def per_exposure(train: TrainingSet) -> Learned:
    """The step, and the training set of rates."""
    if (exposure := train.features.exposure) is None:
        return None
    step = PerExposure()
    features, rates = step.apply(train.features).features, train.target / exposure
    roles = (train.weights * exposure, train.groups, train.queries)
    return step, TrainingSet(features, rates, 0, *roles, train.checkpoint)
