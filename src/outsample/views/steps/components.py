"""Principal components of the standard view."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.moments import design, spectrum
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, standard
from outsample.views.steps.step import Learned


@storable("principal_components")
@dataclass(frozen=True)
class Components:
    view: Standard
    axes: Annotated[Array, "finite view.width kept"]
    centre: Annotated[Array, "finite kept"]

    def apply(self, features: Features) -> Rows:
        numbers = self.view.apply(features) @ self.axes - self.centre
        return Rows(Features.from_numbers(numbers, self.renamed(features.names).numbers))

    def renamed(self, names: Names) -> Names:
        return Names(numbers=tuple(f"component {n + 1}" for n in range(len(self.centre))))


def components(train: TrainingSet, count: int) -> Learned:
    """Learn the step. Every count, and the linear learners, share one decomposition."""
    principal = train.shared(spectrum)
    leading = np.argsort(-principal.squares, kind="stable")[:count]
    if not len(leading):
        return None
    axes = principal.onto_columns(np.eye(len(principal.squares))[:, leading])
    step = Components(train.shared(standard), axes, train.shared(design).mean @ axes)
    return step, train.with_features(step.apply(train.features).features)
