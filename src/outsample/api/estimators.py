"""A whole study as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from outsample.api.compare import compare
from outsample.arrays import Array
from outsample.data.cells import spell
from outsample.data.indexes import check_indexes
from outsample.data.memory import raw_table_of
from outsample.data.options import AS_FOUND
from outsample.data.orders import FEWEST_CLASSES, declared_order, given_order, steps_of
from outsample.data.target import read_target
from outsample.errors import InputError
from outsample.finding import warn_of
from outsample.learners.base import Effort

_LOSES_COLUMNS = {"identifier", "target_copy", "group"}


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Fitting runs `outsample.compare`, whose keywords these are, and keeps it as `study_`.

    Every column of an array is a feature. If one of a frame is left out, a warning says why.
    `fit` takes `sample_weight` and `groups`, which are `weight` and `group` there. With metadata
    routing, ask for them with `set_fit_request(sample_weight=True, groups=True)`.
    """

    def __init__(
        self,
        learners: Any = None,
        *,
        measure: Any = None,
        effort: Effort = "quick",
        folds: Any = None,
        time_limit: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.learners = learners
        self.measure = measure
        self.effort = effort
        self.folds = folds
        self.time_limit = time_limit
        self.seed = seed
        self.threads = threads
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def predict(self, X: Any) -> Array:
        """A prediction for each row."""
        check_is_fitted(self)
        return self.study_.model.predict(self._table(X, reset=False))

    def _compare(self, X: Any, y: Any, sample_weight: Any, groups: Any, **fixed: Any) -> None:
        keywords = self.get_params(deep=False)
        keep = raw_table_of(X).names if isinstance(X, np.ndarray) else ()
        keywords |= {"report": False, "keep": keep, **(keywords.pop("options") or {})}
        if sample_weight is not None:
            sample_weight = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
        for role, given in (("weight", sample_weight), ("group", groups)):
            if given is not None and keywords.get(role) is not None:
                raise InputError(
                    f"the {role}s were given to fit and in options.", "Give them once."
                )
            keywords |= {} if given is None else {role: given}
        self.study_ = compare(X, y, **keywords | fixed)
        # `compare` has warned of the serious ones.
        warn_of(f for f in self.study_.findings if f.code in _LOSES_COLUMNS and not f.serious)

    def _table(self, X: Any, reset: bool) -> Any:
        """A frame keeps its categories, dates and text. Anything else is checked as numbers."""
        if hasattr(X, "columns"):
            X = validate_data(self, X, reset=reset, skip_check_array=True)
            if reset:
                self._columns = list(X.columns)
            elif self._columns and not all(isinstance(name, str) for name in X.columns):
                X = X.set_axis(self._columns, axis=1)  # by position, as in scikit-learn
            return X
        if reset:
            self._columns = []
        return validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan"
        )

    def _target(self, y: Any, dtype: Any) -> Array:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        checked: Array = column_or_1d(
            check_array(y, ensure_2d=False, dtype=dtype, input_name="y"), warn=True
        )
        return checked


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Tunes, compares and refits classifiers. `options` holds any other keywords of `compare`.

    An ordered category, or an `order` among the options, gives ordered classes. `classes_` is
    sorted even then, since scikit-learn's scorers rely on that.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Classifier(["lda", "knn"]).fit(X, y).predict(X[:2])
    array([0, 0])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Run the study. Rows that share a value of `groups` stay together in every split."""
        check_indexes(X=X, y=y, sample_weight=sample_weight, groups=groups)
        asked = self.options or {}
        task, order = asked.get("task"), given_order(asked.get("order"))
        order = order or (() if task == "classify" else declared_order(y))
        X, y = self._table(X, reset=True), self._target(y, None)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._labels = self.classes_ if _read_as_given(y) else np.arange(len(self.classes_))
        fixed: dict[str, Any] = {"task": "classify", "order": None}
        if (order or task == "ordinal") and len(self.classes_) >= FEWEST_CLASSES:
            # Only the classes that occur, since no other may be predicted.
            steps = steps_of("y", given_order(self.classes_.tolist()), order)
            fixed = {"task": "ordinal", "order": self._labels[np.argsort(steps)].tolist()}
        self._compare(X, self._labels[codes], sample_weight, groups, **fixed)
        return self

    def predict(self, X: Any) -> Array:
        """A label for each row."""
        predicted = super().predict(X).astype(self._labels.dtype)
        return np.asarray(self.classes_[np.searchsorted(self._labels, predicted)])

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        model = self.study_.model
        find = model.target.lookup()  # -1 for a class whose rows all had a weight of 0
        shares = np.pad(model.predict_proba(self._table(X, reset=False)), ((0, 0), (0, 1)))
        return shares[:, [find(spell(label)) for label in self._labels]]


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Tunes, compares and refits regressors. `options` holds any other keywords of `compare`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Run the study. Rows that share a value of `groups` stay together in every split."""
        check_indexes(X=X, y=y, sample_weight=sample_weight, groups=groups)
        X, y = self._table(X, reset=True), self._target(y, float)
        self._compare(X, y, sample_weight, groups, task="regress")
        return self


def _read_as_given(y: Array) -> bool:
    """Whether a study would keep these labels, and not trim, join or drop some such as "NA"."""
    raw = raw_table_of({"y": y})
    [cells] = raw.columns
    labels = read_target(raw, cells, "classify", None, AS_FOUND).target.labels
    return set(labels) == set(cells.spellings()[0])
