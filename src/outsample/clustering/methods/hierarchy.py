"""Hierarchical clustering: SciPy builds one tree, which is cut for every k."""

from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array

LINKAGES = ("ward", "average", "complete", "single")


def tree(distances: Array, linkage: str) -> Array:
    """The merges, as `scipy.cluster.hierarchy.linkage` gives them, from condensed distances."""
    from scipy.cluster import hierarchy

    return np.asarray(hierarchy.linkage(distances, linkage))


def cuts(merges: Array, ks: Sequence[int]) -> dict[int, Array]:
    """Each row's cluster with the last k - 1 merges undone. Tied heights still give k clusters."""
    rows = len(merges) + 1
    children = merges[:, :2].astype(np.int64)
    done = rows - max(ks)
    roots = np.arange(2 * rows - 1)
    roots[children[:done]] = np.arange(rows, rows + done)[:, None]
    for _ in range(rows.bit_length()):  # each pass doubles how far up the tree a node points
        roots = roots[roots]
    branches, labels = np.unique(roots[:rows], return_inverse=True)
    found = {}
    for k in range(max(ks), min(ks) - 1, -1):
        if k in ks:
            found[k] = np.unique(branches, return_inverse=True)[1][labels]
        if k > 1:
            left, right = children[rows - k]
            branches[(branches == left) | (branches == right)] = 2 * rows - k
    return dict(sorted(found.items()))
