"""Shortcuts for the tests of the linear learners."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from outsample.data.features import Features, Names
from tests.tables import predictions, rows, training


def fitted(learner, train):
    """The model of the first setting that the learner was given, with no fences."""
    return learner.fit(train, learner.paths(learner.given_grid())[0], 0).pick(0)


def probabilities(learner, X, y, test, **roles):
    return softmax(predictions(learner, training(X, y, **roles), rows(test)), axis=-1)


def table(size, width, classes, seed=0):
    """Correlated columns, a noisy target, weights and new rows. The columns are standardised under
    those weights, so that a peer can be given them as they are."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size + 30, width)) + rng.normal(size=(size + 30, 1))
    weights = rng.uniform(0.3, 2, size)
    weights /= weights.mean()
    X -= weights @ X[:size] / size
    X /= np.sqrt(weights @ X[:size] ** 2 / size)
    signal = X[:size, :4] @ rng.normal(size=(min(width, 4), classes or 1))
    signal += rng.gumbel(size=signal.shape)
    if not classes:
        return X[:size], signal[:, 0], weights, X[size:]
    y = signal.argmax(axis=1)
    y[: 2 * classes] = np.arange(2 * classes) % classes
    return X[:size], y, weights, X[size:]


def from_frame(frame, target):
    """A training set whose categories are the frame's columns of text."""
    y, frame = frame[target].to_numpy(), frame.drop(columns=target)
    numbers, words = frame.select_dtypes("number"), frame.select_dtypes(exclude="number")
    coded = [pd.factorize(words[name], sort=True) for name in words]
    names = Names(tuple(numbers), tuple(words), tuple(tuple(levels) for _, levels in coded))
    codes = np.array([codes for codes, _ in coded], np.int32).reshape(-1, len(frame)).T
    return training(Features(names, numbers.to_numpy(float).copy(), codes.copy()), y)


def vowel(shared):
    """X and y of the book's training rows, and then of its test rows."""
    for part in ("train", "test"):
        frame = pd.read_csv(shared / f"data/vowel_{part}.csv")
        yield frame.drop(columns=["y", "speaker"]).to_numpy(), frame.y.to_numpy() - 1


def vowel_errors(learner, shared):
    """The mistakes on the training rows and on the test rows."""
    train, test = vowel(shared)
    return [
        (probabilities(learner, *train, X)[0].argmax(axis=1) != y).sum() for X, y in (train, test)
    ]


def assert_posteriors_match_r(learner, shared):
    (X, y), (test, _) = vowel(shared)
    iris = pd.read_csv(shared / "data/iris.csv")
    species = pd.factorize(iris.pop("species"), sort=True)[0]
    for name, arguments in {"vowel": (X, y, test), "iris": (iris, species, iris)}.items():
        theirs = pd.read_csv(shared / f"reference/{learner.name}_{name}.csv").filter(like="prob")
        np.testing.assert_allclose(probabilities(learner, *arguments)[0], theirs, atol=1e-8)
