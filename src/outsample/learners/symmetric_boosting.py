"""Gradient boosting with symmetric trees. The first rounds of one long fit are the shorter fits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.codes import positions, random_blocks
from outsample.kernels.symmetric import Draws, Grown, Problem, add_trees, boost, scratch_for
from outsample.learners.base import GENERATE, GENERATED, Cost, Learner, Shape
from outsample.learners.boosting import LONGEST_STEP, Labels
from outsample.learners.boosting_grid import rounds_up_to
from outsample.learners.settings import Axes, Parameter, Path
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.bins import Binned, Ranks, Staggered, binned, ranks, staggered
from outsample.views.native import seen_levels
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.level_effects import LevelEffects
from outsample.views.steps.step import outcomes

DEEPEST = 10
PRIOR_ROWS = 1.0  # of the overall mean, in each level's statistic
ROWS_PER_CALL = 1024  # their columns stay in the cache while the trees pass
CELLS_PER_CALL = 10**8  # under a second of boosting, between checkpoints
NOISE_STARTS = 2**14  # each tree reads one array of noise from its own place
NOISE_HALVED = 8.0  # after so many rounds × the learning rate, as late splits have little to gain
LONGEST_BATCH = 25  # of trees, after which the columns' chances are brought up to date
SMALL, LARGE = 1_500, 20_000  # rows
LEAF_ROWS = 10  # on average, in the deepest tree of a default grid
TREE_COLUMNS = 5, 24  # the fewest and the most that one tree may choose from


@storable("symmetric_trees")
@dataclass(frozen=True)
class SymmetricTrees:
    """A row goes right at a level if its value is above the threshold, and that sets the level's
    bit in the number of its leaf. The first tree's leaves include the starting scores.

    They are not kept as `Trees`, whose walk from node to node takes several times as long.
    """

    statistics: LevelEffects
    view: Ranks
    labels: Labels
    columns: Annotated[Array, "index trees depth"]
    thresholds: Annotated[Array, "known trees depth"]
    gaps_right: Annotated[Array, "bool trees depth"]
    values: Annotated[Array, "finite trees _ _"]  # trees × outputs × leaves
    rounds: Annotated[Array, "index _"]  # for each setting

    def predict(self, test: Rows) -> Array:
        matrix = test.encoded(self.statistics).encoded(self.view)
        require(self.columns < matrix.shape[1], "a tree splits a column that is not there")
        outputs = self.values.shape[1]
        raw = np.empty((len(self.rounds), len(matrix), outputs))
        for block in slices(len(matrix), ROWS_PER_CALL):
            by_column = matrix[block].T.copy()
            leaf = np.empty(by_column.shape[1], np.uint32)
            scores, done = np.zeros((outputs, len(leaf))), 0
            for count in np.unique(self.rounds):
                add_trees(
                    self.columns[done:count], self.thresholds[done:count],
                    self.gaps_right[done:count], self.values[done:count], by_column, leaf, scores,
                )  # fmt: skip
                raw[self.rounds == count, block], done = scores.T, count
        return self.labels.decode(raw)

    def pick(self, index: int) -> "SymmetricTrees":
        parts = ("columns", "thresholds", "gaps_right", "values")
        first = {name: getattr(self, name)[: self.rounds[index]].copy() for name in parts}
        return replace(self, rounds=self.rounds[[index]], **first)

    def sources(self, numbers: int, categories: int) -> Array:
        """The feature behind each split: a position among so many numbers and then categories."""
        encoded = self.statistics.columns
        counts = [effects.shape[1] for effects in self.statistics.effects]
        behind = [*np.repeat(encoded, counts), *np.delete(np.arange(categories), encoded)]
        return np.asarray(np.r_[:numbers, numbers + np.array(behind, np.int64)][self.columns])

    def check(self) -> None:
        """Raise unless every leaf's number has its values. Kernels check no index."""
        trees, depth = self.columns.shape
        leaves = _outputs(self.labels), 2**depth
        require(depth <= DEEPEST and self.values.shape[1:] == leaves, "a tree's leaf has no value")
        require(self.rounds <= trees, "a setting has more rounds than there are trees")


class Prepared(NamedTuple):
    """What every kind of tree shares."""

    statistics: LevelEffects
    view: Ranks
    labels: Labels
    bins: Staggered


class SymmetricBoosting(Learner):
    """Gradient-boosted trees in which all the nodes of a level make the same split.

    Settings: `n_estimators` (the path), `learning_rate`, `max_depth`, `colsample_bytree`,
    `reg_lambda`, `random_strength`, `max_bin`, `max_cuts`, `n_models`, `generate`.
    """

    name = "symmetric_boosting"
    summary = "gradient-boosted symmetric trees"
    in_sql = True
    parameters: ClassVar = {
        "n_estimators": Parameter("rounds of boosting", 300, 1, 100_000, whole=True),
        "learning_rate": Parameter(
            "the share of each tree that is kept", 0.05, 0, 1, above_low=True
        ),
        "max_depth": Parameter("levels in a tree", 6, 1, DEEPEST, whole=True),
        "colsample_bytree": Parameter("share of columns for a tree", 1.0, 0, 1, above_low=True),
        "reg_lambda": Parameter(
            "penalty on squared leaf values", 3.0, 0, 1e9, above_low=True, larger_is_simpler=True
        ),
        "random_strength": Parameter(
            "noise in the choice of splits", 1.0, 0, 1000, larger_is_simpler=True
        ),
        "max_bin": Parameter("most distinct values kept of a column", 63, 2, 255, whole=True),
        "max_cuts": Parameter("most of those that one tree may split at", 255, 2, 255, whole=True),
        "n_models": Parameter("how many boosted models are averaged", 1, 1, 100, whole=True),
        "generate": GENERATE,
    }
    along = ("n_estimators",)
    averages = "n_models"
    likes = ("generate",)
    screens = True
    time_share = 6.0
    blend_prior = 6.0
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        small, large = shape.rows < SMALL, shape.rows >= LARGE
        shallow, deep = (3, 6) if small else (5, 8) if large else (4, 7)
        depths = shape.by_effort([deep - 1], [shallow, deep][large:], [shallow, deep - 1, deep + 1])
        deepest = max(int(math.log2(shape.rows / LEAF_ROWS)), 2)
        most = shape.by_effort(200, 400, 900) * np.interp(shape.rows, [500, LARGE], [0.8, 1.6])
        rate = shape.by_effort(0.14, 0.1, 0.06)
        rate *= float(np.interp(shape.rows, [200, SMALL], [0.6, 1.0]))  # few rows soon overfit
        # A part of the columns does as well as all, in less time.
        columns = _columns(shape) + GENERATED / 2
        share = min(max(np.clip(0.4 * columns, *TREE_COLUMNS) / columns, 0.02), 1)
        common: Axes = {
            "learning_rate": [round(rate, 3)],
            "colsample_bytree": [round(float(share), 2)],
            "reg_lambda": [0.3],
            "random_strength": [0.3],
            "max_bin": [255],
            # Searching the cuts takes most of the time where there are few rows for each.
            "max_cuts": [16 if shape.rows < LARGE / 4 else 64 if shape.rows < 4 * LARGE else 255],
        }
        # Shallow trees win on noisy tables, where boosting is soon done.
        lengths = {min(d, deepest): most / (2 if d == shallow else 1) for d in depths}
        slowing = self.slowing("learning_rate", rate)
        return [
            {"max_depth": [depth], "n_estimators": rounds_up_to(length * slowing), **common}
            for depth, length in lengths.items()
        ]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> SymmetricTrees:
        count, models = path["n_models"], []
        for model in range(count):
            order = model if train.features.codes.size else 0  # of the rows, for the statistics
            prepared = train.shared(_prepared, path["max_bin"], path["max_cuts"], order)
            statistics, view, labels, bins = prepared
            problem, start = _problem(bins, labels, path, train.directions)
            grown = _boosted(train, problem, bins, path, seed + model)
            grown.values[0] += start[:, None]
            splits = bins.sources[grown.columns], _thresholds(bins.table, grown), grown.gaps_right
            models.append((*splits, grown.values / count))
        # The models' trees take turns, so that the first of them are the shorter fits still.
        columns, thresholds, gaps_right, values = (
            np.stack(part, axis=1).reshape(-1, *part[0].shape[1:])
            for part in zip(*models, strict=True)
        )
        rounds = count * np.array(path.values("n_estimators"))
        return SymmetricTrees(
            statistics, view, labels, columns, thresholds, gaps_right, values, rounds
        )

    def cost(self, shape: Shape, path: Path) -> Cost:
        trees, depth = max(path.values("n_estimators")) * path["n_models"], path["max_depth"]
        columns, bins = _columns(shape), min(path["max_bin"], path["max_cuts"], shape.rows)
        tried = math.ceil(columns * path["colsample_bytree"])
        searching = tried * (5.6e-10 * shape.rows * depth + 1.2e-9 * bins * 2**depth)
        each = searching + shape.rows * (5e-10 * depth + 3.8e-9 * shape.outputs)
        held = shape.rows * (20 * columns + 32 * shape.outputs)
        held += 2**depth * (4 * tried * bins + 8 * trees * shape.outputs)
        return Cost(1.4e-3 + trees * each + 5e-8 * shape.rows * columns, held / 1e6)


def ordered_statistics(train: TrainingSet, seed: int = 0) -> tuple[LevelEffects, TrainingSet]:
    """Each category of over two levels becomes its level's mean outcomes, less the overall mean.

    A training row gets its means from the groups before its own in a random order, so they hold
    neither its label nor those of its group. New rows get them from all the training rows.
    """
    seen = train.shared(seen_levels)
    columns = tuple(column for column, levels in enumerate(seen) if len(levels) > 2)
    units = train.groups if train.groups is not None else train.queries
    turn = random_blocks(len(train), units, len(train), seed)
    centred = outcomes(train) - np.average(outcomes(train), axis=0, weights=train.weights)
    amounts = train.weights[:, None] * np.column_stack([centred, np.ones(len(train))])
    effects, blocks = [], []
    for column in columns:
        train.checkpoint()
        level = positions(train.features.codes[:, column], seen[column])
        keys = level * len(train) + turn
        order = np.argsort(keys, kind="stable")
        before = np.vstack([np.zeros(amounts.shape[1]), amounts[order].cumsum(axis=0)])
        bounds = before[np.searchsorted(keys[order], np.arange(len(seen[column]) + 2) * len(train))]
        effects.append(_shrunk(np.diff(bounds, axis=0)))
        blocks.append(_shrunk(before[np.searchsorted(keys[order], keys)] - bounds[level]))
    step = LevelEffects(columns, tuple(seen[column] for column in columns), tuple(effects))
    return step, train.with_features(step.swapped(train.features, blocks))


def _shrunk(sums: Array) -> Array:
    """Means from the sums of the outcomes, with the sum of the weights as the last column."""
    return np.asarray(sums[:, :-1] / (sums[:, -1:] + PRIOR_ROWS))


def _prepared(train: TrainingSet, max_bin: int, max_cuts: int, order: int) -> Prepared:
    statistics, encoded = train.shared(ordered_statistics, order)
    bins = staggered(encoded.shared(binned, max_bin), max_cuts)
    return Prepared(statistics, encoded.shared(ranks), Labels.of(train), bins)


def _columns(shape: Shape) -> float:
    """About how many the trees meet, since a category becomes a column for each output."""
    categories = min(shape.columns, (shape.width - shape.columns) / 3)
    return max(shape.columns + categories * (shape.outputs - 1), 1)


def _outputs(labels: Labels) -> int:
    return len(labels.present) if len(labels.present) > 2 else 1


def _problem(bins: Staggered, labels: Labels, path: Path, signs: Array) -> tuple[Problem, Array]:
    """What to boost from the best constant, and that constant as raw scores."""
    table = bins.table
    signs = np.pad(signs, (0, bins.copies.shape[1] - len(signs)))  # categories follow the numbers
    target = labels.encode(table.target)[None]
    if labels.classes:
        target = (target == np.arange(len(labels.present))[-_outputs(labels) :, None]).astype(float)
    start = mean = np.average(target, axis=1, weights=table.weights)
    if labels.classes:
        mean = mean.clip(1e-12, 1 - 1e-12)
        start = np.log(mean if len(mean) > 1 else mean / (1 - mean))
    problem = Problem(
        table.bins, table.sizes, table.bins.min(axis=1) == 0, table.weights, target,
        np.repeat(mean[:, None], target.shape[1], axis=1), labels.classes > 0,
        float(path["learning_rate"]), float(path["reg_lambda"]),
        LONGEST_STEP if labels.classes else math.inf, signs[bins.sources],
    )  # fmt: skip
    return problem, start


def _boosted(train: TrainingSet, problem: Problem, bins: Staggered, path: Path, seed: int) -> Grown:
    """Grow the trees in batches. A batch draws the same, however many rounds are wanted."""
    trees, depth, outputs = max(path.values("n_estimators")), path["max_depth"], len(problem.target)
    varied = np.flatnonzero((problem.sizes + problem.has_gaps)[bins.copies[0]] > 2)
    usable = varied if len(varied) else np.zeros(1, np.int64)
    tried = math.ceil(path["colsample_bytree"] * len(usable))
    grown = Grown(
        np.empty((trees, depth), np.int64), np.empty((trees, depth), np.int64),
        np.empty((trees, depth), bool), np.empty((trees, outputs, 2**depth)),
    )  # fmt: skip
    scratch, rng = scratch_for(problem, tried, depth), np.random.default_rng(seed)
    noise = rng.standard_normal(NOISE_STARTS + depth * tried * len(scratch.gains), np.float32)
    splits = np.zeros(bins.copies.shape[1])  # so far, by column
    cells = len(problem.weights) * (len(splits) + 10 * outputs)
    batch = int(np.clip(CELLS_PER_CALL // cells, 1, LONGEST_BATCH))
    for first in range(0, trees, batch):
        train.checkpoint()
        columns = usable[_drawn(rng, splits[usable], batch, tried)]
        columns = bins.copies[rng.integers(len(bins.copies), size=columns.shape), columns]
        directions = _directions(rng, batch, outputs)
        learned = np.arange(first, first + batch) * problem.learning_rate
        strengths = path["random_strength"] / (1 + learned / NOISE_HALVED)
        draws = Draws(columns, directions, strengths, rng.integers(NOISE_STARTS, size=batch), noise)
        boost(problem, draws, Grown(*(part[first : first + batch] for part in grown)), scratch)
        np.add.at(splits, bins.sources[grown.columns[first : first + batch]], 1)
    return grown


def _drawn(rng: np.random.Generator, splits: Array, trees: int, count: int) -> Array:
    """So many columns for each tree. Those that have been split most are likelier."""
    favour = (splits / max(splits.mean(), 1) + 0.3) ** 1.5
    waits = rng.standard_exponential((trees, len(splits))) / favour
    return np.sort(np.argpartition(waits, count - 1, axis=1)[:, :count])


def _directions(rng: np.random.Generator, trees: int, outputs: int) -> Array:
    """Random unit vectors among the classes."""
    if outputs == 1:
        return np.ones((trees, 1))
    directions = rng.standard_normal((trees, outputs))
    directions -= directions.mean(axis=1, keepdims=True)
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))


def _thresholds(table: Binned, grown: Grown) -> Array:
    """Halfway from each cut's bin to the next. After the bin of gaps, that is minus infinity."""
    below, above = table.high[grown.columns, grown.cuts], table.low[grown.columns, grown.cuts + 1]
    halfway = below / 2 + above / 2
    return np.where(halfway < above, halfway, below)
