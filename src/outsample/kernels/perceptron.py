"""One pass of the averaged perceptron."""

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, reordering


@reordering
@kernel
def perceptron_pass(
    rows: Array,
    codes: Array,
    weights: Array,
    order: Array,
    visited: int,
    current: Array,
    lag: Array,
) -> None:
    """Update `current` (outputs × terms, the intercept last) on each mistake, in this order.

    `lag` sums each update times the number of rows visited before it. The average of `current`
    over all visits is then `current - lag / visits`, at no cost for a row that is right.
    With one output, the other class (code -1) always scores 0.
    """
    outputs, width = current.shape[0], rows.shape[1]
    for position in range(len(order)):
        row = order[position]
        truth, rival = codes[row], -1
        true_score = 0.0
        rival_score = 0.0 if outputs == 1 and truth == 0 else -1e300
        for output in range(outputs):
            score = current[output, width]
            for column in range(width):
                score += current[output, column] * rows[row, column]
            if output == truth:
                true_score = score
            elif score > rival_score:
                rival, rival_score = output, score
        if true_score > rival_score:
            continue
        for side in range(2):
            output = rival if side else truth
            if output < 0:
                continue
            change = -weights[row] if side else weights[row]
            late = change * (visited + position)
            for column in range(width):
                current[output, column] += change * rows[row, column]
                lag[output, column] += late * rows[row, column]
            current[output, width] += change
            lag[output, width] += late
