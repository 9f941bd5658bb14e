"""An encoder's numbers, scaled as a whole, which keeps their geometry and their say."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet
from outsample.views.text import ROW_LENGTH

BESIDE_WORDS = 0.6  # of a row's length


@storable("centred_embedding")
@dataclass(frozen=True)
class Centred:
    """Its columns: the numbers less their mean, about as long as a row of words, and a gap's flag.

    The flag puts a gap as far from each row as another row is. At the mean it would be near all.
    """

    column: str
    centre: Annotated[Array, "finite _"]
    factor: float
    onto: Annotated[Array | None, "finite _ _"] = None  # to give only these weighted sums of them

    @property
    def width(self) -> int:
        return len(self.centre) + 1 if self.onto is None else self.onto.shape[1]

    def apply(self, features: Features) -> Array:
        vectors = features.embeddings[features.names.embedded.index(self.column)]
        gaps = np.isnan(vectors[:, :1])
        scaled = np.where(gaps, 0.0, (vectors - self.centre) * self.factor)
        columns = np.hstack([scaled, ROW_LENGTH * gaps])
        return columns if self.onto is None else np.asarray(columns @ self.onto)

    def column_names(self) -> list[str]:
        name = f"{self.column} {'embedding' if self.onto is None else 'score'}"
        return [name] if self.width == 1 else [f"{name} {n + 1}" for n in range(self.width)]


def centred(train: TrainingSet) -> tuple[Centred, ...]:
    """Learn the view of each column that has an encoder."""
    views = []
    for name, vectors in zip(train.features.names.embedded, train.features.embeddings, strict=True):
        known = ~np.isnan(vectors[:, 0])
        vectors, weights = vectors[known], train.weights[known] / train.weights[known].sum()
        centre = weights @ vectors
        length = np.sqrt(weights @ np.square(vectors - centre).sum(axis=1))
        views.append(Centred(name, centre, float(ROW_LENGTH / length) if length > 1e-6 else 0.0))
    return tuple(views)


def beside_words(train: TrainingSet) -> tuple[Centred, ...]:
    """The same for learners. A text's few directions would drown its thousands of words."""
    texts = train.features.names.texts
    return tuple(
        replace(view, factor=BESIDE_WORDS * view.factor) if view.column in texts else view
        for view in train.shared(centred)
    )


def without_embeddings(features: Features) -> Features:
    """For those who measure distances, and so want every number and not a few topics."""
    return replace(features, names=replace(features.names, embedded=()), embeddings=())
