"""Searching conditions. Running totals over the bins give any condition's sums by a subtraction.

`cells` is rows × columns of bins, numbered on from one column to the next. A row meets a condition
if its cell in that `column` is from `start` up to `stop`, or is not and it is `negated`.
"""

import math

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step

ROUNDING = 1e-7  # gains that are this near, as a share, are tied


@lean
@kernel
def running_totals(cells: Array, values: Array, totals: Array) -> None:
    """Add each row's `values` to `totals[b]` once for each of its cells that is below b."""
    for row in range(len(cells)):
        for column in range(cells.shape[1]):
            after = cells[row, column] + 1
            for channel in range(values.shape[1]):
                totals[after, channel] += values[row, channel]
    for after in range(1, len(totals)):
        for channel in range(values.shape[1]):
            totals[after, channel] += totals[after - 1, channel]


@lean
@kernel
def grow_rule(
    cells: Array,
    column: Array,
    start: Array,
    stop: Array,
    negated: Array,
    gains: Array,
    rows: Array,
    totals: Array,
    chosen: Array,
) -> int:
    """Fill `chosen` with conditions by FOIL's information gain, and say how many there are.

    Of these `rows`, which are overwritten, the rule should cover those with positive `gains`.
    """
    count = len(rows)
    for length in range(len(chosen)):
        wanted, unwanted = _weigh(cells, gains, rows, count, totals)
        before = wanted / (wanted + unwanted)
        best, most = -1, ROUNDING * wanted
        for index in range(len(column)):
            right = totals[stop[index], 0] - totals[start[index], 0]
            wrong = totals[stop[index], 1] - totals[start[index], 1]
            if negated[index]:
                right, wrong = wanted - right, unwanted - wrong
            # As log(x) < x - 1, most conditions need no logarithm.
            if right > ROUNDING * wanted and right * (right / (right + wrong) / before - 1) > most:
                gain = right * math.log(right / (right + wrong) / before)
                if gain > most:
                    best, most = index, gain * (1 + ROUNDING)
        if best < 0:
            return length
        chosen[length], kept = best, 0
        for at in range(count):
            rows[kept] = row = rows[at]
            kept += (start[best] <= cells[row, column[best]] < stop[best]) != negated[best]
        count = kept
    return len(chosen)


@lean
@step
def _weigh(
    cells: Array, gains: Array, rows: Array, count: int, totals: Array
) -> tuple[float, float]:
    """Running totals of the first rows' positive and negative gains, and the whole of each."""
    for after in range(len(totals)):
        totals[after, 0] = totals[after, 1] = 0.0
    wanted = unwanted = 0.0
    for at in range(count):
        row = rows[at]
        side, size = int(gains[row] < 0), abs(gains[row])
        wanted += size * (1 - side)
        unwanted += size * side
        for column in range(cells.shape[1]):
            totals[cells[row, column] + 1, side] += size
    for after in range(1, len(totals)):
        totals[after, 0] += totals[after - 1, 0]
        totals[after, 1] += totals[after - 1, 1]
    return wanted, unwanted
