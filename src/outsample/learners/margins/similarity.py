"""Kernel functions, in two stages so that the dear one is shared between their settings."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array, slices
from outsample.storage.values import storable

BLOCK = 2**19  # cells of a matrix worked on at once


@storable("kernel")
@dataclass(frozen=True)
class Kernel:
    """exp(-gamma |a - b|²) if `radial`, else (gamma a·b + coef0) ** degree."""

    radial: bool
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def sides(self, points: Array) -> tuple[Array, Array]:
        """Two matrices whose product holds what `finish` takes: -|a - b|², or a·b."""
        if not self.radial:
            return points, points.T
        squares = np.einsum("ij,ij->i", points, points)[:, None]
        ones = np.ones_like(squares)
        return np.hstack([points, squares, ones]), np.hstack([2 * points, -ones, -squares]).T

    def finish(self, products: Array, out: Array) -> Array:
        """The kernel's values, written to `out`."""
        for rows in slices(len(products), BLOCK // max(products.shape[1], 1) // 8 + 1):
            block = np.multiply(products[rows], self.gamma, out=out[rows])
            if self.radial:
                # Values too small to matter would become subnormal numbers, which are slow.
                np.exp(np.clip(block, -40, 0, out=block), out=block)
            else:
                base = block + self.coef0
                block[:] = base
                for _ in range(self.degree - 1):  # many times quicker than a power
                    block *= base
        return out

    def between(self, left: Array, right: Array) -> Array:
        """The kernel's value for each pair of rows."""
        products = self.sides(left)[0] @ self.sides(right)[1]
        return self.finish(products, products)
