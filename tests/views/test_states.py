import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_iris

from outsample.views.states import states
from tests.tables import features, training


def naive_cuts(x, y):
    """Fayyad and Irani's method, as their paper gives it."""

    def bits(labels):
        return entropy(np.bincount(labels), base=2)

    def left(cut):
        return sum(len(part) * bits(part) for part in (y[x <= cut], y[x > cut])) / len(y)

    if len(values := np.unique(x)) < 2:
        return []
    cut = min(values[:-1], key=lambda value: round(left(value), 10))
    low, high = x <= cut, x > cut
    whole, *parts = (len(set(part)) * bits(part) for part in (y, y[low], y[high]))
    price = np.log2(len(y) - 1) + np.log2(3 ** len(set(y)) - 2) - whole + sum(parts)
    if bits(y) - left(cut) <= price / len(y):
        return []
    return [*naive_cuts(x[low], y[low]), cut, *naive_cuts(x[high], y[high])]


@pytest.mark.parametrize("classes", [2, 4])
def test_the_bins_are_those_of_the_plain_recursion(classes):
    rng = np.random.default_rng(classes)
    y = rng.integers(classes, size=400)
    X = np.round(2 * (rng.normal(size=(400, 4)) + y[:, None] * [0, 0.7, 2, 3]))
    X[rng.random(400) < 0.2, 2] = np.nan
    known = ~np.isnan(X.T)
    expected = {at: naive_cuts(X[rows, at], y[rows]) for at, rows in enumerate(known)}
    found = {each.column: each.cuts.tolist() for each in states(training(X, y))}
    assert found == {at: cuts for at, cuts in expected.items() if cuts}
    assert 0 not in found


def test_iris_gets_its_well_known_bins():
    cuts = [each.cuts.tolist() for each in states(training(*load_iris(return_X_y=True)))]
    assert cuts == [[5.5, 6.1], [2.9, 3.3], [1.9, 4.7], [0.6, 1.7]]


def test_a_cut_is_the_top_of_its_bin_and_a_gap_comes_last():
    [found] = states(training(np.arange(40.0)[:, None], np.arange(40) // 20))
    rows = features([[19], [19.5], [np.nan], [1e300]])
    assert found.apply(rows).tolist() == [0, 1, 2, 1]
    assert found.words(rows.names) == ["x0 <= 19", "x0 > 19"]
