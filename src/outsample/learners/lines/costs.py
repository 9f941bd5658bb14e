"""Rough prices of the two ways to fit a linear model."""

from outsample.learners.base import Cost, Shape

TEXT_CELLS = 700  # the dense columns that a row of text costs as much as
TEXT_WIDTH = 50_000


def decomposing(shape: Shape, settings: int) -> Cost:
    """Of the principal axes, and of predicting from them."""
    cells, order = shape.rows * shape.width, min(shape.rows, shape.width)
    scores = settings * shape.outputs
    seconds = 5e-4 + cells * (1e-8 + 3e-11 * (order + scores)) + 2e-10 * order**3
    return Cost(seconds + 2e-9 * shape.rows * scores, _megabytes(shape, cells, scores))


def iterating(shape: Shape, settings: int, steps: float) -> Cost:
    """Of so many steps for each setting."""
    cells = shape.rows * (shape.width + TEXT_CELLS * shape.sparse)
    step = 6e-5 + 1e-9 * cells * (0.6 + 0.15 * shape.outputs) + 1.5e-8 * shape.rows * shape.outputs
    megabytes = _megabytes(shape, cells, (settings + 16) * shape.outputs)
    return Cost(1e-8 * cells + settings * steps * step, megabytes)


def _megabytes(shape: Shape, cells: int, scores: int) -> float:
    return 8e-6 * (3 * cells + scores * (shape.rows / 4 + shape.width + TEXT_WIDTH * shape.sparse))
