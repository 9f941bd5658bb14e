"""The typical rows that reasons compare a row with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.features import Features
from outsample.data.sparse import from_parts, parts_of
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.percentiles import PercentileTerms

MOST_ROWS, FEWEST_ROWS = 64, 8
MOST_CELLS = 4_096  # the time for a row's reasons grows with the background's cells
CANDIDATES = 512
OUTPUT_WEIGHT = 3.0  # of the prediction beside one term, when the background is balanced


@storable("background")
@dataclass(frozen=True)
class Background:
    """The features of a few training rows, without their labels or identifiers."""

    numbers: Annotated[Array, "float rows _"]
    codes: Annotated[Array, "finite rows _"]
    texts: tuple[tuple[str, ...], ...] = ()
    sparse: Annotated[tuple[Array, ...], "finite _"] = ()  # values, columns and row starts
    embeddings: Annotated[tuple[Array, ...], "float rows _"] = field(default=(), kw_only=True)
    places: Annotated[Array | None, "finite rows"] = None  # in a graph of links

    @classmethod
    def of(
        cls, features: Features, weights: Array | None, predict: Callable[[Features], Array]
    ) -> "Background":
        """Rows that match all of these in each column's spread and in the mean prediction."""
        width = features.numbers.shape[1] + features.codes.shape[1] or 1
        size = FEWEST_ROWS * max(min(MOST_CELLS // width, MOST_ROWS) // FEWEST_ROWS, 1)
        drawn = features.take(_candidates(len(features), weights))
        outputs = predict(drawn).T
        scaled = outputs * OUTPUT_WEIGHT / (outputs.std(axis=1).max() or 1.0)
        traits = np.vstack([PercentileTerms.of(drawn).apply(drawn), scaled])
        return cls.holding(drawn.take(herded(traits.T, size)))

    @classmethod
    def holding(cls, kept: Features) -> "Background":
        """Just these rows."""
        sparse = parts_of(kept.sparse)
        texts = tuple(tuple(text) for text in kept.texts)
        places = kept.nodes.places if kept.nodes else None
        return cls(kept.numbers, kept.codes, texts, sparse, places, embeddings=kept.embeddings)

    def __len__(self) -> int:
        return len(self.numbers)

    def check(self) -> None:
        whole = all(len(text) == len(self) for text in self.texts)
        require(whole and len(self) > 0, "the background is cut short")

    def first(self, count: int) -> "Background":
        """A smaller one. The sparse block is cut where its rows end."""
        sparse = self.sparse and (*self.sparse[:2], self.sparse[2][: count + 1])
        texts = tuple(text[:count] for text in self.texts)
        kept = tuple(vectors[:count] for vectors in self.embeddings)
        places = None if self.places is None else self.places[:count]
        numbers, codes = self.numbers[:count], self.codes[:count]
        return Background(numbers, codes, texts, sparse, places, embeddings=kept)

    def before(self, rows: Features) -> Features:
        """The background and then these rows, as one set of features."""
        texts = zip(self.texts, rows.texts, strict=True)
        return Features(
            rows.names,
            np.vstack([self.numbers, rows.numbers]),
            np.vstack([self.codes, rows.codes]).astype(np.int32),
            tuple(np.array([*ours, *theirs], object) for ours, theirs in texts),
            None if rows.sparse is None else self._above(rows.sparse),
            embeddings=tuple(map(np.vstack, zip(self.embeddings, rows.embeddings, strict=True))),
            nodes=rows.nodes and rows.nodes.at(np.r_[self.places, rows.nodes.places]),
        )

    def _above(self, rows: Sparse) -> Sparse:
        from scipy import sparse

        block = from_parts(self.sparse, len(self), rows.shape[1])
        return sparse.vstack([block, rows], format="csr")


def herded(traits: Array, size: int) -> Array:
    """Herding: each next row is the one that brings the sample's mean nearest to that of all."""
    centred = traits - traits.mean(axis=0)
    distances = np.einsum("ij,ij->i", centred, centred)
    chosen = []
    for _ in range(min(size, len(traits))):
        chosen.append(row := int(distances.argmin()))
        distances += 2 * centred @ centred[row]
        distances[row] = np.inf
    return np.array(chosen)


def _candidates(count: int, weights: Array | None) -> Array:
    """A systematic sample, in which a row's chance follows its weight."""
    order = np.random.default_rng(0).permutation(count)
    if weights is None:
        return order[:CANDIDATES]
    reached = weights[order].cumsum()
    marks = (np.arange(CANDIDATES) + 0.5) / CANDIDATES * reached[-1]
    return np.asarray(order[reached.searchsorted(marks)])
