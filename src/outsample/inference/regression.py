"""Standard errors and sequential tests for an unpenalised regression, as R gives them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from scipy import special

from outsample.arrays import Array
from outsample.inference.spread import LEVEL
from outsample.storage.values import storable

Ratio: TypeAlias = Literal["odds ratio", "rate ratio", "ratio of means"]

ALIASED = 1e-10  # earlier terms leave less than this share of a term's sum of squares
UNBOUNDED = 1e5  # a variance this many times that under a constant model marks separation


@storable("wald_test")
@dataclass(frozen=True)
class Wald:
    """Each array is terms × outputs, and NaN for a term that is aliased or unbounded."""

    estimates: Annotated[Array, "float terms outputs"]
    errors: Annotated[Array, "float terms outputs"]
    statistics: Annotated[Array, "float terms outputs"]
    p: Annotated[Array, "float terms outputs"]
    low: Annotated[Array, "float terms outputs"]
    high: Annotated[Array, "float terms outputs"]
    statistic: Literal["t", "z"]
    level: float

    def ratios(self) -> tuple[Array, Array, Array]:
        """The exponentials of the estimates and of their intervals' ends."""
        with np.errstate(over="ignore"):
            return np.exp(self.estimates), np.exp(self.low), np.exp(self.high)


@storable("sequential_test")
@dataclass(frozen=True)
class Sequential:
    """What each column explains beyond those before it. For least squares, deviance is the sum of
    squares, and this is the analysis of variance."""

    columns: tuple[str, ...]
    degrees: Annotated[Array, "index columns"]
    explained: Annotated[Array, "float columns"]
    remaining: Annotated[Array, "float columns"]
    statistics: Annotated[Array, "float columns"]
    p: Annotated[Array, "float columns"]
    statistic: Literal["F", "chi-squared"]


@storable("regression_table")
@dataclass(frozen=True)
class Regression:
    """The intercept is the first term. A category's first level is its baseline, and has none."""

    terms: tuple[str, ...]
    outputs: tuple[str, ...]  # labels, each against the label `against`; empty for a number
    against: str | None
    wald: Annotated[Wald, {"estimates": "float terms _"}]
    ratio: Ratio | None  # what `wald.ratios()` are, where they mean anything
    sequential: Sequential | None
    deviance: float
    null_deviance: float
    residual_degrees: int
    dispersion: float
    aliased: tuple[str, ...]
    unbounded: tuple[str, ...]
    notes: tuple[str, ...]  # sentences for the reader


def eliminate(products: Array) -> tuple[Array, Array]:
    """Sweep out the terms in order, given their sums of products with the target's last.

    The result is whether each term adds anything to the earlier ones, and the target's sum of
    squares that is left after it.
    """
    left, count = products.copy(), len(products) - 1
    independent, remaining = np.zeros(count, bool), np.empty(count)
    for term in range(count):
        independent[term] = left[term, term] > ALIASED * products[term, term]
        if independent[term]:
            later = left[term, term + 1 :]
            left[term + 1 :, term + 1 :] -= np.outer(later / left[term, term], later)
        remaining[term] = max(left[-1, -1], 0.0)
    return independent, remaining


def unbounded(variances: Array, null_variances: Array) -> Array:
    """Which estimates run off to infinity: the rows that would inform them are fitted exactly."""
    return np.asarray(variances > UNBOUNDED * null_variances)


def wald(estimates: Array, errors: Array, degrees: int | None) -> Wald:
    """By Student's t with these degrees of freedom, or by the normal if the dispersion is known."""
    with np.errstate(divide="ignore", invalid="ignore"):
        statistics = estimates / errors
    freedom = math.inf if degrees is None else degrees
    p = 2 * special.stdtr(freedom, -np.abs(statistics))
    margin = errors * special.stdtrit(freedom, (1 + LEVEL) / 2)
    name: Literal["t", "z"] = "z" if degrees is None else "t"
    return Wald(
        estimates, errors, statistics, p, estimates - margin, estimates + margin, name, LEVEL
    )


def sequential(
    columns: Sequence[str],
    degrees: Array,
    deviances: Array,
    dispersion: float,
    residual_degrees: int | None,
) -> Sequential:
    """`deviances` are those of the constant model, and then after each column is added.

    The tests are F tests, or chi-squared ones if `residual_degrees` is None for a known dispersion.
    """
    explained = np.maximum(-np.diff(deviances), 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistics = np.where(degrees > 0, explained / dispersion, np.nan)
    if residual_degrees is None:
        p = special.chdtrc(degrees, statistics)
    else:
        statistics /= degrees
        p = special.fdtrc(degrees, residual_degrees, statistics)
    name: Literal["F", "chi-squared"] = "chi-squared" if residual_degrees is None else "F"
    return Sequential(tuple(columns), degrees, explained, deviances[1:], statistics, p, name)
