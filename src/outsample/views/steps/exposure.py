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

FLOOR_OF_MEAN, FLOOR_OF_LOW_RATES, LOW_RATES = 0.1, 0.5, 0.05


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


def lowest_rate(rates: TrainingSet) -> float:
    """A floor for learners with no log link, since rows with no event yet are not free of risk.

    It is a tenth of the mean rate, or less where rows with events show that rates go so low.
    """
    if not (seen := rates.target > 0).any():
        return 0.0
    weights = rates.weights[seen]
    low = np.quantile(rates.target[seen], LOW_RATES, weights=weights, method="inverted_cdf")
    mean = np.average(rates.target, weights=rates.weights)
    return float(min(FLOOR_OF_MEAN * mean, FLOOR_OF_LOW_RATES * low))
