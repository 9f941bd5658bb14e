"""Grids of penalties, and rough prices of the two ways to fit them."""

import math
from dataclasses import replace

from outsample.learners.base import Cost, Shape
from outsample.learners.settings import Path, Setting
from outsample.views.row_products import span_pays

TEXT_WIDTH = 50_000
WIDEST_BOUNDED = 500  # bounded slopes take the whole Hessian, unless most are zero


def ladder(first: float, last: float, per_decade: int) -> list[float]:
    """Round numbers at equal ratios, such as 1, 3, 10, 30, from about `first` to about `last`."""
    start, stop = (round(per_decade * math.log10(end)) for end in (first, last))
    direction = 1 if stop >= start else -1
    digits = 1 if per_decade <= 4 else 2
    rungs = range(start, stop + direction, direction)
    return [float(f"{10 ** (rung / per_decade):.{digits}g}") for rung in rungs]


def alphas_of(path: Path, unit: float) -> list[float]:
    """Each setting's alpha: so many of the training rows' `unit`, or else as it was given."""
    pairs = zip(path.values("alpha"), path.values("relative_alpha"), strict=True)
    return [alpha if relative is None else relative * unit for alpha, relative in pairs]


def with_one_alpha(setting: Setting) -> Setting:
    """An alpha that was asked for takes the place of the relative ones."""
    if "alpha" not in setting:
        return setting
    return {name: value for name, value in setting.items() if name != "relative_alpha"}


def too_wide_to_bound(setting: Setting, shape: Shape) -> str | None:
    """Why a fit with no penalty on absolute values cannot keep to the columns' directions."""
    wide = setting["select"] or (TEXT_WIDTH if shape.sparse else shape.width)
    if shape.monotone and wide > WIDEST_BOUNDED:
        return f"it keeps to --increasing or --decreasing only with up to {WIDEST_BOUNDED} terms"
    return None


def decomposing(shape: Shape, settings: int) -> Cost:
    """Of the principal axes, and of predicting from them."""
    cells, order = shape.rows * shape.width, min(shape.rows, shape.width)
    scores = settings * shape.outputs
    seconds = 5e-4 + cells * (1e-8 + 3e-11 * (order + scores)) + 2e-10 * order**3
    return Cost(seconds + 2e-9 * shape.rows * scores, _megabytes(shape, cells, scores))


def iterating(shape: Shape, settings: int, steps: float) -> Cost:
    """Of so many steps for each setting."""
    cells, nonzeros = shape.rows * shape.width, shape.rows * shape.nonzeros * shape.sparse
    step = 6e-5 + 1e-9 * cells * (0.6 + 0.15 * shape.outputs) + 1.5e-8 * shape.rows * shape.outputs
    step += nonzeros * (1e-9 + 2e-9 * shape.outputs)
    megabytes = _megabytes(shape, cells + 2 * nonzeros, (settings + 16) * shape.outputs)
    return Cost(1e-8 * cells + 2e-8 * nonzeros + settings * steps * step, megabytes)


def in_span(shape: Shape) -> Shape | None:
    """The square, dense problem that stands in for a sparse one, if it is the cheaper."""
    if shape.sparse and span_pays(shape.rows, shape.rows * shape.nonzeros, shape.outputs):
        return replace(shape, width=shape.rows, sparse=False)
    return None


def _megabytes(shape: Shape, cells: int, scores: int) -> float:
    return 8e-6 * (3 * cells + scores * (shape.rows / 4 + shape.width + TEXT_WIDTH * shape.sparse))
