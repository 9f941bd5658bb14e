"""SQL expressions for single cells, in which a gap is NULL. What is constant is worked out here."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.exporting.graph import LARGEST, Operator
from outsample.exporting.sql.dialects import Dialect

LONGEST_CHAIN = 40  # each link counts towards a database's limit on depth
LEAST_EXPONENT = -200.0  # PostgreSQL stops with an error where a double would underflow
FEW_CASES = 4
TIGHTEST, PRODUCT, SUM, CONDITION = range(4)  # how loosely an expression binds

ON_CONSTANTS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, ">": operator.gt,
    "<=": operator.le, "=": operator.eq, "or": max, "min": min, "max": max,
    "abs": abs, "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "floor": np.floor,
    "missing": math.isnan,
}  # fmt: skip
FUNCTIONS = {"abs": "ABS", "exp": "EXP", "log": "LN", "sqrt": "SQRT", "floor": "FLOOR"}


@dataclass(eq=False, slots=True)
class Term:
    """Text with other terms in it. One that is used often may become a column."""

    parts: Sequence["str | Term"]
    binding: int = TIGHTEST
    nesting: int = 1  # of its own brackets and CASEs
    named: bool = False  # it must be a column, as is all that reads the table
    choice: tuple["Term", float, float] | None = None  # if it picks one of two constants

    def inputs(self) -> list["Term"]:
        return [part for part in self.parts if isinstance(part, Term)]


Cell: TypeAlias = Term | float
Parts: TypeAlias = list[str | Term]


class Terms:
    """Makes the terms of one dialect."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    def literal(self, number: float) -> str:
        """A fraction has an exponent, without which DuckDB would read it as a DECIMAL."""
        if math.isnan(number):
            return "NULL"
        if abs(number) < 1e9 and number == int(number):
            return str(int(number))
        text = self.dialect.literal.format(max(min(float(number), LARGEST), -LARGEST))
        return text if "e" in text else text + "e0"

    def double(self, number: float) -> str:
        return self.dialect.double.format(self.literal(number))

    def part(self, cell: Cell, loosest: int = CONDITION) -> Parts:
        """A cell as an operand, in brackets if it binds more loosely than this."""
        if not isinstance(cell, Term):
            return [self.literal(cell)]
        return ["(", cell, ")"] if cell.binding > loosest else [cell]

    def call(self, function: str, *cells: Cell) -> Term:
        listed = [part for cell in cells for part in (", ", *self.part(cell))]
        return Term([f"{function}(", *listed[1:], ")"])

    def apply(self, name: Operator, *cells: Cell) -> Cell:
        if name == "where":
            return self._where(*cells)
        if not any(isinstance(cell, Term) for cell in cells):
            with np.errstate(all="ignore"):
                return float(ON_CONSTANTS[name](*cells))
        if name == "exp":
            cells = (self.apply("max", cells[0], LEAST_EXPONENT),)
        if name in FUNCTIONS:
            return self.call(FUNCTIONS[name], *cells)
        if name == "missing":
            return Term([*self.part(cells[0], SUM), " IS NULL"], CONDITION)
        if name in ("+", "min", "max"):
            return self.fold(name, cells)
        if name == "or":
            return self._either(*cells)
        if name in (">", "<=", "="):
            return self._compared(name, *cells)
        return self._arithmetic(name, *cells)

    def fold(self, name: str, cells: Sequence[Cell]) -> Cell:
        """The sum, the least or the greatest."""
        cells = [cell for cell in cells if name != "+" or cell != 0] or [0.0]
        if len(cells) > LONGEST_CHAIN:
            starts = range(0, len(cells), LONGEST_CHAIN)
            return self.fold(name, [self.fold(name, cells[at:][:LONGEST_CHAIN]) for at in starts])
        if len(cells) == 1:
            return cells[0]
        if not any(isinstance(cell, Term) for cell in cells):
            return float(ON_CONSTANTS[name](cells[0], self.fold(name, cells[1:])))
        if name != "+":
            return self.call(self.dialect.least if name == "min" else self.dialect.greatest, *cells)
        plus = "\n      + " if len(cells) > FEW_CASES else " + "
        parts = [part for cell in cells for part in (plus, *self.part(cell, PRODUCT))]
        return Term(parts[1:], SUM)

    def cases(self, branches: Sequence[tuple[Cell, Cell]], otherwise: Cell) -> Term:
        """The first of the branches whose condition holds."""
        parts: Parts = ["CASE"]
        for condition, then in branches:
            parts += [" WHEN ", *self.part(condition), " THEN ", *self.part(then)]
        results = (otherwise, *(then for _, then in branches))
        if isinstance(otherwise, Term):
            return Term([*parts, " ELSE ", otherwise, " END"])
        fractions = any(not isinstance(each, Term) and each % 1 > 0 for each in results)
        last = self.double(otherwise) if fractions else self.literal(otherwise)
        return Term([*parts, " END" if last == "NULL" else f" ELSE {last} END"])

    def lookup(self, index: Cell, table: Array) -> Cell:
        if not isinstance(index, Term):
            return float(table[int(index)])
        rows = defaultdict(list)
        for row, number in enumerate(table.tolist()):
            rows[math.nan if math.isnan(number) else number].append(row)
        usual = max(rows, key=lambda number: len(rows[number]))
        del rows[usual]
        if len(rows) <= 1:
            found = [self._where(self.among(index, at), then, usual) for then, at in rows.items()]
            return found[0] if found else usual
        if len(rows) <= FEW_CASES:
            return self.cases([(self.among(index, at), then) for then, at in rows.items()], usual)
        numbers = [*map(self.literal, table.tolist())]
        if self.dialect.array is not None:
            array = self.dialect.array.replace("...", ",".join(numbers))
            return Term([f"{array}[CAST(", index, " AS INTEGER) + 1]"], nesting=2)
        # Without arrays, a table is text with cells of one width. A blob is indexed at once.
        width = max(map(len, numbers))
        packed = f"CAST('{''.join(number.ljust(width) for number in numbers)}' AS BLOB)"
        start = [f"CAST(SUBSTR({packed}, ", *self.part(index, PRODUCT), f" * {width} + 1, "]
        read = Term([*start, f"{width}) AS REAL)"], nesting=2)
        gaps = np.flatnonzero(np.isnan(table)).tolist()
        return self.cases([(self.among(index, gaps), math.nan)], read) if gaps else read

    def among(self, cell: Term, literals: Sequence[object]) -> Term:
        listed = ", ".join(map(str, literals))
        if len(literals) > self.dialect.longest_in:
            return Term([f"LIST_CONTAINS([{listed}], ", cell, ")"], CONDITION)
        test = f" = {listed}" if len(literals) == 1 else f" IN ({listed})"
        return Term([*self.part(cell, SUM), test], CONDITION)

    def _where(self, condition: Cell, then: Cell, otherwise: Cell) -> Cell:
        if not isinstance(condition, Term):
            return then if condition else otherwise
        if then == otherwise:
            return then
        if [*condition.parts] in ([otherwise, " IS NULL"], ["(", otherwise, ")", " IS NULL"]):
            return otherwise if then != then else self.call("COALESCE", otherwise, then)
        term = self.cases([(condition, then)], otherwise)
        if not isinstance(then, Term) and not isinstance(otherwise, Term):
            term.choice = condition, then, otherwise
        return term

    def _either(self, left: Cell, right: Cell) -> Cell:
        for known, other in ((left, right), (right, left)):
            if not isinstance(known, Term):
                return known or other
        return Term([*self.part(left), " OR ", *self.part(right)], CONDITION)

    def _compared(self, name: str, left: Cell, right: Cell) -> Cell:
        if left != left or right != right:  # a gap
            return 0.0
        if not isinstance(left, Term):
            name, left, right = {">": "<", "<=": ">="}.get(name, name), right, left
        return Term([*self.part(left, SUM), f" {name} ", *self.part(right, SUM)], CONDITION)

    def _arithmetic(self, name: str, left: Cell, right: Cell) -> Cell:
        if right == (0 if name == "-" else 1):
            return left
        if name == "*" and 0 in (left, right):
            return 0.0
        if name == "*" and isinstance(left, Term) and left.choice and not isinstance(right, Term):
            return self._where(left.choice[0], left.choice[1] * right, left.choice[2] * right)
        if name == "-":
            return Term([*self.part(left, SUM), " - ", *self.part(right, PRODUCT)], SUM)
        if name == "*":
            return Term([*self.part(left, PRODUCT), " * ", *self.part(right, TIGHTEST)], PRODUCT)
        # Dividing by zero is an error in PostgreSQL, and a quotient of integers is rounded.
        by = self.call("NULLIF", right, 0.0) if isinstance(right, Term) else self.literal(right)
        by = by + "e0" if isinstance(by, str) and by.lstrip("-").isdigit() else by
        return Term([*self.part(left, PRODUCT), " / ", by], PRODUCT)
