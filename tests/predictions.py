"""Made-up predictions for the tests of measures and intervals."""

from dataclasses import replace

import numpy as np

from outsample.measures.predictions import Predictions


def classified(rows=200, classes=2, seed=0, *, signal=1.5, digits=None, weighted=False, **roles):
    """Probabilities that favour the true class. Rounding to `digits` makes ties."""
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(rows) % (classes + 1) % classes)
    logits = random.normal(size=(rows, classes)) + signal * np.eye(classes)[truth]
    scores = np.exp(logits if digits is None else logits.round(digits))
    scores /= scores.sum(axis=1, keepdims=True)
    weights = random.uniform(0.2, 3, rows) if weighted else None
    return Predictions(truth, scores.argmax(1), scores, classes=classes, weights=weights, **roles)


def regressed(rows=200, seed=0, *, noise=0.5, weighted=False, **roles):
    random = np.random.default_rng(seed)
    predicted = random.normal(size=rows)
    truth = predicted + noise * random.normal(size=rows)
    weights = random.uniform(0.2, 3, rows) if weighted else None
    return Predictions(truth, predicted, weights=weights, **roles)


def amounts(**roles):
    """A regression whose values are all above 0."""
    rows = regressed(**roles)
    return replace(rows, truth=np.exp(rows.truth), predicted=np.exp(rows.predicted))


def ranked(queries=30, items=15, seed=0, *, digits=8):
    """Lists of unequal length, with their rows mixed together."""
    random = np.random.default_rng(seed)
    codes = random.integers(queries, size=queries * items)
    relevance = random.choice(4, len(codes), p=[0.6, 0.2, 0.1, 0.1]).astype(float)
    scores = (relevance / 3 + random.normal(size=len(codes))).round(digits)
    return Predictions(relevance, scores, queries=codes)
