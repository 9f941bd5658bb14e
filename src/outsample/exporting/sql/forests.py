"""Binary trees in SQL, each as a CASE."""

from collections.abc import Mapping

import numpy as np

from outsample.exporting.graph import Forest
from outsample.exporting.sql.terms import SUM, Cell, Parts, Term, Terms


def summed(forest: Forest, cells: list[Cell], terms: Terms) -> list[Cell]:
    """A cell for each output."""
    trees, sums = _Trees(forest, cells, terms), [list[Cell]() for _ in range(forest.width)]
    for root, end in zip(forest.roots, [*forest.roots[1:], len(forest.children)], strict=True):
        nodes = root + np.flatnonzero(forest.children[root:end] == 0)
        distinct, numbers = np.unique(forest.leaves[nodes], return_inverse=True)
        answers = forest.answers[distinct]
        outputs = np.flatnonzero(answers.any(axis=0))
        # A tree that answers for several outputs is walked once, to the number of its answer.
        alone = len(outputs) == 1
        leaves = answers[numbers, outputs[0]] if alone else numbers.astype(float)
        tree = trees.tree(int(root), dict(zip(nodes.tolist(), leaves.tolist(), strict=True)))
        for output in outputs:
            sums[output].append(tree if alone else terms.lookup(tree, answers[:, output]))
    return [terms.fold("+", each) for each in sums]


class _Trees:
    """A tree is a CASE. Its deeper side goes on in the same CASE, so that even the deepest tree
    nests only as the logarithm of its size: SQLite's parser has room for about 15 levels."""

    def __init__(self, forest: Forest, cells: list[Cell], terms: Terms) -> None:
        self.cells, self.terms = cells, terms
        self.children, self.columns = forest.children.tolist(), forest.columns.tolist()
        self.thresholds, self.gaps_right = forest.thresholds.tolist(), forest.gaps_right.tolist()
        distinct = len(np.unique(forest.thresholds[forest.children != 0]))
        self.disguised = distinct > terms.dialect.most_constants

    def tree(self, root: int, leaves: Mapping[int, float]) -> Cell:
        """One tree, with these values for its leaf nodes."""
        parts, nesting = self._below(root, leaves)
        return Term(["CASE", *parts], nesting=nesting + 1) if isinstance(parts, list) else parts

    def _below(self, node: int, leaves: Mapping[int, float]) -> tuple[Parts | float, int]:
        """A leaf's value, or all of a CASE but its first word. And how deeply it nests."""
        if not (child := self.children[node]):
            return leaves[node], 0
        sides = [self._below(child + side, leaves) for side in (0, 1)]
        if not sides[0][1] and sides[0] == sides[1]:
            return sides[0]
        # Of two equal sides, the one that takes no gap has the shorter test.
        right = (sides[1][1], self.gaps_right[node]) < (sides[0][1], not self.gaps_right[node])
        (first, nested), (rest, chained) = sides[right], sides[not right]
        then = ["CASE", *first] if isinstance(first, list) else [self.terms.literal(first)]
        rest = rest if isinstance(rest, list) else [f" ELSE {self.terms.double(rest)} END"]
        return [" WHEN ", *self._test(node, right), " THEN ", *then, *rest], max(
            nested + 1, chained
        )

    def _test(self, node: int, right: bool) -> Parts:
        """Whether a row goes to this side."""
        cell, threshold = self.cells[self.columns[node]], self.thresholds[node]
        operand = self.terms.part(cell, SUM)
        limit: Parts = [self.terms.literal(threshold)]
        if self.disguised:
            limit = ["IIF(", *operand, " IS NULL, 0, ", *limit, ")"]
        test = [*operand, " > " if right else " <= ", *limit]
        return [*test, " OR ", *operand, " IS NULL"] if self.gaps_right[node] == right else test
