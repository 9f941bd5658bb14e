import json

import numpy as np
import pandas as pd
import pytest

from outsample.learners import Linear
from tests.learners.lines.fitting import fitted, from_frame, table, vowel_errors
from tests.tables import rows, training


@pytest.mark.parametrize("shape", [(50, 5), (20, 60)])
def test_of_equally_good_fits_it_takes_the_shortest(shape):
    X, y, _, _ = table(*shape, classes=0)
    X = np.column_stack([X, X[:, 0] - X[:, 1]])
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    slopes = fitted(Linear(), training(X, y)).slopes[:, 0, 0]
    np.testing.assert_allclose(slopes, np.linalg.pinv(X, 1e-10) @ (y - y.mean()), atol=1e-9)


def test_it_matches_r_and_the_book_on_prostate(shared):
    frame = pd.read_csv(shared / "data/prostate.csv")
    chosen = frame.pop("train")
    train, test = (from_frame(frame[part], "lpsa") for part in (chosen, ~chosen))
    model = fitted(Linear(), train)
    ours = model.coefficients(train.features.names)
    theirs = json.loads((shared / "reference/lm_prostate.json").read_text())["train_rows"]
    np.testing.assert_allclose(
        [*ours.intercepts, *ours.estimates[:, 0]], [c["estimate"] for c in theirs["coefficients"]]
    )
    errors = model.predict(rows(test.features))[0, :, 0] - test.target
    assert np.mean(errors**2) == pytest.approx(0.521, abs=5e-4)


def test_on_class_indicators_it_makes_the_books_mistakes_on_vowel(shared):
    assert vowel_errors(Linear(), shared) == [252, 308]
