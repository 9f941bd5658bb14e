"""The plots of a clustering. Each function gives panels, or none if it does not apply."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.clustering.result import LEAST_STRENGTH, ClusterResult, Picture
from outsample.numerals import count, percents
from outsample.report.plots.marks import (
    MOST_POINTS,
    UNIT,
    points,
    reference,
    series,
)
from outsample.report.plots.menu import Plots
from outsample.report.plots.panel import (
    COLOURS,
    GREY,
    WIDE,
    Area,
    Axis,
    Line,
    Mark,
    Panel,
    Text,
)

MAP_SIZE = (346, 306)
MOST_LEAVES = 22
MOST_NAMED = 30
CLUSTERS = Axis("Clusters", whole=True)


def pca(result: ClusterResult) -> list[Panel]:
    """The rows on their first two principal components."""
    picture = result.picture
    shares = percents(*picture.principal_shares, 0.0)
    x, y = (Axis(f"Component {at + 1} ({shares[at]} of variance)") for at in range(2))
    words = "Each point is a row, seen from the direction in which the rows spread most."
    marks = [*_map(picture.principal, picture.labels)]
    return [Panel("Principal components", words, marks, x, y, MAP_SIZE)]


def manifold(result: ClusterResult) -> list[Panel]:
    """The rows under Isomap, which unrolls curved shapes."""
    words = "Each point is a row. Distances are measured through neighbours, so curves unroll."
    marks = [*_map(result.picture.manifold, result.picture.labels)]
    axes = Axis("First axis"), Axis("Second axis")
    return [Panel("Manifold (Isomap)", words, marks, *axes, MAP_SIZE)]


def dendrogram(result: ClusterResult) -> list[Panel]:
    """The top of the tree: the chosen one, or else Ward's."""
    words = "The last merges. A branch has a cluster's colour if nearly all its rows are in it."
    lines, sizes = _tree(result.picture)
    axes = Axis("Rows in each branch", names=sizes), Axis("Merge height", (0, None))
    return [Panel(f"Dendrogram ({result.picture.linkage})", words, lines, *axes, (WIDE, 290))]


def silhouettes(result: ClusterResult) -> list[Panel]:
    """Each row's silhouette, by cluster."""
    if result.chosen.k == 1:
        return []
    picture, top, steps = result.picture, 0.0, np.linspace(0, 1, 60)
    marks: list[Mark] = []
    middles = {}
    for cluster in np.unique(picture.labels).tolist():
        widths = picture.silhouettes[picture.labels == cluster]
        outline = np.r_[0, np.quantile(widths, 1 - steps), 0]
        marks.append(Area(outline, top + np.r_[0, steps, 1] * len(widths), _colour(cluster)))
        middles[top + len(widths) / 2] = str(cluster)
        top += len(widths) + 0.02 * len(picture.labels)
    marks.append(reference([picture.silhouettes.mean()] * 2, [0, top]))
    words = "Near 1, a row is well inside its cluster. Below 0, it is closer to another."
    axes = Axis("Silhouette", (None, 1)), Axis("Cluster", (top, -0.02 * top), middles)
    return [Panel("Silhouettes", words, marks, *axes, (306, 290))]


def evidence(result: ClusterResult) -> list[Panel]:
    """Prediction strength, silhouette and BIC against k."""
    if len(result.best_for_each_k) < 2:
        return []
    words = "The best method at each k. Filled points are clear; the dotted line is the least."
    panels = [Panel("Prediction strength", words, _strengths(result), CLUSTERS, Axis(limits=UNIT))]
    words = "The highest mean silhouette of any method at each k. It favours round clusters."
    panels.append(Panel("Mean silhouette", words, [_widths(result)], CLUSTERS))
    if lines := [*_bics(result)]:
        words = "Higher is better. Extra components also fit skew, so BIC tends to count too many."
        panels.append(Panel("BIC of mixtures", words, lines, Axis("Components", whole=True)))
    return panels


def cluster_plots(result: ClusterResult) -> Plots:
    """What `Clustering.plot` offers."""
    plots = (pca, manifold, dendrogram, silhouettes, evidence)
    return Plots({plot.__name__: partial(plot, result) for plot in plots})


def _map(places: Array, labels: Array) -> Iterator[Mark]:
    """Clusters are named where they lie, as a legend of many would not be read."""
    clusters, random = np.unique(labels), np.random.default_rng(0)
    for cluster in clusters.tolist():
        own = random.permutation(places[labels == cluster])
        shown = own[: max(len(own) * MOST_POINTS // len(labels), 20)]
        yield points(cluster, shown[:, 0], shown[:, 1], alpha=0.55)
        if 1 < len(clusters) <= MOST_NAMED:
            x, y = shown[np.square(shown - np.median(own, axis=0)).sum(axis=1).argmin()]
            yield Text(x, y, [str(cluster)], box=_colour(cluster))


def _tree(picture: Picture) -> tuple[list[Line], list[str]]:
    """Its lines, and the rows in each of its lowest branches."""
    merges, labels = picture.merges, picture.labels
    rows = len(labels)
    counts = list(np.eye(labels.max() + 1, dtype=int)[labels])
    for left, right in merges[:, :2].astype(int).tolist():
        counts.append(counts[left] + counts[right])
    lines: list[Line] = []
    sizes: list[str] = []

    def draw(node: int, up_to: float) -> float:
        """Draw a branch as far up as its parent, and give its place."""
        colour = _branch_colour(counts[node])
        if node < max(rows, 2 * rows - MOST_LEAVES):
            place, height = float(len(sizes)), 0.0
            sizes.append(count(counts[node].sum()))
        else:
            *children, height = merges[node - rows, :3]
            ends = [draw(int(child), height) for child in children]
            lines.append(Line(ends, [height, height], colour, width=1.5))
            place = sum(ends) / 2
        lines.append(Line([place, place], [height, up_to], colour, width=1.5))
        return place

    draw(2 * rows - 2, merges[-1, 2])
    return lines, sizes


def _strengths(result: ClusterResult) -> list[Line]:
    best = result.best_for_each_k
    ks, strengths = np.array([(each.k, each.strength or 0) for each in best]).T
    clear = np.array([each.clear for each in best])
    return [
        Line(ks, strengths, marker="o", hollow=True),
        points(0, ks[clear], strengths[clear], size=8),
        reference([ks[0], ks[-1]], [LEAST_STRENGTH] * 2),
    ]


def _widths(result: ClusterResult) -> Line:
    ks = [each.k for each in result.best_for_each_k]
    known = [(c.k, c.silhouette) for c in result.candidates if c.silhouette is not None]
    return Line(ks, [max(value for at, value in known if at == k) for k in ks], marker="o")


def _bics(result: ClusterResult) -> Iterator[Line]:
    mixtures = [each for each in result.candidates if each.bic is not None]
    for at, method in enumerate(dict.fromkeys(each.method for each in mixtures)):
        ks, bics = np.array([(each.k, each.bic) for each in mixtures if each.method == method]).T
        yield series(at, ks, bics, method.removeprefix("mixture_"))


def _colour(cluster: int) -> str:
    return COLOURS[cluster % len(COLOURS)]


def _branch_colour(counts: Array) -> str:
    return _colour(int(counts.argmax())) if counts.max() >= 0.9 * counts.sum() else GREY
