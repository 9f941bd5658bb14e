"""The plots of a clustering. Each function gives panels, or none if it does not apply."""

from functools import partial

import numpy as np

from outsample.arrays import Array
from outsample.clustering.result import LEAST_STRENGTH, ClusterResult, Picture
from outsample.numerals import percent
from outsample.report.plots.menu import Plots
from outsample.report.plots.panel import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    MOST_POINTS,
    Axes,
    Panel,
    line_style,
    point_style,
    reference,
)

MAP_SIZE = (3.6, 3.2)
MOST_LEAVES = 24
MOST_NAMED = 30


def pca(result: ClusterResult) -> list[Panel]:
    """The rows on their first two principal components."""
    picture = result.picture
    shares = (*picture.principal_shares, 0.0)
    names = [f"Component {n + 1} ({percent(share)} of variance)" for n, share in enumerate(shares)]
    words = "Each point is a row, seen from the direction in which the rows spread most."
    draw = partial(_draw_map, picture.principal, picture.labels)
    return [Panel("Principal components", words, draw, names[0], names[1], MAP_SIZE)]


def manifold(result: ClusterResult) -> list[Panel]:
    """The rows under Isomap, which unrolls curved shapes."""
    words = "Each point is a row. Distances are measured through neighbours, so curves unroll."
    draw = partial(_draw_map, result.picture.manifold, result.picture.labels)
    return [Panel("Manifold (Isomap)", words, draw, "First axis", "Second axis", MAP_SIZE)]


def dendrogram(result: ClusterResult) -> list[Panel]:
    """The top of the tree: the chosen one, or else Ward's."""
    words = "The last merges. A branch has a cluster's colour if nearly all its rows are in it."
    title, draw = f"Dendrogram ({result.picture.linkage})", partial(_draw_tree, result.picture)
    return [Panel(title, words, draw, "Rows in each branch", "Merge height", (4.2, 3.0))]


def silhouettes(result: ClusterResult) -> list[Panel]:
    """Each row's silhouette, by cluster."""
    words = "Near 1, a row is well inside its cluster. Below 0, it is closer to another."
    draw = partial(_draw_silhouettes, result.picture)
    panel = Panel("Silhouettes", words, draw, "Silhouette", "Cluster", (3.2, 3.0))
    return [panel] * (result.chosen.k > 1)


def evidence(result: ClusterResult) -> list[Panel]:
    """Prediction strength, silhouette and BIC against k."""
    if len(result.best_for_each_k) < 2:
        return []
    words = "The best method at each k. Filled points are clear; the dotted line is the least."
    panels = [Panel("Prediction strength", words, partial(_draw_strength, result), "Clusters")]
    words = "The highest mean silhouette of any method at each k. It favours round clusters."
    panels.append(Panel("Mean silhouette", words, partial(_draw_widths, result), "Clusters"))
    if any(each.bic is not None for each in result.candidates):
        words = "Higher is better. Extra components also fit skew, so BIC tends to count too many."
        panels.append(Panel("BIC of mixtures", words, partial(_draw_bic, result), "Components"))
    return panels


def cluster_plots(result: ClusterResult) -> Plots:
    """What `Clustering.plot` offers."""
    plots = (pca, manifold, dendrogram, silhouettes, evidence)
    return Plots({plot.__name__: partial(plot, result) for plot in plots})


def _draw_map(places: Array, labels: Array, ax: Axes) -> None:
    """Clusters are named where they lie, as a legend of many would not be read."""
    clusters, random = np.unique(labels), np.random.default_rng(0)
    for cluster in clusters.tolist():
        own = random.permutation(places[labels == cluster])
        shown = own[: max(len(own) * MOST_POINTS // len(labels), 20)]
        ax.plot(*shown.T, alpha=0.55, **point_style(cluster))
        if 1 < len(clusters) <= MOST_NAMED:
            x, y = shown[np.square(shown - np.median(own, axis=0)).sum(axis=1).argmin()]
            box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": _colour(cluster)}
            ax.text(x, y, str(cluster), ha="center", va="center", color=INK, bbox=box)


def _draw_tree(picture: Picture, ax: Axes) -> None:
    merges, labels = picture.merges, picture.labels
    rows = len(labels)
    counts = list(np.eye(labels.max() + 1, dtype=int)[labels])
    for left, right in merges[:, :2].astype(int).tolist():
        counts.append(counts[left] + counts[right])
    sizes: list[str] = []

    def draw(node: int, up_to: float) -> float:
        """Draw a branch as far up as its parent, and give its place."""
        if node < max(rows, 2 * rows - MOST_LEAVES):
            place, height = float(len(sizes)), 0.0
            sizes.append(str(counts[node].sum()))
        else:
            *children, height = merges[node - rows, :3]
            ends = [draw(int(child), height) for child in children]
            ax.plot(ends, [height, height], color=_branch_colour(counts[node]), linewidth=1.2)
            place = sum(ends) / 2
        ax.plot([place, place], [height, up_to], color=_branch_colour(counts[node]), linewidth=1.2)
        return place

    draw(2 * rows - 2, merges[-1, 2])
    ax.set_xticks(range(len(sizes)), sizes, rotation=90, fontsize="small")
    ax.set_ylim(bottom=0)


def _draw_silhouettes(picture: Picture, ax: Axes) -> None:
    clusters, top, middles = np.unique(picture.labels).tolist(), 0.0, []
    for cluster in clusters:
        widths = picture.silhouettes[picture.labels == cluster]
        steps = np.linspace(0, 1, 60)
        outline = np.quantile(widths, 1 - steps)
        ax.fill_betweenx(top + steps * len(widths), outline, color=_colour(cluster), linewidth=0)
        middles.append(top + len(widths) / 2)
        top += len(widths) + 0.02 * len(picture.labels)
    reference(ax, [picture.silhouettes.mean()] * 2, [0, top])
    ax.set_yticks(middles[:MOST_NAMED], map(str, clusters[:MOST_NAMED]))
    ax.set_ylim(top, -0.02 * top)
    ax.set_xlim(right=1)


def _draw_strength(result: ClusterResult, ax: Axes) -> None:
    best = result.best_for_each_k
    ks, strengths = np.array([(each.k, each.strength or 0) for each in best]).T
    clear = np.array([each.clear for each in best])
    ax.plot(ks, strengths, "o-", color=BLUE, markerfacecolor="white", markersize=4)
    ax.plot(ks[clear], strengths[clear], "o", color=BLUE, markersize=6)
    reference(ax, [ks[0], ks[-1]], [LEAST_STRENGTH] * 2)
    ax.set_ylim(-0.04, 1.04)
    ax.locator_params("x", integer=True)


def _draw_widths(result: ClusterResult, ax: Axes) -> None:
    ks = [each.k for each in result.best_for_each_k]
    known = [(c.k, c.silhouette) for c in result.candidates if c.silhouette is not None]
    highest = [max(width for at, width in known if at == k) for k in ks]
    ax.plot(ks, highest, "o-", color=BLUE, markersize=4)
    ax.locator_params("x", integer=True)


def _draw_bic(result: ClusterResult, ax: Axes) -> None:
    mixtures = [each for each in result.candidates if each.bic is not None]
    for number, method in enumerate(dict.fromkeys(each.method for each in mixtures)):
        curve = np.array([(each.k, each.bic) for each in mixtures if each.method == method])
        ax.plot(*curve.T, label=method.removeprefix("mixture_"), **line_style(number))
    ax.locator_params("x", integer=True)


def _colour(cluster: int) -> str:
    return COLOURS[cluster % len(COLOURS)]


def _branch_colour(counts: Array) -> str:
    return _colour(int(counts.argmax())) if counts.max() >= 0.9 * counts.sum() else GREY
