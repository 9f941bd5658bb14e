import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier

from outsample.learners import Perceptron
from tests.learners.lines.fitting import fitted, table
from tests.tables import predictions, rows, training


def visits(size, passes):
    """The order of the rows under seed 0, whose first draw picks the rows that set the scale."""
    rng = np.random.default_rng(0)
    return np.concatenate([rng.permutation(size) for _ in range(passes + 1)][1:])


def assert_proportional(ours, theirs):
    np.testing.assert_allclose(ours / np.abs(ours).max(), theirs / np.abs(theirs).max(), atol=1e-9)


@pytest.mark.parametrize("passes", [1, 4])
def test_it_matches_averaging_the_coefficients_after_every_row(passes):
    X, y, weights, _ = table(80, 4, 3)
    current, history = np.zeros((3, 5)), []
    for row in visits(80, passes):
        terms = np.append(X[row], 1)
        scores = current @ terms
        rival = np.where(np.arange(3) == y[row], -np.inf, scores).argmax()
        if scores[y[row]] <= scores[rival]:
            current[[y[row], rival]] += np.outer([1, -1], weights[row] * terms)
        history.append(current.copy())
    model = fitted(Perceptron(max_iter=passes), training(X, y, weights=weights))
    assert_proportional(np.vstack([model.slopes[:, 0], model.intercepts]), np.mean(history, 0).T)


def test_two_classes_match_scikit_learn_on_the_same_order_of_rows():
    X, y, weights, test = table(80, 4, 2)
    order = visits(80, 3)
    peer = SGDClassifier(
        "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, shuffle=False
    ).partial_fit(X[order], y[order], [0, 1], weights[order])
    ours = predictions(Perceptron(max_iter=3), training(X, y, weights=weights), rows(test))
    assert_proportional(ours[0, :, 1], peer.decision_function(test))
