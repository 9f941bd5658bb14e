"""Features made from others, which let one split of a tree do the work of a staircase of them."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.data.features import Features, Names
from outsample.storage.values import storable
from outsample.views.rows import Rows
from outsample.views.standard import Standard


@storable("arithmetic_feature")
@dataclass(frozen=True)
class Arithmetic:
    """Of two numbers. It is missing where it is not finite."""

    left: int
    operator: Literal["+", "*", "/"]
    right: int
    factor: float = 1.0  # on the right side of a sum

    @np.errstate(all="ignore")
    def values(self, features: Features) -> Array:
        left, right = features.numbers[:, self.left], features.numbers[:, self.right]
        if self.operator == "+":
            values = left + self.factor * right
        else:
            values = left * right if self.operator == "*" else left / right
        values[np.isinf(values)] = np.nan
        return np.asarray(values)

    def name(self, names: Names) -> str:
        operator = f"{self.factor:+.3g} *" if self.operator == "+" else self.operator
        return f"{names.numbers[self.left]} {operator} {names.numbers[self.right]}"


@storable("linear_feature")
@dataclass(frozen=True)
class Projection:
    """A ridge regression's score."""

    view: Standard
    slopes: Annotated[Array, "finite view.width"]

    def values(self, features: Features) -> Array:
        # Not a matrix product, whose rounding depends on the batch and could cross a threshold.
        return np.asarray(np.einsum("ij,j->i", self.view.apply(features), self.slopes))

    def name(self, names: Names) -> str:
        return "linear score"


@storable("paired_categories")
@dataclass(frozen=True)
class Pairing:
    """Two categories as one, with a level for each pair of levels that training rows had."""

    left: int
    right: int
    pairs: Annotated[Array, "index _"]  # sorted, as `pair_codes` gives them

    def codes(self, features: Features) -> Array:
        found = positions(pair_codes(features, self.left, self.right), self.pairs)
        return np.where(found < len(self.pairs), found, -1).astype(np.int32)

    def name(self, names: Names) -> str:
        return f"{names.categories[self.left]} & {names.categories[self.right]}"


def pair_codes(features: Features, left: int, right: int) -> Array:
    """One whole number for each pair of levels. A gap counts as a level."""
    codes = features.codes[:, [left, right]].astype(np.int64) + 1
    return np.asarray(codes[:, 0] << 32 | codes[:, 1])


@storable("generated_features")
@dataclass(frozen=True)
class Generated:
    """The step that adds them after the table's own."""

    numbers: tuple[Arithmetic | Projection, ...]
    categories: tuple[Pairing, ...]

    def apply(self, features: Features) -> Rows:
        numbers = [features.numbers, *(each.values(features) for each in self.numbers)]
        codes = [features.codes, *(each.codes(features) for each in self.categories)]
        names = self.renamed(features.names)
        return Rows(Features(names, _side_by_side(numbers), _side_by_side(codes)))

    def renamed(self, names: Names) -> Names:
        levels = (tuple(map(str, range(len(each.pairs)))) for each in self.categories)
        return replace(
            names,
            numbers=(*names.numbers, *(each.name(names) for each in self.numbers)),
            categories=(*names.categories, *(each.name(names) for each in self.categories)),
            levels=(*names.levels, *levels),
        )


def _side_by_side(columns: list[Array]) -> Array:
    return np.ascontiguousarray(np.column_stack(columns))
