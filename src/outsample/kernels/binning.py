"""Sorted columns to bins."""

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean


@lean
@kernel
def fill_bins(
    values: Array, order: Array, bins: Array, sizes: Array, low: Array, high: Array
) -> None:
    """Give each distinct value a bin or, where `low` has too few, fill the bins evenly.

    Every array has a row for each column of the table. Missing values stay in bin 0.
    """
    most = low.shape[1] - 1
    for column in range(len(values)):
        present = distinct = 0
        previous = np.nan
        for row in order[column]:
            value = values[column, row]
            present += value == value
            distinct += (value == value) & (value != previous)
            previous = value
        current = held = 0
        for position in range(present):
            row = order[column, position]
            value = values[column, row]
            if position == 0 or value != previous:
                free = most - current
                if position == 0 or distinct <= free or held * free >= present - position:
                    current, held = current + 1, 0
                    low[column, current] = value
                distinct -= 1
            bins[column, row] = current
            high[column, current] = previous = value
            held += 1
        sizes[column] = current + 1
