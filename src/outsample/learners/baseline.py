"""The model to beat: it ignores the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Learner, Shape
from outsample.learners.settings import Axes, Path
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet, class_shares
from outsample.views.standard import mean_target


@storable("constant_model")
@dataclass(frozen=True)
class Constant:
    scores: Annotated[Array, "known _"]

    def predict(self, test: Rows) -> Array:
        return np.tile(self.scores, (1, len(test), 1))

    def pick(self, index: int) -> "Constant":
        return self


class Baseline(Learner):
    """Predict the class shares, or the mean, of the training rows."""

    name = "baseline"
    summary = "the class shares or the mean, whatever the features"
    in_sql = True
    uses_features = False
    takes_sparse = True
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return [{}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Constant:
        if not train.classes:
            return Constant(np.array([mean_target(train)]))
        with np.errstate(divide="ignore"):
            return Constant(np.log(class_shares(train)))
