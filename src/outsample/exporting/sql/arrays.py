"""Many trees for DuckDB, as a loop over arrays. It takes half a millisecond to plan each CASE."""

import numpy as np

from outsample.arrays import Array
from outsample.exporting.graph import Forest, SymmetricForest
from outsample.exporting.sql.terms import Cell, Parts, Term, Terms

BREAK = "\n      "


def forest(trees: Forest, cells: list[Cell], terms: Terms) -> list[Cell]:
    """A node is a split's number from 1, or minus that of a leaf's answer."""
    splits = trees.children != 0
    number = np.where(splits, splits.cumsum(), -1 - trees.leaves)
    left = trees.children[splits]
    following = _listed(number[np.column_stack([left, left + 1]).ravel()], terms)
    tests = (each[splits] for each in (trees.columns, trees.thresholds, trees.gaps_right))
    right = _goes_right(cells, terms, *tests)
    descend: Parts = ["CASE WHEN node < 0 THEN node ELSE ", following, "[2 * node - 1 + ", *right]
    nodes = _listed(number[trees.roots], terms)
    for _ in range(_depth(trees)):  # LIST_REDUCE would copy the row at every node
        nodes = Term(["LIST_TRANSFORM(", nodes, f",{BREAK}LAMBDA node: ", *descend, "] END)"])
    return _added(["LIST_TRANSFORM(", nodes, ", LAMBDA node: -node)"], trees.answers, terms)


def symmetric_forest(trees: SymmetricForest, cells: list[Cell], terms: Terms) -> list[Cell]:
    right = _goes_right(cells, terms, trees.columns, trees.thresholds, trees.gaps_right)
    bits = Term([f"LIST_TRANSFORM({_range(len(trees.columns))}, LAMBDA node: ", *right, ")"])
    bits.named = True
    count, leaves, outputs = trees.answers.shape
    walk: Parts = [f"LIST_TRANSFORM({_range(count)}, LAMBDA tree: (tree - 1) * {leaves} + 1"]
    for level, splits in enumerate(trees.splits.T):
        walk += [f"{BREAK}+ {2**level} * ", bits, "[", _listed(splits + 1, terms), "[tree]]"]
    return _added([*walk, ")"], trees.answers.reshape(-1, outputs), terms)


def _goes_right(cells: list[Cell], terms: Terms, *tests: Array) -> Parts:
    """1 or 0, for the split whose number is `node`."""
    columns, thresholds, gaps_right = tests
    used, places = np.unique(columns, return_inverse=True)
    row = terms.call("LIST_VALUE", *(cells[at] for at in used))
    row.named = True
    cell: Parts = [row, "[", _listed(places + 1, terms), "[node]]"]
    above: Parts = ["CAST(", *cell, " > ", _listed(thresholds, terms, "DOUBLE"), "[node] AS INT)"]
    return ["COALESCE(", *above, ", ", _listed(gaps_right, terms), "[node])"]


def _added(leaves: Parts, answers: Array, terms: Terms) -> list[Cell]:
    reached = Term(leaves, named=True)
    return [
        Term(["LIST_SUM(LIST_TRANSFORM(", reached, ", LAMBDA leaf: ", values, "[leaf]))"])
        for values in (_listed(each, terms, "DOUBLE") for each in answers.T)
    ]


def _listed(numbers: Array, terms: Terms, kind: str = "BIGINT") -> Term:
    return Term([f"CAST('[{','.join(map(terms.literal, numbers.tolist()))}]' AS {kind}[])"])


def _range(count: int) -> str:
    return f"RANGE(1, {count + 1})"


def _depth(trees: Forest) -> int:
    depth, nodes = 0, trees.roots
    while len(left := trees.children[nodes][trees.children[nodes] != 0]):
        depth, nodes = depth + 1, np.r_[left, left + 1]
    return depth
