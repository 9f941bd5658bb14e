import numpy as np
import pytest

import outsample


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
def test_rows_that_happen_to_lack_the_largest_values_show_no_bias():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 2)), rng.exponential(size=600)
    y[:3] = 80  # one row in 200, and by chance none in the second half
    study = outsample.compare(
        X[:300], y[:300], learners="ridge", effort="quick", report=False, threads=1
    )
    for shift, biased in (0, False), (5, True):
        codes = {each.code for each in study.test(X[300:], y[300:] + shift).findings}
        assert ("biased_predictions" in codes) == biased
