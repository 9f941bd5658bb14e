"""Sequential minimal optimisation, for classes and for regression alike.

It minimises ½ cᵀKc - target·c + epsilon |c|₁ over coefficients c that sum to 0 and keep within
their bounds. Each step moves an amount from one coefficient to another.
"""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import inlined, kernel, step

MOST_ROWS = 2**13  # a row's number must fit in the low bits of a key
TOLERANCE = 1e-3  # on the largest gain from a move, as in libsvm
ROW_BITS = np.int32(MOST_ROWS - 1)
LOWEST = np.int32(-(2**31))


@kernel
def optimise(
    gram: Array,
    target: Array,
    lower: Array,
    upper: Array,
    epsilon: float,
    coefficients: Array,
    room: Array,
    exact: Array,
    steps: int,
) -> tuple[float, bool]:
    """Improve feasible coefficients in place. Returns the bias, and whether they are optimal.

    `gram` is float32, `room` is 4 × rows of float32, and `exact` is a row of float64. Raising a
    coefficient gains its residual plus its `rise`; lowering one loses its residual plus its `fall`.
    """
    residual, rise, fall, diagonal = room[0], room[1], room[2], room[3]
    for row in range(len(target)):
        exact[row], diagonal[row] = target[row], gram[row, row]
        _mark(row, coefficients[row], lower[row], upper[row], epsilon, rise, fall)
    # One class's terms cancel the other's, which in float32 would leave errors above the tolerance.
    for row in range(len(target)):
        if coefficients[row] != 0:
            _subtract(exact, gram[row], coefficients[row])
    for row in range(len(target)):
        residual[row] = exact[row]
    bias = 0.0
    raised = lowered = 0
    amount = middle = 0.0
    for _ in range(steps):
        # Keys compare only 10 bits of a value, so the residuals are kept centred on the bias.
        bias += middle
        raised = _move(
            residual, rise, gram[raised], gram[lowered], np.float32(amount), np.float32(middle)
        )
        top = residual[raised] + rise[raised]
        lowered, gap = _partner(residual, fall, diagonal, gram[raised], top, diagonal[raised])
        middle = np.float64(np.float32(top - gap / 2))
        if gap < TOLERANCE and abs(middle) < 0.01:
            return bias + middle, True
        curvature = np.float64(diagonal[raised]) + diagonal[lowered] - 2.0 * gram[raised, lowered]
        amount = (top - (residual[lowered] + fall[lowered])) / max(curvature, 1e-12)
        ceiling = 0.0 if coefficients[raised] < 0 else upper[raised]
        floor = 0.0 if coefficients[lowered] > 0 else lower[lowered]
        above, below = ceiling - coefficients[raised], coefficients[lowered] - floor
        amount = max(min(amount, min(above, below)), 0.0)
        coefficients[raised] = _snapped(coefficients[raised] + amount, ceiling, amount)
        coefficients[lowered] = _snapped(coefficients[lowered] - amount, floor, amount)
        for row in (raised, lowered):
            _mark(row, coefficients[row], lower[row], upper[row], epsilon, rise, fall)
    return bias + middle, False


@inlined
@step
def _mark(
    row: int, value: float, lower: float, upper: float, epsilon: float, rise: Array, fall: Array
) -> None:
    rise[row] = -np.inf if value >= upper else (epsilon if value < 0 else -epsilon)
    fall[row] = np.inf if value <= lower else (-epsilon if value > 0 else epsilon)


@inlined
@step
def _snapped(value: float, bound: float, amount: float) -> float:
    """A value that only rounding keeps off its bound would pass for free, and fix the bias."""
    return bound if abs(value - bound) <= 1e-9 * amount else value


@inlined
@step
def _subtract(residual: Array, similarities: Array, amount: float) -> None:
    for row in range(len(residual)):
        residual[row] -= amount * similarities[row]


@inlined
@step
def _move(
    residual: Array, rise: Array, to: Array, away: Array, amount: np.float32, shift: np.float32
) -> int:
    """Apply a step to the residuals, and find the row that gains most from being raised."""
    best = LOWEST
    for row in range(len(residual)):
        residual[row] -= amount * (to[row] - away[row]) + shift
        best = max(best, _key(residual[row] + rise[row], row))
    return int(best & ROW_BITS)


@inlined
@step
def _partner(
    residual: Array, fall: Array, diagonal: Array, similar: Array, top: np.float32, own: np.float32
) -> tuple[int, float]:
    """The row whose lowering pays most, by a second-order estimate, and the widest gap."""
    best = widest = LOWEST
    for row in range(len(residual)):
        gap = top - (residual[row] + fall[row])
        curvature = own + diagonal[row] - similar[row] - similar[row]
        curvature = curvature if curvature > np.float32(1e-12) else np.float32(1e-12)
        best = max(best, _key(gap * abs(gap) / curvature, row))
        widest = max(widest, _ordered(np.float32(gap).view(np.int32)))
    return int(best & ROW_BITS), np.float64(np.int32(_ordered(widest)).view(np.float32))


@inlined
@step
def _key(value: np.float32, row: int) -> np.int32:
    """A value's high bits over its row's number. Unlike an argmax, their maximum vectorises."""
    return np.int32((_ordered(np.float32(value).view(np.int32)) & ~ROW_BITS) | np.int32(row))


@inlined
@step
def _ordered(bits: np.int32) -> np.int32:
    """The bits of a float as an integer that sorts like it, or back again."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
