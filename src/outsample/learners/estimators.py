"""What we ask of an object that follows scikit-learn's conventions."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, cast

import numpy as np

from outsample.arrays import Array
from outsample.errors import CannotFitError, InputError, listing, suggestion

SMALLEST_PROBABILITY = 1e-6  # forests say 0, which no calibration could soften


def copy_of(estimator: Any) -> Any:
    """An unfitted copy, so that the user's own object is never changed."""
    from sklearn.base import clone

    usable = all(hasattr(estimator, method) for method in ("fit", "predict", "get_params"))
    if isinstance(estimator, type) or not usable:
        raise InputError(
            f"{estimator!r} is not a scikit-learn-style estimator.",
            "Give an instance, such as SVC(), that has fit, predict, get_params and set_params.",
        )
    return clone(estimator)


def configured(estimator: Any, values: Mapping[str, Any], name: str) -> Any:
    """A copy with these values, or an error for a misspelt setting or a value out of range."""
    from sklearn.base import clone

    estimator = clone(estimator)
    for key in sorted(values, key=lambda key: key.count("__")):  # a step, then that step's settings
        if key not in (known := estimator.get_params()):
            last_words = {each.rpartition("__")[2].lower(): each for each in known}
            hint = f"{suggestion(key, known, last_words)}Its settings are: {listing(known)}"
            raise InputError(f'{name} has no setting "{key}".', hint)
        estimator.set_params(**{key: clone(values[key], safe=False)})
    for part in _parts(estimator):
        if type(part).__module__.startswith("sklearn.") and hasattr(part, "_parameter_constraints"):
            try:
                part._validate_params()
            except ValueError as error:
                raise InputError(f"{name} has a value that it cannot take.", str(error)) from None
    return estimator


def tamed(estimator: Any, seed: int) -> Any:
    """The estimator, seeded where it was not, and leaving parallel work to our pool."""
    for part in _parts(estimator):
        own = part.get_params(deep=False)
        if own.get("random_state", 0) is None:
            part.set_params(random_state=seed)
        # To scikit-learn, None means one job. To LightGBM and XGBoost it means every core.
        if "n_jobs" in own and (own["n_jobs"] or not type(part).__module__.startswith("sklearn.")):
            part.set_params(n_jobs=1)
    return estimator


def one_thread() -> AbstractContextManager[Any]:
    """Hold OpenMP to one thread. The study already holds BLAS."""
    from threadpoolctl import ThreadpoolController

    openmp = ThreadpoolController().select(user_api="openmp")
    return cast(AbstractContextManager[Any], openmp.limit(limits=1))


def final(estimator: Any) -> Any:
    """The last step of a pipeline, or else the estimator itself."""
    return final(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def tasks(estimator: Any) -> tuple[str, ...]:
    """What it says that it does, or both tasks if it does not say."""
    last = final(estimator)
    kind = last.__sklearn_tags__().estimator_type if hasattr(last, "__sklearn_tags__") else None
    kind = kind or getattr(last, "_estimator_type", "")
    known = {"classifier": ("classify",), "regressor": ("regress",)}
    return known.get(kind, ("classify", "regress"))


def weight_argument(estimator: Any) -> str | None:
    """The keyword by which `fit` takes row weights, if it does."""
    from sklearn.utils.validation import has_fit_parameter

    if not hasattr(estimator, "steps"):
        return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
    name, last = estimator.steps[-1]
    argument = weight_argument(last)
    return argument and f"{name}__{argument}"


def picks_columns(estimator: Any) -> bool:
    """Whether it holds a `ColumnTransformer`."""
    return any(hasattr(part, "transformers") for part in _parts(estimator))


def picks_by_position(estimator: Any) -> bool:
    """Whether its first step picks any of the table's columns by number."""
    picks = (columns for _, _, columns in getattr(_first(estimator), "transformers", ()))
    return any(
        np.asarray(pick.start or pick.stop if isinstance(pick, slice) else pick).dtype.kind in "ib"
        for pick in picks
    )


def reads_text(estimator: Any) -> bool:
    """Whether its first step is a text vectoriser."""
    return hasattr(_first(estimator), "build_analyzer")


def class_scores(estimator: Any, inputs: Any, classes: int) -> Array:
    """Rows × classes on the scale of log probabilities, from the best that it offers."""
    if hasattr(estimator, "predict_proba"):
        return np.asarray(np.log(np.maximum(estimator.predict_proba(inputs), SMALLEST_PROBABILITY)))
    if not hasattr(estimator, "decision_function"):
        return np.asarray(np.ravel(estimator.predict(inputs))[:, None] == np.arange(classes), float)
    if classes > 2 and getattr(final(estimator), "decision_function_shape", None) == "ovo":
        raise CannotFitError('it scores pairs of classes: use decision_function_shape="ovr"')
    margins = np.asarray(estimator.decision_function(inputs))
    return np.column_stack([np.zeros(len(margins)), margins]) if margins.ndim == 1 else margins


def _first(estimator: Any) -> Any:
    """The step that meets the table. In a union, its first member speaks for the rest."""
    inside = getattr(estimator, "steps", None) or getattr(estimator, "transformer_list", None)
    return _first(inside[0][1]) if inside else estimator


def _parts(estimator: Any) -> list[Any]:
    nested = [estimator, *estimator.get_params().values()]
    return [part for part in nested if hasattr(part, "get_params") and not isinstance(part, type)]
