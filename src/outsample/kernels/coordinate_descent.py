"""Coordinate descent for the elastic net."""

from outsample.arrays import Array
from outsample.kernels.compiling import kernel

MOST_SWEEPS = 20_000
MOST_WORK = 2_000_000_000  # about a second


@kernel
def descend(
    hessian: Array,
    gradient: Array,
    coefficients: Array,
    l1: Array,
    l2: Array,
    signs: Array,
    relative: float,
    absolute: float,
) -> bool:
    """Minimise a quadratic plus each coefficient's penalties, updating it and `gradient` in place.

    One with a sign of 1 stays at or above zero, and one with -1 at or below.
    A coefficient that stays at zero costs nothing, since the gradient is kept up to date. It has
    converged once a sweep gains at most `absolute`, or `relative` times what all the sweeps have.
    """
    order = len(coefficients)
    work, total = 0, 0.0
    for _ in range(MOST_SWEEPS):
        gain = 0.0
        for j in range(order):
            pull = hessian[j, j] * coefficients[j] - gradient[j]
            curvature = hessian[j, j] + l2[j]
            best = 0.0
            if curvature > 0 and abs(pull) > l1[j] and pull * signs[j] >= 0:
                best = (pull - l1[j] if pull > 0 else pull + l1[j]) / curvature
            move = best - coefficients[j]
            if move != 0:
                coefficients[j] = best
                gain += curvature * move * move
                work += order
                for k in range(order):
                    gradient[k] += move * hessian[j, k]
        total += gain
        if gain <= absolute or gain <= relative * total:
            return True
        if work > MOST_WORK:
            break
    return False
