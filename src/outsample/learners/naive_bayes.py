"""Naive Bayes. One pass gathers each class's moments and counts; smoothing is added afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import positions
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.settings import Axes, Parameter, Path
from outsample.storage.values import storable
from outsample.views.native import seen_levels
from outsample.views.rows import Rows, TrainingSet, class_counts, class_shares
from outsample.views.sparse import SparseColumns, sparse_counts
from outsample.views.standard import standard

NEVER_SEEN = 0.001  # stands in for a probability of zero, as in R's e1071
SMALLEST_VARIANCE = 1e-12
FARTHEST = 1e6  # standard deviations; it keeps squares finite


@storable("naive_bayes_normals")
@dataclass(frozen=True)
class Normals:
    """Each class's means and variances of the standardised numbers, classes × columns."""

    centre: Annotated[Array, "finite numbers"]
    scale: Annotated[Array, "positive numbers"]
    means: Annotated[Array, "finite classes numbers"]
    variances: Annotated[Array, "finite classes numbers"]

    def log_likelihood(self, test: Rows, smoothing: Array) -> Array:
        values, present = _standardised(test, self.centre, self.scale)
        return np.asarray(self.weights(smoothing) @ np.hstack([values**2, values, present]).T).mT

    def weights(self, smoothing: Array) -> Array:
        """Of the squares, the values and their presence: smoothings × classes × terms."""
        variances = np.maximum(self.variances + smoothing[:, None, None], SMALLEST_VARIANCE)
        # Expanding the square makes every class and every smoothing one matrix product.
        slopes = self.means / variances
        terms = [-0.5 / variances, slopes, -0.5 * (self.means * slopes + np.log(variances))]
        return np.concatenate(terms, axis=-1)


@storable("naive_bayes_levels")
@dataclass(frozen=True)
class LevelCounts:
    """Each class's weight at each level of one category, levels × classes."""

    column: int
    levels: Annotated[Array, "index _"]
    counts: Annotated[Array, "amount levels _"]

    def log_likelihood(self, test: Rows, alphas: Array) -> Array:
        rows = positions(test.features.codes[:, self.column], self.levels)
        return self.log_shares(alphas).take(rows, axis=1)

    def log_shares(self, alphas: Array) -> Array:
        """A missing or unseen level reads the added row of zeros: it says nothing."""
        return np.pad(_log_shares(self.counts, alphas), ((0, 0), (0, 1), (0, 0)))


@storable("naive_bayes_terms")
@dataclass(frozen=True)
class TermCounts:
    """Each class's total of each term or sparse column, terms × classes."""

    view: SparseColumns
    counts: Annotated[Array, "amount _ _"]

    def log_likelihood(self, test: Rows, alphas: Array) -> Array:
        matrix = test.encoded(self.view).maximum(0)
        return np.array([matrix @ table for table in _log_shares(self.counts, alphas)])


@storable("naive_bayes")
@dataclass(frozen=True)
class Likelihoods:
    """Each class's share, and how each feature is distributed within it."""

    shares: Annotated[Array, "amount normals.means"]
    normals: Normals
    tables: tuple[LevelCounts | TermCounts, ...]
    var_smoothing: Annotated[Array, "amount settings"]  # for each setting
    alpha: Annotated[Array, "amount settings"]

    def predict(self, test: Rows) -> Array:
        smoothings, which = np.unique(self.var_smoothing, return_inverse=True)
        scores = self.normals.log_likelihood(test, smoothings)[which]
        if self.tables:
            alphas, which = np.unique(self.alpha, return_inverse=True)
            scores += np.asarray(sum(t.log_likelihood(test, alphas) for t in self.tables))[which]
        with np.errstate(divide="ignore"):
            scores += np.log(self.shares)
        # Log likelihoods can be vast, and their differences must survive float32.
        scores -= scores.max(axis=-1, keepdims=True)
        return scores

    def pick(self, index: int) -> "Likelihoods":
        return replace(self, var_smoothing=self.var_smoothing[[index]], alpha=self.alpha[[index]])


class NaiveBayes(Learner):
    """Treat features as independent within a class. Missing values are skipped.

    Numbers are normal, categories are counted, and text and sparse counts are multinomial.
    Settings: `var_smoothing` and `alpha`, all from one fit.
    """

    name = "naive_bayes"
    summary = "features taken as independent within each class"
    in_sql = True
    parameters: ClassVar = {
        "var_smoothing": Parameter(
            "share of a column's variance added to each class's", 1e-9, 0, larger_is_simpler=True
        ),
        "alpha": Parameter(
            "added to each count of a level or term", 1.0, 0, larger_is_simpler=True
        ),
    }
    along = ("var_smoothing", "alpha")
    tasks = ("classify",)
    takes_sparse = True
    time_share = 0.4
    likes = ("transform", "select", "pca")

    def axes(self, shape: Shape) -> Sequence[Axes]:
        if not shape.sparse and shape.width == shape.columns:
            return [{"var_smoothing": [3.0, 1.0, 0.3, 0.1, 0.01, 1e-9]}]
        if not shape.columns:
            return [{"alpha": [3.0, 1.0, 0.5, 0.3, 0.2, 0.1, 0.05, 0.03, 0.01, 0.003]}]
        alphas = [1.0, 0.3, 0.1, 0.01] if shape.sparse else [3.0, 0.3]
        return [{"var_smoothing": [1.0, 0.1, 1e-9], "alpha": alphas}]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Likelihoods:
        membership = np.zeros((len(train), train.classes))
        membership[np.arange(len(train)), train.target] = train.weights
        tables: list[LevelCounts | TermCounts] = [
            _level_counts(train, column, levels)
            for column, levels in enumerate(train.shared(seen_levels))
        ]
        if train.features.is_sparse:
            view = train.shared(sparse_counts)
            tables.append(TermCounts(view, train.encoded(view).maximum(0).T @ membership))
        smoothing = (np.array(path.values(name), float) for name in ("var_smoothing", "alpha"))
        return Likelihoods(
            class_shares(train), _normals(train, membership), tuple(tables), *smoothing
        )

    def cost(self, shape: Shape, path: Path) -> Cost:
        cells = shape.rows * (shape.columns + shape.nonzeros * shape.sparse)
        scores = shape.rows / 4 * shape.classes * len(path)
        return Cost(5e-4 + 2e-8 * (cells + scores), 4e-5 * cells + 2e-5 * scores)


def _normals(train: TrainingSet, membership: Array) -> Normals:
    view = train.shared(standard)
    values, present = _standardised(train, view.centre, view.scale)
    totals = np.maximum(membership.T @ present, 1e-300)
    means = membership.T @ values / totals
    squares = membership.T @ (present * np.square(values - means[train.target]))
    heaviness = membership.T @ (present * train.weights[:, None]) / totals if train.weighted else 1
    freedom = totals - heaviness
    # A class with fewer than two values borrows the whole column's variance.
    enough = freedom > 1e-9
    variances = np.divide(squares, freedom, out=np.ones_like(squares), where=enough)
    return Normals(view.centre, view.scale, means, variances)


def _standardised(rows: Rows, centre: Array, scale: Array) -> tuple[Array, Array]:
    """The values, 0 where missing, and 1 where one is present in a column that varies."""
    values = np.clip((rows.features.numbers - centre) / scale, -FARTHEST, FARTHEST)
    missing = np.isnan(values)
    values[missing] = 0.0
    return values, (~missing & np.isfinite(scale)).astype(float)


def _level_counts(train: TrainingSet, column: int, levels: Array) -> LevelCounts:
    cells = positions(train.features.codes[:, column], levels)
    return LevelCounts(column, levels, class_counts(train, cells, len(levels) + 1)[:-1])


def _log_shares(counts: Array, alphas: Array) -> Array:
    """Smoothed log probabilities within each class, alphas × values × classes."""
    smoothed = counts + alphas[:, None, None]
    totals = counts.sum(axis=0) + len(counts) * alphas[:, None, None]
    shares = np.divide(smoothed, totals, out=np.full_like(smoothed, NEVER_SEEN), where=smoothed > 0)
    return np.asarray(np.log(shares))
