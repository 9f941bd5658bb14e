"""Trees, forests and boosting."""

import numpy as np

from outsample.arrays import Array
from outsample.exporting import graph
from outsample.exporting.describing.columns import Block
from outsample.exporting.describing.scores import Scores, scores_of
from outsample.exporting.describing.steps import after
from outsample.exporting.describing.views import for_trees
from outsample.exporting.graph import Forest, Value, apply, constant, flag, fold, join, where
from outsample.kernels.multiway import COLUMN, CUT
from outsample.learners.adaboost import Rounds
from outsample.learners.boosting import BoostedTrees, Labels
from outsample.learners.c45 import MultiwayTree, MultiwayTrees
from outsample.learners.cart import PrunedTree
from outsample.learners.forest import Averaged
from outsample.learners.symmetric_boosting import SymmetricTrees
from outsample.learners.trees.ensemble import Trees
from outsample.learners.trees.multiway import children_of


@scores_of.register
def _tree(fitted: PrunedTree, block: Block) -> Scores:
    return Scores.of(_summed(fitted.pick(0).grown, block))


@scores_of.register
def _averaged(fitted: Averaged, block: Block) -> Scores:
    return Scores.of(_summed(fitted.pick(0).grown, block) / fitted.counts[0])


@scores_of.register
def _rounds(fitted: Rounds, block: Block) -> Scores:
    return Scores.of(_summed(fitted.pick(0).grown, block), fitted.present)


@scores_of.register
def _boosted(fitted: BoostedTrees, block: Block) -> Scores:
    return _decoded(fitted.labels, _summed(fitted.trees, block))


def _decoded(labels: Labels, raw: Value) -> Scores:
    if not labels.classes:
        return Scores.of((graph.exp(raw) if labels.logged else raw) * labels.scale + labels.centre)
    return Scores.against_first(raw, np.isin(np.arange(labels.classes), labels.present))


def _summed(trees: Trees, block: Block) -> Value:
    nodes, matrix = trees.nodes, for_trees(trees.view, block)
    children, columns = nodes["child"].astype(np.int64), nodes["column"].astype(np.int64)
    thresholds, parts = nodes["threshold"].copy(), [matrix]
    # A split on a set of levels becomes a split on a new column: whether the level is outside it.
    on_levels = (children != 0) & (columns >= trees.first_unordered)
    for column in np.unique(columns[on_levels]):
        splits = np.flatnonzero(on_levels & (nodes["column"] == column))
        count = len(trees.view.levels[column - block.numbers.width]) + 1  # type: ignore[union-attr]
        outside = [~_level_set(trees, int(place), count) for place in thresholds[splits]]
        sets, which = np.unique(outside, axis=0, return_inverse=True)
        columns[splits], thresholds[splits] = sum(part.width for part in parts) + which.ravel(), 0
        parts.append(graph.lookup(matrix[column], sets.T))
    leaves, answers = _answers(trees)
    if not children.any():
        return constant(answers[leaves[trees.roots]].sum(axis=0))
    tests = children, columns, thresholds, nodes["missing_right"].astype(bool) & ~on_levels
    return Forest(trees.outputs, (join(parts),), trees.roots, *tests, leaves, answers)


def _level_set(trees: Trees, place: int, count: int) -> Array:
    words = trees.level_sets[place + 1 :][: trees.level_sets[place]].astype("<u4")
    return np.unpackbits(words.view(np.uint8), count=count, bitorder="little").astype(bool)


def _answers(trees: Trees) -> tuple[Array, Array]:
    """Each node's row in a table of the distinct answers of leaves."""
    leaf = np.flatnonzero(trees.nodes["child"] == 0)
    sizes, first = (trees.nodes[name][leaf].astype(np.int64) for name in ("entries", "first"))
    entries = trees.entries[np.repeat(first - sizes.cumsum() + sizes, sizes) + np.r_[: sizes.sum()]]
    dense = np.zeros((len(leaf), trees.outputs))
    np.add.at(dense, (np.repeat(np.arange(len(leaf)), sizes), entries["output"]), entries["value"])
    whole = dense.view(f"V{dense.shape[1] * dense.itemsize}").ravel()  # sorts faster than rows
    leaves = np.zeros(len(trees.nodes), np.int64)
    _, distinct, leaves[leaf] = np.unique(whole, return_index=True, return_inverse=True)
    return leaves, dense[distinct]


@scores_of.register
def _symmetric(fitted: SymmetricTrees, block: Block) -> Scores:
    """Each distinct split is tested once. A tree's splits are the bits of its leaf's number."""
    fitted, matrix = fitted.pick(0), for_trees(fitted.view, after(fitted.statistics, block))
    (trees, depth), outputs = fitted.columns.shape, fitted.values.shape[1]
    splits = np.stack([fitted.gaps_right, fitted.columns, fitted.thresholds], axis=-1)
    distinct, which = np.unique(splits.reshape(-1, 3), axis=0, return_inverse=True)
    left, right = (distinct[distinct[:, 0] == side].T for side in (0, 1))  # where a gap goes
    bits = join([flag(matrix[left[1]] > left[2]), where(matrix[right[1]] <= right[2], 0.0, 1.0)])
    by_level = bits[which.reshape(trees, depth).T.ravel()] * np.repeat(2 ** np.r_[:depth], trees)
    tables = fitted.values.swapaxes(1, 2).astype(float)
    leaves = graph.Lookup(trees * outputs, (fold("+", by_level, trees),), tables)
    gaps, columns, thresholds = distinct.T
    tests = columns.astype(np.int64), thresholds, gaps, which.reshape(trees, depth)
    inputs = matrix, fold("+", leaves, outputs)
    return _decoded(fitted.labels, graph.SymmetricForest(outputs, inputs, *tests, tables))


@scores_of.register
def _multiway(fitted: MultiwayTrees, block: Block) -> Scores:
    """A row with a gap takes every branch, so the tree is summed from its deepest level up."""
    tree, matrix = fitted.pruned[0], for_trees(fitted.ranks, block)
    totals, levels = tree.counts.sum(axis=1), [[0]]
    shares = tree.counts / np.maximum(totals, 1e-300)[:, None]
    branches = {
        node: [(b, child) for b, child in enumerate(children_of(tree.tests, node)) if totals[child]]
        for node in range(len(totals))
    }
    while below := [child for node in levels[-1] for _, child in branches[node]]:
        levels.append(below)
    # What a node adds to its parent's shares. A row that takes no branch keeps the parent's.
    classes, added = shares.shape[1], graph.NOTHING
    for level in reversed(levels[:-1]):
        edges = np.array([(node, *branch) for node in level for branch in branches[node]])
        gains = constant(shares[edges[:, 2]] - shares[edges[:, 0]])
        taken = graph.repeated(_fractions(tree, edges, matrix), classes)
        passed = join([taken * (gains + added if added.width else gains), constant(0.0)])
        sizes = np.array([len(branches[node]) for node in level])
        nth = np.arange(sizes.max())[:, None, None]
        cells = ((sizes.cumsum() - sizes)[:, None] + nth) * classes + np.arange(classes)
        cells = np.where(nth < sizes[:, None], cells, passed.width - 1)
        added = fold("+", passed[cells.ravel()], len(level) * classes)
    scores = added + shares[0] if added.width else constant(shares[0])
    return Scores.of(scores / fold("+", scores))


def _fractions(tree: MultiwayTree, edges: Array, matrix: Value) -> Value:
    """How much of a row takes each edge, given as a node, its branch and that branch's child."""
    nodes, branches, children = edges.T
    totals, cut = tree.counts.sum(axis=1), tree.tests[nodes, CUT] != 0
    thresholds, cells = tree.thresholds[nodes], matrix[tree.tests[nodes, COLUMN]]
    above = np.where(cut & (branches == 1), thresholds, np.nan)
    at_most = np.where(cut & (branches == 0), thresholds, np.nan)
    taken = (
        (cells > above) | (cells <= at_most) | apply("=", cells, np.where(cut, np.nan, branches))
    )
    return where(graph.missing(cells), totals[children] / totals[nodes], flag(taken))
