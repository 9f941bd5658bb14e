"""Each step of a graph as an expression for each of its columns."""

from collections import defaultdict
from functools import singledispatchmethod

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Kind
from outsample.exporting import graph
from outsample.exporting.graph import Graph, Value
from outsample.exporting.sql import arrays, forests
from outsample.exporting.sql.terms import Cell, Term, Terms

SOURCE = "source"  # SQLite reads an unknown "name" as text, unless its table is named too


class Cells:
    def __init__(self, model: Graph, terms: Terms) -> None:
        self.terms = terms
        self.of: dict[Value, list[Cell]] = {}
        for value in model.values():
            self.of[value] = self._cells(value, *(self.of[each] for each in value.inputs))

    def read(self, name: str, template: str = "{}") -> Term:
        """One of the table's columns."""
        column = f"{SOURCE}.{self.terms.dialect.identifier(name)}"
        return Term([template.replace("{}", column)], named=True)

    @singledispatchmethod
    def _cells(self, value: Value, *inputs: list[Cell]) -> list[Cell]:
        raise NotImplementedError(type(value))

    @_cells.register
    def _input(self, value: graph.Input) -> list[Cell]:
        column, dialect = value.column, self.terms.dialect
        if column.kind is Kind.NUMBER:
            return [self.read(column.name, dialect.number)]
        if column.kind is Kind.DATE:
            return [self.terms.apply("/", self.read(column.name, dialect.seconds), 86_400.0)]
        text = self.read(column.name, f"TRIM(CAST({{}} AS TEXT), {dialect.padding})")
        spellings = defaultdict(list)
        for spelling, code in value.spellings.items():
            spellings[float(code)].append(dialect.text(spelling))
        branches = [(self.terms.among(text, each), code) for code, each in spellings.items()]
        return [self.terms.cases(branches, float(len(column.levels))) if branches else 0.0]

    @_cells.register
    def _constant(self, value: graph.Constant) -> list[Cell]:
        return list(value.values.tolist())

    @_cells.register
    def _apply(self, value: graph.Apply, *inputs: list[Cell]) -> list[Cell]:
        operands = zip(*(cells * (value.width // len(cells)) for cells in inputs), strict=True)
        return [self.terms.apply(value.operator, *cells) for cells in operands]

    @_cells.register
    def _take(self, value: graph.Take, cells: list[Cell]) -> list[Cell]:
        return [cells[at] for at in value.columns.tolist()]

    @_cells.register
    def _join(self, value: graph.Join, *inputs: list[Cell]) -> list[Cell]:
        return [cell for cells in inputs for cell in cells]

    @_cells.register
    def _product(self, value: graph.Product, cells: list[Cell]) -> list[Cell]:
        def weighted(weights: Array) -> list[Cell]:
            used = np.flatnonzero(weights)
            return [self.terms.apply("*", cells[at], float(weights[at])) for at in used]

        return [self.terms.fold("+", weighted(weights)) for weights in value.matrix.T]

    @_cells.register
    def _fold(self, value: graph.Fold, cells: list[Cell]) -> list[Cell]:
        width = value.width
        return [self.terms.fold(value.operator, cells[at::width]) for at in range(width)]

    @_cells.register
    def _lookup(self, value: graph.Lookup, indices: list[Cell]) -> list[Cell]:
        return [
            self.terms.lookup(index, column)
            for at, index in enumerate(indices)
            for column in value.tables[at % len(value.tables)].T
        ]

    @_cells.register
    def _interpolate(self, value: graph.Interpolate, cells: list[Cell]) -> list[Cell]:
        cell, knots, apply = cells[0], value.knots.tolist(), self.terms.apply
        if not isinstance(cell, Term):
            return [float(np.interp(cell, knots, heights)) for heights in value.heights.T]
        curves: list[Cell] = []
        for heights, slopes in zip(value.heights.T.tolist(), value.slopes.T.tolist(), strict=True):
            lines = (
                apply("+", apply("*", apply("-", cell, knot), slope), height)
                for knot, slope, height in zip(knots, slopes, heights, strict=False)
            )
            pieces = [heights[0], *lines, heights[-1]]
            branches = [
                (apply(">", knot, cell), piece)
                for knot, piece, following in zip(knots, pieces, pieces[1:], strict=False)
                if piece != following
            ]
            last = apply(">", cell, -np.inf), heights[-1]  # all but a gap
            curves.append(self.terms.cases([*branches, last], np.nan))
        return curves

    @_cells.register
    def _forest(self, value: graph.Forest, cells: list[Cell]) -> list[Cell]:
        if np.count_nonzero(value.children) > self.terms.dialect.most_cases:
            return arrays.forest(value, cells, self.terms)
        return forests.summed(value, cells, self.terms)

    @_cells.register
    def _symmetric(self, value: graph.SymmetricForest, *inputs: list[Cell]) -> list[Cell]:
        if value.splits.size > self.terms.dialect.most_cases:
            return arrays.symmetric_forest(value, inputs[0], self.terms)
        return inputs[1]
