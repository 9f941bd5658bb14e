"""LightGBM's text for a model as our own `Trees`, which predict without LightGBM."""

import re
from itertools import pairwise

import numpy as np

from outsample.arrays import Array
from outsample.kernels.growing import ENTRY, NODE
from outsample.learners.trees.ensemble import ANY_DEPTH, Trees
from outsample.storage.layouts import require
from outsample.views.native import Native

ON_LEVELS, GAPS_LEFT, KNOWS_GAPS = 1, 2, 8  # the bits of a split's `decision_type`
ZERO = float(np.float32(1e-35))  # LightGBM reads anything as small as this as 0


def trees_of(text: bytes, view: Native, exponents: Array | None = None) -> Trees:
    """The model's trees. LightGBM saw each column of the view divided by 2 ** its exponent."""
    text = text.partition(b"\nend of trees")[0]
    (outputs,) = _listed(text, "num_tree_per_iteration", int).tolist()
    leaves = _listed(text, "num_leaves", int)
    values = _listed(text, "leaf_value", float)
    require((leaves > 0) & (leaves <= len(values)), "a tree has lost its leaves")
    require(leaves.sum() == len(values), "a tree has lost its leaves")
    roots, split_at, leaf_at, child = _places(text, leaves)

    nodes, entries = np.zeros(2 * len(values) - len(leaves), NODE), np.empty(len(values), ENTRY)
    entries["value"] = values
    entries["output"] = np.repeat(np.arange(len(leaves)) % max(outputs, 1), leaves)
    nodes["first"][leaf_at], nodes["entries"][leaf_at] = np.arange(len(values)), 1
    nodes["weight"][leaf_at] = _listed(text, "leaf_count", int)
    nodes["weight"][split_at] = _listed(text, "internal_count", int)
    nodes["strength"] = nodes["weight"]
    nodes["child"][split_at] = child

    columns, kinds = _listed(text, "split_feature", int), _listed(text, "decision_type", int)
    thresholds = _listed(text, "threshold", float)
    # A column that had no gap in training reads one as 0.
    gaps_right = np.where(kinds & KNOWS_GAPS, kinds & GAPS_LEFT == 0, thresholds < 0)
    below_zero = thresholds == -ZERO
    if exponents is not None:
        with np.errstate(over="ignore"):
            thresholds = np.ldexp(thresholds, exponents[columns])
    thresholds[below_zero] = np.nextafter(thresholds[below_zero], -np.inf)
    level_sets, thresholds[kinds & ON_LEVELS > 0] = _level_sets(text)
    nodes["column"][split_at], nodes["threshold"][split_at] = columns, thresholds
    nodes["missing_right"][split_at] = gaps_right

    trees = Trees(view, nodes, entries, roots, outputs, len(view.fill), level_sets)
    trees.check()
    _count_depths(nodes, roots)
    return trees


def _listed(text: bytes, name: str, kind: type) -> Array:
    """The numbers of one field, for all the trees in turn."""
    return np.fromstring(b" ".join(filter(None, _lines(text, name))), kind, sep=" ")


def _lines(text: bytes, name: str) -> list[bytes]:
    return re.findall(b"\n%s=(.*)" % name.encode(), text)


def _places(text: bytes, leaves: Array) -> tuple[Array, Array, Array, Array]:
    """Where each root, split and leaf goes among our nodes, and where each split's children go.

    LightGBM numbers a tree's splits from 0, parents first, and its leaves from -1 down.
    """
    splits = leaves - 1
    first_split, first_leaf = np.cumsum(splits) - splits, np.cumsum(leaves) - leaves
    roots, tree = first_split + first_leaf, np.repeat(np.arange(len(leaves)), splits)
    child = roots[tree] + 1 + 2 * (np.arange(len(tree)) - first_split[tree])
    split_at, leaf_at = roots[tree], np.repeat(roots, leaves)
    for side, name in enumerate(("left_child", "right_child")):
        numbers = _listed(text, name, int)
        inner = numbers >= 0
        split_at[(first_split[tree] + numbers)[inner]] = child[inner] + side
        leaf_at[(first_leaf[tree] + ~numbers)[~inner]] = child[~inner] + side
    return roots, split_at, leaf_at, child


def _level_sets(text: bytes) -> tuple[Array, Array]:
    """The sets of the splits on categories, in their order, and the place of each."""
    bounds = ([*map(int, line.split())] for line in _lines(text, "cat_boundaries"))
    sizes = np.array([end - start for each in bounds for start, end in pairwise(each)], np.int64)
    starts = np.cumsum(sizes) - sizes
    words = np.insert(_listed(text, "cat_threshold", int), starts, sizes)
    return words.astype(np.uint32), starts + np.arange(len(sizes))


def _count_depths(nodes: Array, roots: Array) -> None:
    level, depth = roots, 0
    while len(level):
        nodes["depth"][level] = min(depth, ANY_DEPTH - 1)
        left = nodes["child"][level]
        level, depth = np.r_[left[left > 0], left[left > 0] + 1], depth + 1
