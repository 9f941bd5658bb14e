"""Baskets whose truth is known."""

import numpy as np
from scipy import sparse


def by_size_alone(baskets, items=30, seed=0):
    """Large and small baskets, so that every pair has a lift, and nothing else."""
    rng = np.random.default_rng(seed)
    odds = np.outer(rng.lognormal(0, 0.9, baskets), 1 / (4 + np.arange(items)))
    return rng.random(odds.shape) < odds / (1 + odds)


def with_a_rule(baskets=600, seed=0):
    """Item 3 brings item 20."""
    held = by_size_alone(baskets, seed=seed)
    held[:, 20] |= held[:, 3] & (np.random.default_rng(seed + 1).random(baskets) < 0.8)
    return held


def as_matrix(held):
    return sparse.csr_array(held)


def as_lists(held):
    return [[f"p{item:02}" for item in np.flatnonzero(row)] for row in held]


def walks(visitors=150, pages=60, seed=0):
    """Each visitor starts anywhere, and goes on to the next page five times."""
    rng = np.random.default_rng(seed)
    step = np.tile(np.arange(6), visitors)
    return {
        "visitor": np.repeat(np.arange(visitors), 6),
        "page": (np.repeat(rng.integers(pages, size=visitors), 6) + step) % pages,
        "at": np.repeat(np.arange(visitors), 6) * 2.0 + step,
    }
