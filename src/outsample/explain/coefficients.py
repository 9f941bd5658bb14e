"""What the report says of a linear model: its coefficients and, with no penalty, their tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from outsample.arrays import Array
from outsample.errors import listing
from outsample.inference import regression
from outsample.inference.regression import Ratio, Regression, Sequential
from outsample.learners.base import Fitted, Learner
from outsample.learners.lines.losses import Binomial, Loss, Squared, Tweedie, class_loss
from outsample.learners.lines.model import CoefficientTable, LinearModel
from outsample.learners.lines.newton import walk
from outsample.learners.lines.objective import PenalisedLoss, Penalty, Point
from outsample.learners.settings import Setting
from outsample.learners.steps import Stepped, unwrap
from outsample.numerals import figure
from outsample.storage.values import storable
from outsample.views.rows import TrainingSet
from outsample.views.steps.exposure import per_exposure
from outsample.views.terms import Term, terms_of

MOST_COEFFICIENTS = 500  # to test
MOST_TERMS, MOST_WORDS = 50_000, 500  # to keep; text has far more than anyone reads
MOST_WORK = 3e10  # in the deviance table's fits: a few seconds
OVERDISPERSED = 1.5


@storable("linear_summary")
@dataclass(frozen=True)
class LinearSummary:
    coefficients: CoefficientTable
    regression: Regression | None  # only with no penalty, on the table's own columns
    calibrated: bool = False  # the figures are of the model's predictions, not its raw scores
    notes: tuple[str, ...] = ()  # what else a reader needs to reproduce those

    @property
    def equation(self) -> tuple[tuple[str, ...], Array]:
        """The terms as they are reported, the intercept first, and terms × outputs of estimates."""
        if self.regression:
            return self.regression.terms, np.nan_to_num(self.regression.wald.estimates)
        table = self.coefficients
        return ("intercept", *table.terms), np.vstack([table.intercepts, table.estimates])


@dataclass(frozen=True)
class Family:
    loss: Loss
    ratio: Ratio | None = None
    known_dispersion: bool = False
    outputs: tuple[str, ...] = ()
    against: str | None = None


def summarise_linear(
    learner: Learner,
    setting: Setting,
    model: Fitted,
    train: TrainingSet,
    labels: Sequence[str] = (),
    positive: int = 1,
    order: Sequence[str] = (),
) -> LinearSummary | None:
    """For the picked `model` of this setting, fitted on `train`. None if it is not linear.

    `positive` is a class code, and `order` gives the columns' names as they come in the table.
    """
    inner, names = unwrap(model, train.features.names)
    if not isinstance(inner, LinearModel):
        return None
    inner = inner.with_embeddings_summed(train.features)
    table = inner.coefficients(names, labels, positive, MOST_WORDS if names.texts else MOST_TERMS)
    steps, volume = model.steps if isinstance(model, Stepped) else (), 1.0
    if (exposure := train.features.exposure) is not None and (rates := train.shared(per_exposure)):
        volume = float(np.average(exposure, weights=train.weights))
        steps, train = steps[1:], rates[1]
    family = _unpenalised(learner, learner.with_defaults(setting), train, labels, positive, volume)
    # Tests of features that were chosen or built with the target's help would flatter them.
    as_given = names == train.features.names and not train.features.is_sparse
    # Nor do the tests hold for a slope that its column's direction keeps at zero.
    bounded = not inner.slopes[np.flatnonzero(names.directions)].all()
    if family is None or not as_given or bounded or inner.slopes.size > MOST_COEFFICIENTS:
        return LinearSummary(table, None)
    for step in steps:
        train = train.with_features(step.apply(train.features).features)
    return LinearSummary(table, _regression(train, family, terms_of(train, order)))


def _unpenalised(
    learner: Learner,
    setting: Setting,
    train: TrainingSet,
    labels: Sequence[str],
    positive: int,
    volume: float,
) -> Family | None:
    """`volume` is the mean exposure. Weights average 1, but a count's variance knows its scale."""
    if not learner.is_unpenalised(setting, train.classes):
        return None
    if power := learner.variance_power(setting):
        loss, poisson = Tweedie(train.target, volume * train.weights, power), power == 1
        return Family(loss, "rate ratio" if poisson else "ratio of means", poisson)
    if not train.classes:
        return Family(Squared(train.target, train.weights))
    seen = np.unique(train.target).tolist()
    if len(seen) == 2 and seen[0] == positive:
        seen.reverse()
    two = len(seen) == 2
    log_loss = Binomial(train.target == seen[1], train.weights) if two else class_loss(train)
    against, *outputs = (labels[code] for code in seen)
    return Family(log_loss, "odds ratio", True, tuple(outputs), against) if outputs else None


def _regression(train: TrainingSet, family: Family, terms: list[Term]) -> Regression:
    independent, remaining = regression.eliminate(_products(train, terms))
    kept = list(compress(terms, independent[1:]))
    objective, point = _fit(train, family.loss, kept)
    degrees = len(train) - len(kept) - 1
    pearson = _pearson(objective, point) / degrees if degrees else math.nan
    dispersion = 1.0 if family.known_dispersion else pearson
    freedom = None if family.known_dispersion else degrees

    estimates, errors = np.full((2, len(terms) + 1, len(family.outputs) or 1), np.nan)
    estimates[independent], errors[independent], runs_off = _estimates(objective, point, kept)
    names = ("intercept", *(term.name for term in terms))
    aliased = tuple(compress(names, ~independent))
    unbounded = tuple(compress(compress(names, independent), runs_off))

    columns = list(dict.fromkeys(term.column for term in terms))
    counts = np.array([sum(term.column == column for term in kept) for column in columns], int)
    deviances = _deviances(train, family.loss, kept, counts, remaining[independent])
    table: Sequential | None = None
    if deviances is not None:
        added = counts * estimates.shape[1]
        table = regression.sequential(columns, added, deviances, dispersion, freedom)
    notes = _notes(train, aliased, unbounded, pearson if family.ratio == "rate ratio" else 1.0)
    return Regression(
        names,
        family.outputs,
        family.against,
        regression.wald(estimates, math.sqrt(dispersion) * errors, freedom),
        family.ratio,
        table,
        2 * point.value,
        2 * objective.start.value,
        degrees * estimates.shape[1],
        dispersion,
        aliased,
        unbounded,
        notes,
    )


def _products(train: TrainingSet, terms: list[Term]) -> Array:
    """Of the constant, the terms and the centred target."""
    target = train.target - train.target.mean()
    rooted: Array = np.array([np.ones(len(train)), *(term.values for term in terms), target])
    rooted *= np.sqrt(train.weights)
    return np.asarray(rooted @ rooted.T)


def _fit(train: TrainingSet, loss: Loss, terms: list[Term]) -> tuple[PenalisedLoss, Point]:
    columns = np.reshape([term.values for term in terms], (len(terms), len(train)))
    objective = PenalisedLoss(columns, np.square(columns) @ train.weights, loss)
    return objective, objective.at(walk(objective, [Penalty(0, 0)], train.checkpoint)[0])


def _pearson(objective: PenalisedLoss, point: Point) -> float:
    loss = objective.loss
    if not isinstance(loss, Tweedie):
        return 2 * point.value
    means = np.exp(np.maximum(point.coefficients[0] @ objective.terms, -300))
    return float(loss.weights @ ((loss.target - means) ** 2 / means**loss.power))


def _estimates(
    objective: PenalisedLoss, point: Point, terms: list[Term]
) -> tuple[Array, Array, Array]:
    """Estimates and errors in the table's units, the intercept first, and what is unbounded."""
    coefficients = point.coefficients
    if len(coefficients) > 1:
        coefficients = coefficients[1:] - coefficients[0]
    units = np.array([term.unit for term in terms])
    origins = np.array([term.origin for term in terms])
    to_table = np.roll(np.eye(len(terms) + 1), 1, axis=0)
    to_table[0, :-1] = -origins / units

    contrasts, ends = np.kron(np.eye(len(coefficients)), to_table), (point, objective.start)
    variances, null_variances = (
        _variances(objective, at, contrasts).reshape(coefficients.shape).T for at in ends
    )
    estimates = to_table @ coefficients.T
    runs_off = regression.unbounded(variances, null_variances)
    estimates[runs_off] = variances[runs_off] = np.nan
    per = np.r_[1.0, units][:, None]  # only now, since the square of a unit may overflow
    return estimates / per, np.sqrt(variances) / per, np.asarray(runs_off.any(axis=1))


def _variances(objective: PenalisedLoss, point: Point, contrasts: Array) -> Array:
    """From the expected information. Of many classes, the first is held at zero."""
    if isinstance(loss := objective.loss, Tweedie):
        sums = point.coefficients @ objective.terms
        point = replace(point, state=np.exp((2 - loss.power) * sums))
    information = objective.hessian(point, np.ones(point.coefficients.shape, bool))
    free = information[-len(contrasts) :, -len(contrasts) :]
    return np.asarray((contrasts * np.linalg.solve(free, contrasts.T).T).sum(axis=1))


def _deviances(
    train: TrainingSet, loss: Loss, terms: list[Term], counts: Array, squares: Array
) -> Array | None:
    """Of the constant model, and then after each column's terms. None if that would be slow."""
    ends = np.cumsum([0, *counts])
    if isinstance(loss, Squared):
        return np.asarray(squares[ends])
    order = len(terms) * len(loss.start)
    if len(train) * order * (order + 100) * len(counts) > MOST_WORK:
        return None
    return np.array([2 * _fit(train, loss, terms[:end])[1].value for end in ends])


def _notes(
    train: TrainingSet, aliased: Sequence[str], unbounded: Sequence[str], dispersion: float
) -> tuple[str, ...]:
    notes = []
    if aliased:
        notes.append(f"Earlier terms determine these, which have no estimate: {listing(aliased)}.")
    if unbounded:
        notes.append(
            "Some rows are predicted perfectly (separation), so these have no finite estimate: "
            f"{listing(unbounded)}. A penalty gives them one."
        )
    if dispersion > OVERDISPERSED:
        notes.append(
            f"The counts vary {figure(dispersion, 1)} times as much as the Poisson model assumes, "
            "so its standard errors are too small."
        )
    if train.groups is not None:
        notes.append("The standard errors treat rows as independent. Those of a group may not be.")
    return tuple(notes)
