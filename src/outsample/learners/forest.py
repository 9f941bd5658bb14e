"""Random forests. One grown forest serves every tree count, node size and depth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.kernels.growing import Growth
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.settings import Axes, Parameter, Path
from outsample.learners.trees.binary import (
    MAX_DEPTH,
    MIN_SAMPLES_LEAF,
    MIN_SAMPLES_SPLIT,
    column_count,
    depth_limit,
    grow,
    tree_seconds,
)
from outsample.learners.trees.ensemble import Trees
from outsample.storage.values import storable
from outsample.views.bins import COARSE_BINS
from outsample.views.rows import Rows, TrainingSet

ROWS_PER_SPLIT = 8_000  # the smallest node size grows with the rows, which bounds a tree's size


@storable("forest")
@dataclass(frozen=True)
class Averaged:
    grown: Trees
    counts: Annotated[Array, "index settings"]  # of trees, for each setting
    split_rows: Annotated[Array, "amount settings"]
    depths: Annotated[Array, "index settings"]

    predicts_slowly = True

    def predict(self, test: Rows) -> Array:
        sums = self.grown.sums(test, self.counts, self.split_rows, self.depths)
        sums /= self.counts[:, None, None]
        return sums

    def pick(self, index: int) -> "Averaged":
        top = self.grown.top(self.counts[index], self.split_rows[index], self.depths[index])
        return Averaged(top, self.counts[[index]], self.split_rows[[index]], self.depths[[index]])


class Forest(Learner):
    """The average of trees that each see a bootstrap sample, and a few columns at every split.

    Settings: `n_estimators`, `max_features`, `min_samples_split`, `max_depth`, `min_samples_leaf`,
    `max_samples`. A column offers at most 254 thresholds, and a category counts as one column.
    """

    name = "forest"
    summary = "a random forest: the average of many decision trees"
    in_sql = True
    parameters: ClassVar = {
        "n_estimators": Parameter("the number of trees", 100, 1, 100_000, whole=True),
        "max_features": Parameter(
            "the columns tried at a split: a count, or a share such as 0.5; "
            "auto is sqrt for classes and all for regression",
            "auto", 0, above_low=True, words=("auto", "log2", "sqrt", None),
        ),
        "min_samples_split": MIN_SAMPLES_SPLIT,
        "max_depth": MAX_DEPTH,
        "min_samples_leaf": MIN_SAMPLES_LEAF,
        "max_samples": Parameter(
            "the rows drawn for a tree: a count, or a share such as 0.5",
            None, 0, above_low=True, words=(None,),
        ),
    }  # fmt: skip
    along = ("n_estimators", "min_samples_split", "max_depth")
    averages = "n_estimators"
    votes = True
    screens = True
    time_share = 1.0
    blend_prior = 1.5
    random_cuts = False

    def axes(self, shape: Shape) -> Sequence[Axes]:
        rows = min(shape.rows, _most_rows(shape))
        smallest = max(2 if shape.classes else 5, rows // ROWS_PER_SPLIT)
        sizes = [smallest * factor for factor in (16, 4, 1)]
        axes = {
            "n_estimators": [self._tree_count(shape)],
            "max_features": self._column_counts(shape),
            "min_samples_split": [size for size in sizes if size <= max(rows // 4, smallest)],
        }
        return [{**axes, "max_samples": [rows]} if rows < shape.rows else axes]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Averaged:
        counts = np.array(path.values("n_estimators"))
        split_rows = np.array(path.values("min_samples_split"), float)
        depths = np.array([depth_limit(depth) for depth in path.values("max_depth")])
        draws = _portion(path["max_samples"], len(train))
        growth = Growth(
            seed=int(seed) % 2**63,
            columns=_columns_tried(path["max_features"], column_count(train), train.classes),
            split_rows=max(int(split_rows.min()), 2 * path["min_samples_leaf"]),
            leaf_rows=path["min_samples_leaf"],
            depth=int(depths.max()),
            draws=0 if self.random_cuts and path["max_samples"] is None else draws,
            random_cuts=self.random_cuts,
        )
        grown = grow(train, COARSE_BINS, int(counts.max()), growth)
        return Averaged(grown, counts, split_rows, depths)

    def cost(self, shape: Shape, path: Path) -> Cost:
        trees, rows = max(path.values("n_estimators")), _portion(path["max_samples"], shape.rows)
        tried = _columns_tried(path["max_features"], shape.columns, shape.classes)
        depth = max(map(depth_limit, path.values("max_depth")))
        scanned = 0 if self.random_cuts else shape.classes
        each = tree_seconds(rows, tried, scanned, depth, COARSE_BINS)
        distinct = 1.5 if self.random_cuts else 1  # a bootstrap sample has a third fewer rows
        seconds = trees * (distinct * each + 2e-8 * shape.rows)
        nodes = trees * 2 * rows / min(path.values("min_samples_split"))
        cells = shape.rows * shape.columns
        return Cost(5e-4 + seconds + 1e-7 * cells, 6e-5 * nodes + 4e-6 * cells)

    def remark(self, shape: Shape) -> str | None:
        if shape.rows > _most_rows(shape) and "max_samples" not in self.given:
            return f"each tree draws {_most_rows(shape):,} rows, which bounds its size"
        return None

    def _tree_count(self, shape: Shape) -> int:
        """For tuning. A saved forest has several times as many, unless values were given."""
        return 100 if self.given else shape.by_effort(20, 35, 60)

    def _column_factors(self, shape: Shape) -> list[float]:
        return shape.by_effort([1.0], [1.25], [0.6, 1.5] if shape.classes else [1.0, 2.0])

    def _column_counts(self, shape: Shape) -> list[int]:
        root, third = math.sqrt(shape.columns), shape.columns / 3
        usual = root if shape.classes else max(root, third)
        counts = (round(usual * factor) for factor in self._column_factors(shape))
        return sorted({min(max(count, 1), shape.columns) for count in counts})


def _most_rows(shape: Shape) -> int:
    return shape.by_effort(50_000, 100_000, 300_000)


def _columns_tried(max_features: float | str | None, columns: int, classes: int) -> int:
    if max_features == "sqrt" or (max_features == "auto" and classes):
        return max(math.isqrt(columns), 1)
    if max_features == "log2":
        return max(columns.bit_length() - 1, 1)
    return columns if isinstance(max_features, str) else _portion(max_features, columns)


def _portion(amount: float | None, whole: int) -> int:
    """A count, a share given as a float of at most 1, or everything."""
    if amount is None:
        return whole
    is_share = isinstance(amount, float) and amount <= 1
    return min(max(int(amount * whole if is_share else amount), 1), whole)
