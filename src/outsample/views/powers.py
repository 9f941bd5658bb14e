"""The standard view, followed by the powers and products of its numbers."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.standard import Standard


@storable("powers")
@dataclass(frozen=True)
class Powers:
    """Categories and the flags for missing values stay as they are."""

    standard: Standard
    degree: int

    @property
    def width(self) -> int:
        return self.standard.width + products_of(len(self.standard.centre), self.degree)

    def apply(self, features: Features) -> Array:
        """A float64 matrix with no missing values."""
        plain = self.standard.apply(features).T
        count = len(self.standard.centre)
        terms = np.empty((len(plain) + products_of(count, self.degree), len(features)))
        terms[: len(plain)] = plain
        # Within one degree, the terms from starts[j] on have no factor before column j.
        starts, end, filled = list(range(count)), count, len(plain)
        for _ in range(1, self.degree):
            for column in range(count):
                lower, starts[column] = terms[starts[column] : end], filled
                filled += len(lower)
                np.multiply(lower, terms[column], out=terms[starts[column] : filled])
            end = filled
        return terms.T

    def column_names(self, names: Names) -> list[str]:
        """A name for each column that `apply` gives. z(x) is x, standardised."""
        products = (
            Counter(factors).items()
            for degree in range(2, self.degree + 1)
            for factors in combinations_with_replacement(names.numbers, degree)
        )
        return self.standard.column_names(names) + [
            " × ".join(f"z({name})" + f"^{power}" * (power > 1) for name, power in product)
            for product in products
        ]


def products_of(numbers: int, degree: int) -> int:
    """How many terms have a degree from 2 to `degree`."""
    return math.comb(numbers + degree, degree) - numbers - 1
