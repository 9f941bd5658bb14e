"""The type and shape of every stored array. A value is checked against them as it is read.

A layout is a kind of number, then the axes, and for indices perhaps "< limit". An axis or a limit
is a number, `_` for any, an attribute of the value (or that attribute's length), or else a name
that must mean the same length throughout the value. The kind `target` is class codes where the
value has `classes`, and numbers otherwise. What a layout cannot say, such as that a tree has no
cycle, goes in a method `check` of the class.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pickle import PickleError
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.errors import InputError

# NumPy's codes for the types that each kind may have, and what its values must satisfy.
_KINDS: dict[str, tuple[str, Callable[[Array], Any] | None]] = {
    "float": ("fd", None),
    "finite": ("fdilq", np.isfinite),
    "positive": ("fd", lambda values: values > 0),
    "known": ("fd", lambda values: ~np.isnan(values)),
    "amount": ("fdilq", lambda values: np.isfinite(values) & (values >= 0)),
    "index": ("bhilq", lambda values: values >= 0),
    "bits": ("ILQ", None),
    "bool": ("?", None),
    "bytes": ("S", None),
    "label": ("?bhilqBHILQefdFDMmSU", None),
    "records": ("V", None),
}

_VIEWS = {
    "bin_ranks": {"ranks": "float _"},
    "native_view": {"fill": "float _", "levels": "index _"},
    "standard_view": {
        "centre": "finite numbers",
        "scale": "positive numbers",
        "gapped": "index _ < numbers",
        "levels": "index _",
    },
    "sparse_columns": {"factors": "float _"},
    "vocabulary": {"terms": "bytes count", "rarity": "positive count"},
    "ramps": {"knots": "finite _", "means": "finite _"},
    "condensed_text": {"topics": "float terms _", "scores": "float terms _"},
    "fences": {"ends": "float 2 numbers", "fences": "float 2 numbers", "medians": "float numbers"},
    "feature_selection": {"numbers": "index _", "categories": "index _"},
    "level_effects": {"levels": "index _", "effects": "float _ outcomes"},
    "normal_scores": {"columns": "index knots", "knots": "float _", "scores": "float _"},
    "principal_components": {"axes": "finite view.width kept", "centre": "finite kept"},
}

_MODELS = {
    "adaboost": {"counts": "index settings", "present": "bool grown.outputs"},
    "binary_trees": {
        "nodes": "records _",
        "entries": "records _",
        "roots": "index _ < nodes",
        "level_sets": "bits _",
    },
    "boosting_labels": {"present": "index _ < classes"},
    "calibration": {"bias": "finite _"},
    "constant_model": {"scores": "known _"},
    "decision": {"costs": "finite classes classes"},
    "ellipsoid": {"mean": "finite width", "axes": "finite width kept", "variances": "finite kept"},
    "ellipsoids": {"blends": "amount _"},
    "forest": {
        "counts": "index settings",
        "split_rows": "amount settings",
        "depths": "index settings",
    },
    "kernel_ridge": {
        "metric": "finite view.width ...",
        "points": "finite rows _",
        "coefficients": "finite _ rows outputs",
        "shift": "known outputs",
    },
    "linear_model": {
        "slopes": "finite view.width settings outputs",
        "intercepts": "known settings outputs",
        "seen": "bool _",
        "spread": "float view.width",
    },
    "multiway_tree": {
        "tests": "index nodes 4",
        "thresholds": "float nodes",
        "counts": "amount nodes _",
    },
    "naive_bayes": {
        "shares": "amount normals.means",
        "var_smoothing": "amount settings",
        "alpha": "amount settings",
    },
    "naive_bayes_levels": {"levels": "index _", "counts": "amount levels _"},
    "naive_bayes_normals": {
        "centre": "finite numbers",
        "scale": "positive numbers",
        "means": "finite classes numbers",
        "variances": "finite classes numbers",
    },
    "naive_bayes_terms": {"counts": "amount _ _"},
    "nearest_neighbours": {
        "points": "finite rows view.width",
        "target": "target rows",
        "weights": "amount rows",
    },
    "networks": {"members": "finite _ _", "shift": "known outputs", "present": "index _ < outputs"},
    "pickled_model": {"present": "index _ < classes"},
    "pruned_tree": {"strengths": "amount _", "gapped": "bool _"},
    "support_vector_machines": {
        "points": "finite rows view.width",
        "coefficients": "finite rows kernels classes",
        "biases": "known kernels classes classes",
        "labels": "index rows < classes",
    },
}

_CLUSTERINGS = {
    "cluster_agreement": {"counts": "amount labels _"},
    "cluster_centres": {"centres": "finite _ _"},
    "cluster_columns": {"donors": "float _ view.width", "topics": "float _ _"},
    "cluster_examples": {"points": "finite rows _", "labels": "index rows"},
    "cluster_map": {
        "labels": "index rows",
        "silhouettes": "finite rows",
        "principal": "finite rows 2",
        "manifold": "finite rows 2",
        "merges": "amount _ 4",
    },
    "cluster_model": {"numbers": "index _ < numbers"},
    "cluster_result": {
        "labels": "index rows < profiles",
        "row_numbers": "index rows",
        "picture.labels": "index _ < profiles",
        "truth.counts": "amount _ profiles",
    },
    "cluster_space": {
        "centre": "finite width",
        "axes": "finite width dimensions",
        "grain": "float width",
        "floor": "float dimensions",
    },
    "gaussian_mixture": {
        "weights": "amount k",
        "means": "finite k width",
        "covariances": "finite k width width",
        "floor": "float width",
    },
}

_RESULTS = {
    "best_setting": {"inner": "float _ _", "held_out": "float _ _"},
    "boundaries": {
        "points": "finite rows 2",
        "classes": "index rows < labels",
        "across": "finite _",
        "up": "finite _",
        "scores": "float up across _",
    },
    "coefficient_table": {
        "intercepts": "float count",
        "estimates": "float terms count",
        "per_deviation": "float terms count",
    },
    "confusion": {"counts": "amount labels labels"},
    "dependence": {"values": "finite _", "means": "float values _"},
    "job_outcome": {"scores": "float _ _ _"},
    "predictions": {
        "truth": "target rows",
        "predicted": "target rows",
        "scores": "finite rows classes",
        "weights": "amount rows",
        "groups": "index rows",
        "folds": "index rows",
        "queries": "index rows",
        "costs": "finite classes classes",
    },
    "regression_table": {"wald.estimates": "float terms _"},
    "sequential_test": {
        "degrees": "index columns",
        **dict.fromkeys(("explained", "remaining", "statistics", "p"), "float columns"),
    },
    "study_result": {"row_numbers": "index held_out", "index": "label _"},
    "table_sketch": {
        "fingerprints": "bits _",
        "edges": "float columns quantiles",
        "shares": "float columns quantiles",
    },
    "test_predictions": {"row_numbers": "index predictions"},
    "training_ranges": {"blank": "amount _"},
    "wald_test": dict.fromkeys(
        ("estimates", "errors", "statistics", "p", "low", "high"), "float terms outputs"
    ),
}

LAYOUTS: dict[str, dict[str, str]] = _VIEWS | _MODELS | _CLUSTERINGS | _RESULTS


def check(tag: str, value: Any) -> None:
    """Raise a `ValueError` unless the value's arrays are as its class needs them."""
    lengths: dict[str, int] = {}
    for name, layout in LAYOUTS.get(tag, {}).items():
        for array in _arrays(_attribute(value, name)):
            require(_fits(array, layout, value, lengths), f"{tag}.{name} is not {layout!r}")
    if hasattr(value, "check"):
        value.check()


def require(holds: Any, otherwise: str) -> None:
    """Refuse a stored value unless this holds everywhere."""
    if holds is not True and not np.all(holds):
        raise ValueError(otherwise)


@contextmanager
def parts_must_agree() -> Iterator[None]:
    """For a model at work. Parts that are each sound may still not fit each other."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, ArithmeticError, EOFError, PickleError) as error:
        raise InputError(
            f"the model cannot predict these rows ({type(error).__name__}: {error}).",
            "If it was loaded, its study may be damaged: restore it from a copy, or run it again.",
        ) from error


def _fits(array: Any, layout: str, value: Any, lengths: dict[str, int]) -> bool:
    shape, _, limit = layout.partition(" < ")
    kind, *axes = shape.split()
    if kind == "target":
        kind, limit = ("index", "classes") if value.classes else ("finite", "")
    types, condition = _KINDS[kind]
    if not isinstance(array, np.ndarray) or array.dtype.char not in types:
        return False
    if axes[-1] == "...":
        axes[-1:] = "_" * (array.ndim - len(axes) + 1)
    return (
        array.dtype.isnative
        and array.ndim == len(axes)
        and all(_length(a, value, lengths, n) == n for a, n in zip(axes, array.shape, strict=True))
        and (condition is None or bool(condition(array).all()))
        and (not limit or bool((array < _length(limit, value, lengths, 0)).all()))
    )


def _length(axis: str, value: Any, lengths: dict[str, int], found: int) -> int:
    if axis == "_" or axis.isdigit():
        return found if axis == "_" else int(axis)
    if (known := _attribute(value, axis)) is None:
        return lengths.setdefault(axis, found)
    return known if isinstance(known, int) else len(known)


def _attribute(value: Any, path: str) -> Any:
    return functools.reduce(lambda owner, name: getattr(owner, name, None), path.split("."), value)


def _arrays(field: Any) -> tuple[Any, ...]:
    if isinstance(field, Mapping):
        return tuple(field.values())
    return field if isinstance(field, tuple) else () if field is None else (field,)
