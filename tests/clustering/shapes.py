"""Made-up points with known clusters, in random order."""

import numpy as np


def blobs(rows=120, k=3, columns=2, apart=10.0, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(rows) % k
    X = random.normal(size=(rows, columns))
    X[:, :2] += apart * np.column_stack([y // 2, y % 2])
    return X - X.mean(axis=0), y


def arc(rows, span, seed=0):
    random = np.random.default_rng(seed)
    angles = random.uniform(-span, span, rows)
    return np.column_stack([np.sin(angles), np.cos(angles)]) + random.normal(0, 0.03, (rows, 2))


def rings(rows=300, seed=0):
    y = np.arange(rows) % 2
    return arc(rows, np.pi, seed) * (1 + 2 * y[:, None]), y


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))
