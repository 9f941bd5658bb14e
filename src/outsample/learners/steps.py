"""The one route to a fit: the steps that the table needs or a setting asks for, then the learner.

Each step is learned inside the training set, once for all the learners that use it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.learners.base import Cost, Fitted, Learner, Shape
from outsample.learners.printing import Printable
from outsample.learners.settings import Path
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.columns import (
    KeptColumns,
    fewest_columns,
    genetic_selection,
    plain_columns,
)
from outsample.views.steps.components import components
from outsample.views.steps.condensing import TOPICS, condensed
from outsample.views.steps.exposure import lowest_rate, per_exposure
from outsample.views.steps.fences import fences, prediction_fences
from outsample.views.steps.level_effects import level_effects
from outsample.views.steps.level_ranks import level_ranks
from outsample.views.steps.link_columns import link_columns
from outsample.views.steps.quantiles import normal_scores, normal_scores_if_needed
from outsample.views.steps.selection import selection
from outsample.views.steps.step import Step, through


@storable("pipeline")
@dataclass(frozen=True)
class Stepped:
    """A model behind the steps that made its features."""

    steps: tuple[Step, ...]
    inner: Fitted
    bounds: tuple[float, float] | None = None  # on a predicted number or, with exposure, rate

    def predict(self, test: Rows) -> Array:
        scores = self.inner.predict(self._after_steps(test))
        scores = scores if self.bounds is None else scores.clip(*self.bounds)
        exposure = test.features.exposure
        return scores if exposure is None else scores * exposure[:, None]

    def pick(self, index: int) -> "Stepped":
        return replace(self, inner=self.inner.pick(index))

    def with_examples(self, features: Features, target: Array) -> "Stepped":
        """For an inner model that takes new examples. The steps stay as they were learned."""
        target = target if features.exposure is None else target / features.exposure
        changed = self._after_steps(Rows(features)).features
        return replace(self, inner=cast(Any, self.inner).with_examples(changed, target))

    def _after_steps(self, rows: Rows) -> Rows:
        for step in self.steps:
            rows = rows.encoded(step)
        return rows


def fit_path(
    learner: Learner,
    train: TrainingSet,
    path: Path,
    seed: int,
    fenced: bool = True,
    unlabelled: TrainingSet | None = None,
) -> Fitted:
    """Fit every setting of the path."""
    exposed = train.features.exposure is not None
    links_alone = learner.takes_links and train.features.nodes is not None
    first, train = through(train, *_first_stages(learner))
    bounds = train.shared(prediction_fences, learner.explodes) if fenced else None
    if bounds and exposed and not learner.has_log_link(path.settings[0]):
        bounds = max(bounds[0], train.shared(lowest_rate)), bounds[1]
    fenced &= not learner.uses_unlabelled
    stages = () if links_alone else (*[(fences,)] * fenced, *_stages(learner, path))
    later, train = through(train, *stages)
    if unlabelled is not None:
        for step in (*first, *later):
            unlabelled = unlabelled.with_features(step.apply(unlabelled.features).features)
        train = train.with_features(train.features, unlabelled)
    return Stepped((*first, *later), learner.fit(train, path, seed), bounds)


def unwrap(fitted: Fitted, names: Names) -> tuple[Fitted, Names]:
    """The learner's own model, and the names of the features that it was given."""
    if not isinstance(fitted, Stepped):
        return fitted, names
    for step in fitted.steps:
        names = step.renamed(names)
    return fitted.inner, names


def readable_sizes(fitted: Fitted, names: Names) -> Array | None:
    """Each setting's size, if the fit prints in the table's own units."""
    inner = fitted.inner if isinstance(fitted, Stepped) else fitted
    if isinstance(inner, Printable) and set(unwrap(fitted, names)[1].numbers) <= set(names.numbers):
        return np.asarray(inner.sizes(), float)
    return None


def kept_columns(fitted: Fitted) -> tuple[str, ...] | None:
    """The only columns that a fit reads, if it was held to some."""
    steps = fitted.steps if isinstance(fitted, Stepped) else ()
    return next((step.columns for step in reversed(steps) if isinstance(step, KeptColumns)), None)


def shape_for(learner: Learner, shape: Shape) -> Shape:
    """The shape as this learner meets it: on fewer columns, and with text as a few numbers."""
    if learner.most_columns and (most := learner.most_columns) < shape.columns:
        shape = replace(shape, columns=most, width=-(-shape.width * most // shape.columns))
    if learner.plain:
        return replace(shape, sparse=False)
    if learner.takes_sparse or not shape.sparse:
        return shape
    added = TOPICS + shape.outputs
    return replace(shape, columns=shape.columns + added, width=shape.width + added, sparse=False)


def path_cost(learner: Learner, shape: Shape, path: Path) -> Cost:
    """The learner's cost on the columns that its steps leave. The steps themselves are shared."""
    kept = path.settings[0].get("pca") or path.settings[0].get("select")
    if learner.ours and kept and (kept < shape.width or shape.sparse):
        shape = replace(shape, columns=kept, width=kept, sparse=False)
    return learner.cost(shape, path)


def _first_stages(learner: Learner) -> Iterator[tuple[Any, ...]]:
    """Columns go first, so that the rest of a model knows nothing of those that it does not use."""
    if learner.uses_features and not learner.takes_links:
        yield (link_columns,)
    if learner.plain:
        yield (plain_columns,)
    if learner.most_columns:
        yield fewest_columns, learner.most_columns
    yield (per_exposure,)


def _stages(learner: Learner, path: Path) -> Iterator[tuple[Any, ...]]:
    """Each step's way of learning, followed by its arguments."""
    if not learner.ours:
        # Its settings are its own, and one that takes text wants the user's columns untouched.
        yield from () if learner.takes_sparse else ((level_effects,), (condensed,))
        return
    yield (level_ranks,)
    if not learner.uses_unlabelled:  # a step that is learned from labels ends all sharing
        yield (level_effects,)
    if path["transform"]:
        yield (normal_scores_if_needed if path["transform"] == "auto" else normal_scores,)
    genetic = path["search"] == "genetic"
    if genetic or path["select"] or path["pca"] or not learner.takes_sparse:
        yield (condensed,)
    if genetic:
        yield genetic_selection, path["select"]
    elif path["select"]:
        yield selection, path["select"]
    if path["pca"]:
        yield components, path["pca"]
    if most := path.settings[0].get("generate"):
        from outsample.learners.generating import generated  # slow to import, and rarely needed

        yield generated, most
