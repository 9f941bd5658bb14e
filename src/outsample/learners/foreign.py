"""Anyone's scikit-learn-style estimator as a learner, whose paths have length one."""

import functools
import pickle
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.errors import CannotFitError, InputError
from outsample.learners import estimators
from outsample.learners.base import Fitted, Learner, Shape
from outsample.learners.baseline import Baseline
from outsample.learners.catalogue import CATALOGUE
from outsample.learners.settings import Axes, Path, Setting, values_given
from outsample.storage.values import storable
from outsample.views.frame import Documents, Frame
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import Standard, standard

View: TypeAlias = Standard | Frame | Documents
Grid: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Estimated:
    """A fitted estimator. Only one that is picked has to be pickled."""

    view: View
    classes: int
    present: Array  # the estimator knows the classes as positions in this
    estimator: Any

    def predict(self, test: Rows) -> Array:
        inputs = copy(test.encoded(self.view))  # an estimator may write to its input
        with estimators.one_thread():
            if not self.classes:
                return np.asarray(self.estimator.predict(inputs), float).reshape(1, len(test), 1)
            known = estimators.class_scores(self.estimator, inputs, len(self.present))
        scores = np.full((1, len(test), self.classes), -np.inf)
        scores[..., self.present] = known
        return scores

    def pick(self, index: int) -> "Pickled":
        import cloudpickle  # unlike pickle, it can write a pipeline's lambdas

        return Pickled(self.view, self.classes, self.present, cloudpickle.dumps(self.estimator))


@storable("pickled_model")
@dataclass(frozen=True)
class Pickled:
    """Reading the pickle can run any code, so it stays as bytes until the first prediction."""

    needs_trust: ClassVar[bool] = True

    view: View
    classes: int
    present: Annotated[Array, "index _ < classes"]
    pickled: bytes

    predicts_slowly = True

    @functools.cached_property
    def estimator(self) -> Any:
        return pickle.loads(self.pickled)

    def predict(self, test: Rows) -> Array:
        return Estimated(self.view, self.classes, self.present, self.estimator).predict(test)

    def pick(self, index: int) -> "Pickled":
        return self


class Sklearn(Learner):
    """Enter an estimator or a pipeline, with a grid written as for `GridSearchCV`.

    One with a `ColumnTransformer` gets a frame of the table's columns, and one that starts with a
    text vectoriser gets the text. Any other gets numbers imputed and scaled and categories one-hot.

    >>> from sklearn.svm import SVC
    >>> Sklearn(SVC(), grid={"C": [1, 10]}).given_grid()
    [{'C': 1}, {'C': 10}]
    """

    summary = "a scikit-learn-style estimator"
    ours = False

    def __init__(
        self, estimator: Any, grid: Grid | Sequence[Grid] | None = None, name: str | None = None
    ) -> None:
        super().__init__()
        self.estimator = estimators.copy_of(estimator)
        self.name = name or type(estimators.final(estimator)).__name__
        if self.name in (*CATALOGUE, "blend"):
            raise InputError(f'"{name}" is the name of a built-in learner.', "Choose another name.")
        self._objects: dict[tuple[str, str], Any] = {}
        products = [grid] if isinstance(grid, Mapping) else grid or [{}]
        self._axes = [{key: self._shown(key, axes[key]) for key in axes} for axes in products]
        candidates = [self._configured(setting) for setting in self.given_grid()]
        self.tasks = estimators.tasks(candidates[0])
        self.takes_weights = all(map(estimators.weight_argument, candidates))
        self.takes_sparse = estimators.picks_columns(estimator) or estimators.reads_text(estimator)

    def __repr__(self) -> str:
        return f"Sklearn({self.estimator!r}, name={self.name!r})"

    def axes(self, shape: Shape) -> Sequence[Axes]:
        return self._axes

    def given_grid(self) -> list[Setting]:
        return self._product([{**axes, **self.given} for axes in self._axes])

    def with_defaults(self, setting: Setting) -> Setting:
        return setting

    def paths(self, grid: Sequence[Setting]) -> list[Path]:
        return [Path((setting,), (position,)) for position, setting in enumerate(grid)]

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Fitted:
        present, target = np.empty(0, np.int64), train.target.copy()
        if train.classes:
            present, target = np.unique(target, return_inverse=True)
            if len(present) == 1:  # which most estimators refuse
                return Baseline().fit(train, path, seed)
        estimator = estimators.tamed(self._configured(path.settings[0]), seed)
        argument = estimators.weight_argument(estimator)
        weights = {argument: train.weights.copy()} if train.weighted and argument else {}
        view = _raw_view(estimator, train.features) if self.takes_sparse else train.shared(standard)
        with estimators.one_thread():
            estimator.fit(copy(train.encoded(view)), target, **weights)
        return Estimated(view, train.classes, present, estimator)

    def _checked(self, name: str, values: Any) -> list[Any]:
        shown = self._shown(name, values)
        for value in shown:
            self._configured({name: value})
        return shown

    def _shown(self, name: str, values: Any) -> list[Any]:
        """The values as a study records them: plain ones as they are, and others by a label."""
        return [self._label(name, value) for value in values_given(f"{self.name}.{name}", values)]

    def _label(self, name: str, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if value is None or isinstance(value, bool | int | float | str):
            return value
        label = getattr(value, "__name__", None) or " ".join(repr(value).split())
        while self._objects.setdefault((name, label), value) is not value:
            label += "'"
        return label

    def _configured(self, setting: Setting) -> Any:
        values = {name: self._objects.get((name, shown), shown) for name, shown in setting.items()}
        return estimators.configured(self.estimator, values, self.name)


def _raw_view(estimator: Any, features: Features) -> View:
    names = features.names
    kinds = sum(map(bool, (names.numbers, names.categories, names.texts)))
    if features.sparse is not None:
        raise CannotFitError("a pipeline that prepares its own columns cannot take a sparse block")
    if estimators.reads_text(estimator):
        if kinds > 1 or len(names.texts) != 1:
            raise CannotFitError(
                "a pipeline that starts with a vectoriser needs one text column and no others; "
                "name the column in a ColumnTransformer"
            )
        return Documents()
    if kinds > 1 and estimators.picks_by_position(estimator):
        raise CannotFitError(
            "columns are regrouped by kind, so the pipeline must pick them by name"
        )
    return Frame()
