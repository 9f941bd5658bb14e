"""Which steps a study tries with which learner, by the shape of the table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from outsample.learners.settings import Axes

if TYPE_CHECKING:
    from outsample.learners.base import Learner, Shape

# Trees ignore skew and choose their own features, and the rest are plain by design.
CHEAP = {"ridge", "lasso", "logistic", "lda", "qda", "naive_bayes", "knn"}
COSTLY = {"svm", "kernel_ridge", "network"}
SELECTS_ITSELF = {"lasso"}

MOST_ROWS_FOR_PCA = 2_000


def with_steps(learner: "Learner", shape: "Shape") -> Iterator[Axes]:
    """The learner's own axes, and coarser copies of them behind each step that may help."""
    own = learner.axes(shape)
    if learner.name not in CHEAP | COSTLY:
        yield from own
        return
    # Skew is measured in each training set, never here, where held-out rows would have a say.
    cheap = learner.name in CHEAP and not shape.sparse
    if not shape.columns:
        yield from own
    elif shape.by_spare_time(False, cheap, True):
        yield from own
        yield from ({**_coarser(axes, 8), "transform": ["quantile"]} for axes in own)
    else:
        yield from ({**axes, "transform": ["auto"]} for axes in own)
    if shape.columns > shape.rows and learner.name not in SELECTS_ITSELF:
        for step, count in _reductions(shape):
            narrow = replace(shape, columns=count, width=count, sparse=False, effort="quick")
            yield from ({**_coarser(axes, 5), step: [count]} for axes in learner.axes(narrow))


def _reductions(shape: "Shape") -> list[tuple[str, int]]:
    counts = shape.by_spare_time([50], [20, 200], [5, 20, 60, 200, 600])
    reductions = [("select", count) for count in counts if 2 * count <= shape.columns]
    reductions = reductions or [("select", shape.columns // 2)]
    if shape.rows <= MOST_ROWS_FOR_PCA:
        most = max(shape.fewest_rows // 3, 1)
        sizes = {min(count, most) for count in shape.by_spare_time([10], [15], [5, 15, 45])}
        reductions += [("pca", count) for count in sorted(sizes)]
    return reductions


def _coarser(axes: Axes, most: int) -> dict[str, Sequence[object]]:
    """At most this many values along each axis, evenly spaced and with both ends."""
    return {
        name: values
        if len(values) <= most
        else [values[round(n * (len(values) - 1) / (most - 1))] for n in range(most)]
        for name, values in axes.items()
    }
