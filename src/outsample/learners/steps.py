"""The one route to a fit: the steps that the table needs or a setting asks for, then the learner.

Each step is learned inside the training set, once for all the learners that use it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, cast

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.learners.base import Cost, Fitted, Learner, Shape
from outsample.learners.settings import Path
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.components import components
from outsample.views.steps.condensing import TOPICS, condensed
from outsample.views.steps.exposure import per_exposure
from outsample.views.steps.fences import fences, prediction_fences
from outsample.views.steps.level_effects import level_effects
from outsample.views.steps.level_ranks import level_ranks
from outsample.views.steps.quantiles import normal_scores, normal_scores_if_needed
from outsample.views.steps.selection import selection
from outsample.views.steps.step import Step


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
    learner: Learner, train: TrainingSet, path: Path, seed: int, fenced: bool = True
) -> Fitted:
    """Fit every setting of the path."""
    steps = []
    if learned := train.shared(per_exposure):
        step, train = learned
        steps.append(step)
    bounds = train.shared(prediction_fences, learner.explodes) if fenced else None
    for stage in (*[(fences,)] * fenced, *_stages(learner, path)):
        if learned := train.shared(*stage):
            step, train = learned
            steps.append(step)
    return Stepped(tuple(steps), learner.fit(train, path, seed), bounds)


def unwrap(fitted: Fitted, names: Names) -> tuple[Fitted, Names]:
    """The learner's own model, and the names of the features that it was given."""
    if not isinstance(fitted, Stepped):
        return fitted, names
    for step in fitted.steps:
        names = step.renamed(names)
    return fitted.inner, names


def shape_for(learner: Learner, shape: Shape) -> Shape:
    """The shape as this learner meets it, once text has become a few numbers."""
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


def _stages(learner: Learner, path: Path) -> Iterator[tuple[Any, ...]]:
    """Each step's way of learning, followed by its arguments."""
    if not learner.ours:
        # Its settings are its own, and one that takes text wants the user's columns untouched.
        yield from () if learner.takes_sparse else ((level_effects,), (condensed,))
        return
    yield (level_ranks,)
    yield (level_effects,)
    if path["transform"]:
        yield (normal_scores_if_needed if path["transform"] == "auto" else normal_scores,)
    if path["select"] or path["pca"] or not learner.takes_sparse:
        yield (condensed,)
    if path["select"]:
        yield selection, path["select"]
    if path["pca"]:
        yield components, path["pca"]
    if most := path.settings[0].get("generate"):
        from outsample.learners.generating import generated  # slow to import, and rarely needed

        yield generated, most
