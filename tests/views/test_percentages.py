import numpy as np
import pytest

import outsample


@pytest.mark.parametrize("most", [100, 99])
def test_predictions_of_a_percentage_and_their_limits_stop_at_100(most):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y = np.minimum(85 + 15 * X[:, 0] + rng.normal(size=100), most)
    model = outsample.compare(X, y, learners="ridge", effort="quick", report=False, threads=1).model
    for values in model.predict(X), model.predict_interval(X):
        assert values.max() == 100 if most == 100 else values.max() > 100
