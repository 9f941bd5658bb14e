"""A whole study as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from outsample.api.compare import compare
from outsample.arrays import Array
from outsample.learners.base import Effort


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Fitting runs `outsample.compare`, whose keywords these are, and keeps it as `study_`."""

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

    def _compare(self, X: Any, y: Any, task: str) -> None:
        keywords = self.get_params(deep=False)
        keywords |= {"report": False, **(keywords.pop("options") or {})}
        self.study_ = compare(X, y, task=task, **keywords)

    def _table(self, X: Any, reset: bool) -> Any:
        """A frame keeps its categories, dates and text. Anything else is checked as numbers."""
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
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

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Classifier(["lda", "knn"]).fit(X, y).predict(X[:2])
    array([0, 0])
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Run the study."""
        X, y = self._table(X, reset=True), self._target(y, None)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self._compare(X, y, "classify")
        return self

    def predict(self, X: Any) -> Array:
        """A label for each row."""
        return super().predict(X).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> Array:
        """Calibrated probabilities, in the order of `classes_`."""
        check_is_fitted(self)
        model = self.study_.model
        columns = [model.target.code(label) for label in self.classes_]
        return model.predict_proba(self._table(X, reset=False))[:, columns]


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Tunes, compares and refits regressors. `options` holds any other keywords of `compare`."""

    def fit(self, X: Any, y: Any) -> Self:
        """Run the study."""
        self._compare(self._table(X, reset=True), self._target(y, float), "regress")
        return self
