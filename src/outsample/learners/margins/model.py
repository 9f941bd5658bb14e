"""Fitted support vector machines: one for each pair of classes, or one for a regression."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from outsample.arrays import Array, slices
from outsample.learners.margins.similarity import BLOCK, Kernel
from outsample.storage.values import storable
from outsample.views.rows import Rows
from outsample.views.standard import Standard

LOG_ODDS_A_MARGIN = 2.0  # a usual slope, until the scores are calibrated


@storable("support_vector_machines")
@dataclass(frozen=True)
class Machines:
    """Support vectors are sorted by class. A regression is laid out as a single class."""

    view: Standard
    kernels: tuple[Kernel, ...]  # for each setting
    points: Annotated[Array, "finite rows view.width"]
    labels: Annotated[Array, "index rows < classes"]
    # Points × settings × classes: for the point's class, against that one.
    coefficients: Annotated[Array, "finite rows kernels classes"]
    # Settings × classes × classes; infinite against a class that is absent.
    biases: Annotated[Array, "known kernels classes classes"]

    predicts_slowly = True

    def predict(self, test: Rows) -> Array:
        """A class scores its worst margin against any other, or 0 if it beats them all.

        Were the margins exact log odds, these would be exact log probabilities, shifted.
        """
        classes = self.biases.shape[1]
        scores = np.empty((len(self.kernels), len(test), classes))
        for positions, rows, sums in self._sums(test.encoded(self.view)):
            if classes == 1:
                scores[positions, rows] = (sums[0] + self.biases[positions, 0]).swapaxes(0, 1)
            else:
                margins = (
                    sums - sums.swapaxes(0, 3) + self.biases[positions].swapaxes(0, 1)[:, None]
                )
                # Axis 0 is the winner here, so its maximum is the worst defeat of each class.
                scores[positions, rows] = -LOG_ODDS_A_MARGIN * margins.max(axis=0).swapaxes(0, 1)
        return scores

    def pick(self, index: int) -> "Machines":
        return replace(
            self,
            kernels=(self.kernels[index],),
            coefficients=self.coefficients[:, [index]],
            biases=self.biases[[index]],
        ).trimmed()

    def trimmed(self) -> "Machines":
        """Without the points that support no setting."""
        used = self.coefficients.any(axis=(1, 2))
        return replace(
            self,
            points=self.points[used],
            labels=self.labels[used],
            coefficients=self.coefficients[used],
        )

    @cached_property
    def _side(self) -> Array:
        return self.kernels[0].sides(self.points)[1]

    def _sums(self, queries: Array) -> Iterator[tuple[list[int], slice, Array]]:
        """Some settings, some rows, and classes × rows × settings × classes of weighted kernels."""
        classes = self.biases.shape[1]
        edges = np.searchsorted(self.labels, np.arange(classes + 1))
        spans = [slice(*span) for span in itertools.pairwise(edges)]
        sharing = {
            kernel: [position for position, own in enumerate(self.kernels) if own == kernel]
            for kernel in self.kernels
        }
        weights = {
            kernel: self.coefficients.take(positions, axis=1).reshape(-1, len(positions) * classes)
            for kernel, positions in sharing.items()
        }
        size = max(BLOCK // max(len(self.points), self.biases.size), 64)
        for rows in slices(len(queries), size):
            products = self.kernels[0].sides(queries[rows])[0] @ self._side
            similarities = np.empty_like(products)
            for kernel, positions in sharing.items():
                kernel.finish(products, similarities)
                sums = np.array([similarities[:, span] @ weights[kernel][span] for span in spans])
                yield positions, rows, sums.reshape(classes, -1, len(positions), classes)
