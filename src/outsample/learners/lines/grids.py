"""Default penalties."""

import math


def ladder(first: float, last: float, per_decade: int) -> list[float]:
    """Round numbers at equal ratios, such as 1, 3, 10, 30, from about `first` to about `last`."""
    start, stop = (round(per_decade * math.log10(end)) for end in (first, last))
    direction = 1 if stop >= start else -1
    digits = 1 if per_decade <= 4 else 2
    rungs = range(start, stop + direction, direction)
    return [float(f"{10 ** (rung / per_decade):.{digits}g}") for rung in rungs]
