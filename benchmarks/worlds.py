"""Made-up sources of rows, from which any number more can be drawn to find a model's true score."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

FRESH_ROWS = 10_000


@dataclass(frozen=True)
class World:
    """`draw(random, rows, later)` gives X and y; `later` rows are those a model will meet."""

    rows: int
    draw: Callable
    roles: dict = field(default_factory=dict)

    def table(self, random):
        return self.draw(random, self.rows, False)

    def fresh(self, random):
        return self.draw(random, FRESH_ROWS, True)


def flips(random, log_odds):
    return (random.random(len(log_odds)) < expit(log_odds)).astype(int)


def linear(columns, slopes, offset=0.0):
    def draw(random, rows, later):
        X = random.standard_normal((rows, columns))
        return X, flips(random, X[:, : len(slopes)] @ np.array(slopes) + offset)

    return draw


def non_linear(random, rows, later):
    X = random.standard_normal((rows, 5))
    return X, flips(random, 2.5 * X[:, 0] * X[:, 1] + X[:, 2] ** 2 - 1)


def four_classes(random, rows, later):
    y = random.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    return random.standard_normal((rows, 8)) + 1.5 * np.eye(4, 8)[y], y


def subjects(random, rows, later):
    """25 rows of each subject, alike in their features and in a risk that no feature shows."""
    subject = np.arange(rows) // (1 if later else 25)
    traits = random.standard_normal((subject[-1] + 1, 7))[subject]
    X = 0.9 * traits[:, :6] + 0.45 * random.standard_normal((rows, 6))
    return X, flips(random, 1.2 * X[:, 0] - 0.8 * X[:, 1] + 1.5 * traits[:, 6])


def drifting(random, rows, later):
    """The boundary turns by 45 degrees over the table, and goes on turning for a sixth as long."""
    time = 1 + random.random(rows) / 6 if later else np.linspace(0, 1, rows)
    X, angle = random.standard_normal((rows, 6)), time * np.pi / 4
    return X, flips(random, 2 * (np.cos(angle) * X[:, 0] + np.sin(angle) * X[:, 1]))


def heavy_tailed(random, rows, later):
    X = random.standard_normal((rows, 8))
    return X, X[:, 0] + 0.7 * X[:, 1] + np.sin(2 * X[:, 2]) + random.standard_t(4, rows)


WORLDS = {
    "noise": World(250, linear(20, [0.0])),
    "weak": World(300, linear(20, [0.3] * 4)),
    "non-linear": World(500, non_linear),
    "rare": World(800, linear(8, [1.0, 0.7, 0.5], offset=-3.7)),
    "separable": World(100, linear(4, [12.0, 8.0])),
    "groups": World(2000, subjects, {"group": np.arange(2000) // 25}),
    "drift": World(600, drifting, {"time": np.arange(600)}),
    "heavy-tailed": World(300, heavy_tailed),
    "four-classes": World(400, four_classes),
}
WIDE_NOISE = World(120, linear(50, [0.0]))
