"""Grids of penalties."""

import math

from outsample.learners.settings import Path, Setting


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
