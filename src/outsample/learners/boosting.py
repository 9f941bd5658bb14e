"""Gradient-boosted trees. The first rounds of one long fit are all the shorter fits."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.errors import CannotFitError
from outsample.learners.base import GENERATE, Cost, Learner, Shape
from outsample.learners.boosting_grid import portfolio
from outsample.learners.lightgbm import Bins, Booster, library
from outsample.learners.outputs import by_class
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.learners.trees.ensemble import Trees
from outsample.learners.trees.lightgbm_text import trees_of
from outsample.storage.values import converts, storable
from outsample.views.native import Native, Rescaled, rescaled
from outsample.views.rows import Rows, TrainingSet

# In log odds. A leaf of a rare class has almost no curvature, so its Newton step would overshoot.
LONGEST_STEP = 4.0
LONGEST_LOG_STEP = 2.0  # the same for a leaf of zeros under a log link
MANY_ROWS = 3_000  # from here, our quicker prediction repays the reading of LightGBM's trees
NEEDS_AMOUNTS = "tweedie needs a regression with no negative target"


@storable("boosting_labels")
@dataclass(frozen=True)
class Labels:
    """The target as LightGBM needs it: only the classes present, or numbers that suit float32."""

    classes: int
    present: Annotated[Array, "index _ < classes"]
    centre: float = 0.0
    scale: float = 1.0
    logged: bool = False  # the trees add up to the log of the mean

    @classmethod
    def of(cls, train: TrainingSet, logged: bool = False) -> "Labels":
        if train.classes:
            return cls(train.classes, np.unique(train.target))
        if logged and train.target.any():
            return cls(0, np.empty(0, np.int64), scale=train.target.mean(), logged=True)
        return cls(0, np.empty(0, np.int64), train.target.mean(), train.target.std() or 1.0)

    @property
    def objective(self) -> dict[str, Any]:
        if self.logged:
            return {"objective": "tweedie", "max_delta_step": LONGEST_LOG_STEP}
        if not self.classes:
            return {"objective": "regression"}
        if len(self.present) <= 2:
            return {"objective": "binary", "max_delta_step": LONGEST_STEP}
        outputs = len(self.present)
        return {"objective": "multiclass", "num_class": outputs, "max_delta_step": LONGEST_STEP}

    def encode(self, target: Array) -> Array:
        if self.classes:
            return np.searchsorted(self.present, target)
        return (target - self.centre) / self.scale

    def decode(self, raw: Array) -> Array:
        if not self.classes:
            return self.centre + self.scale * (np.exp(raw) if self.logged else raw)
        return by_class(raw, self.present, self.classes)


class Problem(NamedTuple):
    bins: Bins
    objective: Mapping[str, Any]
    labels: Labels


@storable("boosted_trees")
@dataclass(frozen=True)
class BoostedTrees:
    trees: Trees
    labels: Labels

    predicts_slowly = True

    def predict(self, test: Rows) -> Array:
        return self.labels.decode(self.trees.totals(test, np.array([len(self.trees.roots)])))

    def pick(self, index: int) -> "BoostedTrees":
        return self


@converts("lightgbm_text")
def _from_text(view: Native, labels: Labels, model: bytes) -> BoostedTrees:
    return BoostedTrees(trees_of(model, view), labels)


@dataclass(frozen=True)
class Stages:
    """One booster, read after several numbers of rounds. What is picked becomes our own trees."""

    view: Rescaled
    labels: Labels
    booster: Booster
    rounds: tuple[int, ...]

    def predict(self, test: Rows) -> Array:
        if len(test) >= MANY_ROWS:
            trees, rounds = self._trees(max(self.rounds)), np.array(self.rounds)
            return self.labels.decode(trees.totals(test, rounds * trees.outputs))
        matrix = _matrix(test, self.view)
        stops, positions = np.unique(self.rounds, return_inverse=True)
        spans = itertools.pairwise([0, *stops.tolist()])
        gains = [self.booster.scores(matrix, start, stop) for start, stop in spans]
        return self.labels.decode(np.cumsum(gains, axis=0)[positions])

    def pick(self, index: int) -> BoostedTrees:
        return BoostedTrees(self._trees(self.rounds[index]), self.labels)

    def _trees(self, rounds: int) -> Trees:
        return trees_of(self.booster.text(rounds), self.view.native, self.view.exponents)


class Boosting(Learner):
    """Gradient-boosted trees, grown by LightGBM.

    Settings, named as in `LGBMClassifier`: `n_estimators` (the path), `learning_rate`,
    `num_leaves`, `max_depth`, `min_child_samples`, `colsample_bytree`, `subsample`, `reg_lambda`,
    `extra_trees`, `max_bin`, `objective`. `generate` is ours.
    """

    name = "boosting"
    summary = "gradient-boosted trees (LightGBM)"
    in_sql = True
    parameters: ClassVar = {
        "n_estimators": Parameter("rounds of boosting", 100, 1, 100_000, whole=True),
        "learning_rate": Parameter("the share of each tree that is kept", 0.1, 0, above_low=True),
        "num_leaves": Parameter("most leaves in a tree", 31, 2, 131_072, whole=True),
        "max_depth": Parameter("most levels in a tree", None, 1, 1000, whole=True, words=(None,)),
        "min_child_samples": Parameter(
            "fewest rows in a leaf; auto is 20, or fewer under 300 rows",
            "auto", 1, 1e9, whole=True, words=("auto",), larger_is_simpler=True,
        ),
        "colsample_bytree": Parameter("share of columns for a tree", 1.0, 0, 1, above_low=True),
        "subsample": Parameter("share of rows for a tree", 1.0, 0, 1, above_low=True),
        "reg_lambda": Parameter("penalty on squared leaf values", 0.0, 0, larger_is_simpler=True),
        "extra_trees": Parameter("try one random threshold a column", False, words=(False, True)),
        "max_bin": Parameter("most distinct values kept of a column", 255, 2, 65_535, whole=True),
        "objective": Parameter(
            "tweedie has a log link, for amounts whose effects multiply",
            None, words=(None, "tweedie"),
        ),
        "generate": GENERATE,
    }  # fmt: skip
    along = ("n_estimators",)
    likes: tuple[str, ...] = ("generate",)
    screens = True
    time_share = 4.0
    blend_prior = 4.0
    takes_directions = True

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return portfolio(shape, amounts=not shape.classes, leading=self.wanted or bool(self.given))

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Stages:
        binned, objective, labels = self.problem(train, path)
        options = {**objective, **_tree_options(path, len(train)), "seed": seed % 2**31}
        booster = Booster(binned, options | _constraints(train))
        wanted = path.values("n_estimators")
        kept = {}
        for rounds in range(1, max(wanted) + 1):
            train.checkpoint()
            booster.grow()
            if rounds in wanted:
                kept[rounds] = booster.rounds
        return Stages(train.shared(rescaled), labels, booster, tuple(kept[n] for n in wanted))

    def problem(self, train: TrainingSet, path: Path) -> Problem:
        """What to boost on. Every kind of tree shares it."""
        return train.shared(_problem, path["max_bin"], self.has_log_link(path.settings[0]))

    def has_log_link(self, setting: Setting) -> bool:
        return setting.get("objective") == "tweedie"

    def cost(self, shape: Shape, path: Path) -> Cost:
        trees = max(path.values("n_estimators")) * shape.outputs
        leaves = min(path["num_leaves"], shape.rows / 4 + 1)
        columns = shape.columns * path["colsample_bytree"]
        counting = shape.rows * (1.5e-8 + 5e-10 * columns) * math.log2(leaves + 1)
        counting += shape.rows * 2e-8 if path.settings[0].get("objective") else 0.0
        searching = leaves * (6e-6 + 4e-9 * columns * min(path["max_bin"], shape.rows))
        held = shape.rows * (10 * shape.columns + 24 * shape.outputs) + 200 * trees * leaves
        histograms = 16 * path["num_leaves"] * shape.columns * path["max_bin"]
        return Cost(trees * (counting + searching), (held + histograms) / 1e6)

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        if setting.get("objective") and shape.target == "any":
            return NEEDS_AMOUNTS
        try:
            library()
        except CannotFitError as error:
            return str(error)
        return None


def _tree_options(path: Path, rows: int) -> dict[str, Any]:
    same = ("learning_rate", "num_leaves", "colsample_bytree", "reg_lambda", "extra_trees")
    leaf = path["min_child_samples"]
    return {
        **{name: path[name] for name in same},
        "max_depth": path["max_depth"] or -1,
        # LightGBM's own 20 allows no split at all below 40 rows.
        "min_data_in_leaf": min(20, max(1, rows // 15)) if leaf == "auto" else leaf,
        "min_data_per_group": min(100, max(1, rows // 30)),
        "bagging_fraction": path["subsample"],
        "bagging_freq": 1,
        "metric": "none",
    }


def _constraints(train: TrainingSet) -> dict[str, str]:
    """LightGBM wants a direction for every column, the categories too."""
    signs = np.pad(train.directions, (0, train.features.codes.shape[1]))
    return {"monotone_constraints": ",".join(map(str, signs))} if signs.any() else {}


def _problem(train: TrainingSet, max_bin: int, logged: bool) -> Problem:
    if logged and (train.classes or train.target.min() < 0):
        raise CannotFitError(NEEDS_AMOUNTS)
    labels = Labels.of(train, logged)
    binned = bins(train, max_bin, label=labels.encode(train.target))
    return Problem(binned, labels.objective, labels)


def bins(train: TrainingSet, max_bin: int, **fields: Array) -> Bins:
    """The training rows as LightGBM holds them, with their weights and these fields."""
    view = train.shared(rescaled)
    categories = range(len(view.native.fill), len(view.exponents))
    options = {
        "max_bin": max_bin,
        "min_data_in_bin": 3 if len(train) >= 100 else 1,
        "feature_pre_filter": False,  # it would tie the bins to one leaf size
        "categorical_feature": ",".join(map(str, categories)),
    }
    weights = train.weights if train.weighted else None
    return Bins(_matrix(train, view), options, weight=weights, **fields)


def _matrix(rows: Rows, view: Rescaled) -> Array:
    matrix = rows.encoded(view)
    return matrix if matrix.shape[1] else np.zeros((len(rows), 1))
