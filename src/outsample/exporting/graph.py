"""The few kinds of step that every model is described in.

A `Value` is a matrix of doubles or truth values, with a row for each row of the table. A gap passes
through arithmetic and fails every comparison. `min` and `max` must never meet one.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Column

Operator: TypeAlias = Literal[
    "+", "-", "*", "/", ">", "<=", "=", "or",
    "min", "max", "abs", "exp", "log", "sqrt", "floor", "missing", "where",
]  # fmt: skip
Operand: TypeAlias = "Value | Array | float"
Node = TypeVar("Node")

LARGEST = sys.float_info.max


@dataclass(frozen=True, eq=False)
class Value:
    """An operand with one column serves for every column of the others."""

    width: int
    inputs: tuple["Value", ...] = field(repr=False)

    def __add__(self, other: Operand) -> "Value":
        return apply("+", self, other)

    def __sub__(self, other: Operand) -> "Value":
        return apply("-", self, other)

    def __mul__(self, other: Operand) -> "Value":
        return apply("*", self, other)

    def __truediv__(self, other: Operand) -> "Value":
        return apply("/", self, other)

    def __gt__(self, other: Operand) -> "Value":
        return apply(">", self, other)

    def __le__(self, other: Operand) -> "Value":
        return apply("<=", self, other)

    def __or__(self, other: "Value") -> "Value":
        return apply("or", self, other)

    def __matmul__(self, matrix: Array) -> "Value":
        if not self.width or not matrix.shape[1]:
            return constant(np.zeros(matrix.shape[1]))
        return Product(matrix.shape[1], (self,), matrix.astype(float))

    def __getitem__(self, columns: int | Sequence[int] | Array) -> "Value":
        places = np.atleast_1d(np.asarray(columns, np.int64))
        if np.array_equal(places, np.arange(self.width)):
            return self
        return Take(len(places), (self,), places) if len(places) else NOTHING


@dataclass(frozen=True, eq=False)
class Input(Value):
    """A number, a date's days since 1970, or a category's code.

    A cell that is none of the `spellings` gets the code after the last level's.
    """

    column: Column
    spellings: dict[str, int]


@dataclass(frozen=True, eq=False)
class Constant(Value):
    values: Array


@dataclass(frozen=True, eq=False)
class Apply(Value):
    """An operator, cell by cell."""

    operator: Operator


@dataclass(frozen=True, eq=False)
class Take(Value):
    columns: Array


@dataclass(frozen=True, eq=False)
class Join(Value):
    """The inputs side by side."""


@dataclass(frozen=True, eq=False)
class Product(Value):
    matrix: Array


@dataclass(frozen=True, eq=False)
class Fold(Value):
    """The input is cut into blocks of this width, which are combined cell by cell."""

    operator: Literal["+", "min", "max"]


@dataclass(frozen=True, eq=False)
class Lookup(Value):
    """A block for each column of whole numbers: that row of its table."""

    tables: Array  # columns (or 1, for all) × rows × outputs


@dataclass(frozen=True, eq=False)
class Interpolate(Value):
    """`np.interp` of one column."""

    knots: Array
    heights: Array  # knots × outputs

    @property
    def slopes(self) -> Array:
        return np.asarray(np.diff(self.heights, axis=0) / np.diff(self.knots)[:, None])


@dataclass(frozen=True, eq=False)
class Forest(Value):
    """The sum of binary trees. A row above a node's threshold goes to the node after `children`."""

    roots: Array
    children: Array  # 0 in a leaf
    columns: Array
    thresholds: Array
    gaps_right: Array
    leaves: Array  # for each leaf node, its row of `answers`
    answers: Array


@dataclass(frozen=True, eq=False)
class SymmetricForest(Value):
    """The sum of symmetric trees on its first input. The second is that sum in simpler steps."""

    columns: Array  # of each distinct split, as are the next two
    thresholds: Array
    gaps_right: Array
    splits: Array  # trees × depth; each is a bit in the number of the leaf
    answers: Array  # trees × leaves × outputs


@dataclass(frozen=True, eq=False)
class Smallest(Value):
    """A row's smallest cells in order, and then their columns. A tie goes to the earlier."""


def constant(values: Array | Sequence[float] | float) -> Value:
    flat = np.ravel(np.asarray(values, float))
    return Constant(len(flat), (), flat)


NOTHING = constant([])


def apply(operator: Operator, *operands: Operand) -> Value:
    values = tuple(each if isinstance(each, Value) else constant(each) for each in operands)
    (width,) = np.broadcast_shapes(*(value.width for value in values))
    return Apply(width, values, operator) if width else NOTHING


def where(condition: Value, then: Operand, otherwise: Operand) -> Value:
    return apply("where", condition, then, otherwise)


def below(value: Value, limit: Operand) -> Value:
    return apply(">", limit, value)


def at_least(value: Value, limit: Operand) -> Value:
    return apply("<=", limit, value)


def flag(condition: Value) -> Value:
    return where(condition, 1.0, 0.0)


def missing(value: Value) -> Value:
    return apply("missing", value)


def filled(value: Value, fill: Operand) -> Value:
    return where(missing(value), fill, value)


def finite(value: Value) -> Value:
    """A gap in place of an infinity."""
    return where(apply("abs", value) <= LARGEST, value, np.nan)


def clip(value: Value, low: float, high: float) -> Value:
    value = value if low == -np.inf else apply("max", value, low)
    return value if high == np.inf else apply("min", value, high)


def exp(value: Value) -> Value:
    return apply("exp", value)


def log(value: Value) -> Value:
    return apply("log", value)


def floor(value: Value) -> Value:
    return apply("floor", value)


def join(values: Iterable[Value]) -> Value:
    parts = tuple(value for value in values if value.width)
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    return Join(sum(part.width for part in parts), parts)


def fold(operator: Literal["+", "min", "max"], value: Value, width: int = 1) -> Value:
    if not value.width:
        return constant(np.zeros(width))
    return value if value.width == width else Fold(width, (value,), operator)


def total(values: Sequence[Value]) -> Value:
    """Of values of one width."""
    return fold("+", join(values), values[0].width)


def tiled(value: Value, times: int) -> Value:
    return value[np.tile(np.arange(value.width), times)]


def repeated(value: Value, times: int) -> Value:
    return value[np.repeat(np.arange(value.width), times)]


def lookup(index: Value, table: Array) -> Value:
    """From one table, of rows or of rows × outputs."""
    tables = np.asarray(table, float).reshape(1, len(table), -1)
    return Lookup(index.width * tables.shape[2], (index,), tables)


def interpolate(value: Value, knots: Array, heights: Array) -> Value:
    heights = heights.reshape(len(knots), -1).astype(float)
    return Interpolate(heights.shape[1], (value,), knots.astype(float), heights)


def inputs_first(last: Iterable[Node], inputs_of: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """These nodes and all that they need, each once. A graph can be too deep for recursion."""
    ordered: list[Node] = []
    seen: set[Node] = set()
    waiting = [(node, False) for node in last][::-1]
    while waiting:
        node, ready = waiting.pop()
        if ready:
            ordered.append(node)
        elif node not in seen:
            seen.add(node)
            waiting += [(node, True), *((each, False) for each in reversed(inputs_of(node)))]
    return ordered


@dataclass(frozen=True)
class Graph:
    """A whole model."""

    inputs: tuple[Input, ...]
    outputs: Value  # the probabilities, or the number
    decided: Value | None  # the predicted class's place among the labels
    labels: tuple[str, ...]

    def values(self) -> list[Value]:
        last = [self.outputs] if self.decided is None else [self.outputs, self.decided]
        return inputs_first(last, lambda value: value.inputs)
