"""A regression learner for ordered classes. Its task turns the one score into probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from outsample.arrays import Array
from outsample.errors import InputError
from outsample.learners.base import Cost, Fitted, Learner, Shape
from outsample.learners.catalogue import learner_class
from outsample.learners.settings import Axes, Path, Setting
from outsample.storage.values import storable
from outsample.views.rows import Rows, TrainingSet

SUFFIX = "_ordinal"
_SHARED_TRAITS = (
    *("given", "averages", "explodes", "ours", "in_sql", "time_share", "blend_prior"),
    *("takes_weights", "takes_sparse", "takes_links", "uses_unlabelled"),
)


@storable("latent_score")
@dataclass(frozen=True)
class LatentScore:
    """A regression of the class's step. It is no equation or tree for the classes themselves."""

    regression: Fitted

    @property
    def predicts_slowly(self) -> bool:
        return getattr(self.regression, "predicts_slowly", False)

    def predict(self, test: Rows) -> Array:
        return self.regression.predict(test)

    def pick(self, index: int) -> "LatentScore":
        return LatentScore(self.regression.pick(index))


class Cumulative(Learner):
    """The regressor, with its own settings, fitted to each class's place in the order."""

    summary = "a regression of the class's step, with a cumulative link"
    tasks = ("ordinal",)

    def __init__(self, regressor: Learner) -> None:
        self.regressor, self.name = regressor, regressor.name + SUFFIX
        for trait in _SHARED_TRAITS:
            setattr(self, trait, getattr(regressor, trait))

    def __repr__(self) -> str:
        return f"Cumulative({self.regressor!r})"

    def fit(self, train: TrainingSet, path: Path, seed: int) -> LatentScore:
        return LatentScore(self.regressor.fit(train.shared(_steps), path, seed))

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return self.regressor.axes(_numeric(shape))

    def grid(self, shape: Shape, steps: bool = True) -> list[Setting]:
        return self.regressor.grid(_numeric(shape), steps)

    def paths(self, grid: Sequence[Setting]) -> list[Path]:
        return self.regressor.paths(grid)

    def with_defaults(self, setting: Setting) -> Setting:
        return self.regressor.with_defaults(setting)

    def with_values(self, **settings: Any) -> Self:
        return type(self)(self.regressor.with_values(**settings))

    def changed(self, **traits: Any) -> Self:
        return super().changed(regressor=self.regressor.changed(**traits), **traits)

    def cost(self, shape: Shape, path: Path) -> Cost:
        return self.regressor.cost(_numeric(shape), path)

    def by_default(self, shape: Shape) -> bool:
        return self.regressor.by_default(_numeric(shape))

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        return self.regressor.objection(setting, _numeric(shape))

    def remark(self, shape: Shape) -> str | None:
        return self.regressor.remark(_numeric(shape))


def has_ordinal_form(learner: Learner) -> bool:
    return "regress" in learner.tasks and learner.uses_features and learner.takes_any_numbers


def learner_named(name: str) -> Learner:
    """A learner of the catalogue, or its form for ordered classes."""
    learner = learner_class(name.removesuffix(SUFFIX))()
    if not name.endswith(SUFFIX):
        return learner
    if not has_ordinal_form(learner):
        hint = f"{learner.name} has no such form. Try ridge_ordinal or forest_ordinal."
        raise InputError(f'there is no learner "{name}".', hint)
    return Cumulative(learner)


def _steps(train: TrainingSet) -> TrainingSet:
    weights = train.weights if train.weighted else None
    steps = train.target.astype(float)
    roles = (weights, train.groups, None, train.checkpoint, train.unlabelled)
    numeric = TrainingSet(train.features, steps, 0, *roles)
    numeric.travelling = train.travelling and train.travelling.shared(_steps)
    return numeric


def _numeric(shape: Shape) -> Shape:
    return replace(shape, classes=0)
