import numpy as np
import pytest

from outsample.tasks.regression import conformal_radius


def test_the_radius_holds_95_percent_of_new_errors():
    errors = np.random.default_rng(0).standard_t(3, size=(3000, 40))
    covered = [abs(row[0]) <= conformal_radius(row[1:]) for row in errors]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.012)


def test_fewer_than_19_rows_promise_nothing():
    assert conformal_radius(np.arange(18.0)) is None
    assert conformal_radius(np.arange(19.0)) == 18


def test_weights_count_whatever_their_scale():
    errors = np.arange(200.0)
    assert conformal_radius(errors, (errors < 100) * 1e-3) == conformal_radius(errors[:100]) == 95
