import numpy as np
import pytest
from scipy.optimize import minimize

from outsample.learners.lines.losses import Binomial, Multinomial, Squared, Tweedie
from outsample.learners.lines.newton import walk
from outsample.learners.lines.objective import PenalisedLoss, Penalty

FAMILIES = ["squared", "binomial", "multinomial", "poisson", "tweedie", "gamma"]


def problem(family, seed, awkward=False, single=False):
    """With `awkward`, columns have heavy tails or repeat, and classes are often separated."""
    rng = np.random.default_rng(seed)
    size, width = rng.integers([8, 2], [80, 12])
    columns = rng.standard_t(1.5 if awkward else 30, (width, size))
    if awkward:
        columns[-1] = columns[0]
    columns = (columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)
    weights = rng.lognormal(0, 2 if awkward else 0.3, size)
    weights /= weights.mean()
    signal = columns[0] + rng.choice([0, 1] if awkward else [1]) * rng.normal(size=size)
    ranks, amounts = signal.argsort().argsort(), np.exp(signal)
    loss = {
        "squared": Squared(signal, weights),
        "binomial": Binomial(ranks > size // 3, weights),
        "multinomial": Multinomial(ranks * 4 // size, weights),
        "poisson": Tweedie(np.floor(amounts), weights, 1),
        "tweedie": Tweedie(np.floor(amounts), weights, 1.6),
        "gamma": Tweedie(amounts, weights, 2),
    }[family]
    return PenalisedLoss(columns, columns**2 @ weights, loss, single)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_derivatives_are_those_of_the_loss(family):
    objective, rng = problem(family, 0), np.random.default_rng(0)
    here, way = rng.normal(0, 0.3, (2, *objective.start.coefficients.shape))
    chosen = rng.random(way.shape) < 0.7
    chosen[:, -1] = True
    way *= chosen
    behind, point, ahead = (objective.at(here + length * way) for length in (-1e-5, 0, 1e-5))
    assert np.vdot(point.gradient, way) == pytest.approx((ahead.value - behind.value) / 2e-5)
    np.testing.assert_allclose(
        objective.hessian(point, chosen) @ way[chosen],
        (ahead.gradient - behind.gradient)[chosen] / 2e-5,
        atol=1e-5,
    )


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(4))
def test_scipy_cannot_improve_on_it_even_on_awkward_rows(family, seed):
    objective = problem(family, seed, awkward=True)
    penalties = [Penalty(0, 1e-4), Penalty(1, 0.1), Penalty(0, 0), Penalty(0, 10), Penalty(0.01, 0)]
    for penalty, ours in zip(penalties, walk(objective, penalties, lambda: None), strict=True):
        assert best_near(objective, penalty, ours) > (
            objective.at(ours).value + penalty.of(ours) - 1e-5 * objective.start.value
        )


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
@pytest.mark.parametrize("seed", range(4))
def test_float32_reaches_the_same_loss_even_on_awkward_rows(family, seed):
    double, single = (problem(family, seed, True, single) for single in (False, True))
    penalties = [Penalty(0, 1), Penalty(0, 1e-3), Penalty(1e-2, 0)]
    losses = [
        [
            double.at(best).value + penalty.of(best)
            for penalty, best in zip(penalties, path, strict=True)
        ]
        for path in (walk(objective, penalties, lambda: None) for objective in (double, single))
    ]
    np.testing.assert_allclose(*losses, atol=1e-5 * double.start.value)


def best_near(objective, penalty, start):
    """With each coefficient as the difference of two that are not negative, all is smooth."""

    def value_and_gradient(parts):
        up, down = parts.reshape(2, *start.shape)
        point, l1 = objective.at(up - down), penalty.l1 * objective.penalised
        value = point.value + Penalty(0, penalty.l2).of(up - down) + (l1 * (up + down)).sum()
        gradient = point.gradient + penalty.l2 * objective.penalised * (up - down)
        return value, np.ravel([gradient + l1, l1 - gradient])

    parts = np.maximum([start, -start], 0).ravel()
    with np.errstate(all="ignore"):
        return minimize(value_and_gradient, parts, jac=True, bounds=[(0, None)] * len(parts)).fun


def test_it_can_be_stopped():
    def checkpoint():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        walk(problem("binomial", 0), [Penalty(0, 1)], checkpoint)
