import numpy as np
from sklearn.preprocessing import SplineTransformer

from outsample.views.ramps import ramps
from tests.tables import training


def learned(X, most):
    return ramps(training(X, np.zeros(len(X))), most)


def test_ramps_are_running_sums_of_linear_splines_on_the_quantiles():
    seen, new = np.random.default_rng(0).lognormal(size=(2, 81, 1))
    splines = SplineTransformer(n_knots=9, degree=1, knots="quantile", extrapolation="constant")
    splines.set_params(knots=np.quantile(seen, np.linspace(0, 1, 9), axis=0)).fit(seen)
    before, after = (1 - splines.transform(X).cumsum(axis=1)[:, :-1] for X in (seen, 3 * new))
    expected = after - before.mean(axis=0)
    np.testing.assert_allclose(learned(seen, 8).apply(3 * new), expected, atol=1e-5)


def test_few_values_give_few_ramps_and_a_gap_reads_as_the_mean():
    X = np.column_stack([np.arange(60) % 4, np.arange(60) % 2, np.full(60, np.nan)])
    view = learned(X, 32)
    np.testing.assert_allclose(
        view.apply(np.array([[2, 0, 5], [np.nan, 1, 5]])), [[0.25, 0.5, -0.25], [0, 0, 0]]
    )


def test_a_column_of_mostly_zeros_keeps_most_of_its_ramps():
    X = np.append(np.zeros(900), np.arange(1, 101))[:, None]
    np.testing.assert_array_equal(learned(X, 10).knots[0], [0, 9, 22, 35, 48, 61, 74, 87, 100])
