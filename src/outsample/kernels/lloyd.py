"""The iterations of k-means.

`columns` is the points transposed, so that long loops run along rows and vectorise. `totals` is
clusters × (columns + 1): each cluster's sums, and then its count.
"""

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step

MOST_STEPS = 300
MOST_PASSES = 10
BLOCK = 256  # rows that stay in the fastest cache while they meet every centre


@lean
@kernel
def lloyd(
    columns: Array, centres: Array, labels: Array, work: Array, totals: Array, slack: int
) -> None:
    """Move `centres` until at most `slack` rows change their cluster.

    `labels` starts at -1 and `totals` at 0. `work` is 3 × rows, and its first row ends as each
    point's squared distance from its centre.
    """
    settled = False
    for _ in range(MOST_STEPS):
        for start in range(0, len(labels), BLOCK):
            _find_nearest(columns, centres, work, start, start + BLOCK)
        moved = _move_rows(columns, labels, work, totals)
        if settled or moved == 0:
            return
        settled = moved <= slack
        _move_centres(columns, centres, work, totals)


@lean
@kernel
def hartigan(columns: Array, centres: Array, labels: Array, totals: Array) -> None:
    """Move single rows while that lowers the inertia, which Lloyd's steps can fail to see.

    A row pulls its own centre towards it, so it looks nearer to that one than it is.
    """
    width = len(columns)
    for _ in range(MOST_PASSES):
        moved = 0
        for row in range(len(labels)):
            old, new, least, saved = labels[row], labels[row], 1e308, 0.0
            for cluster in range(len(centres)):
                count, square = totals[cluster, width], 0.0
                for column in range(width):
                    square += (columns[column, row] - centres[cluster, column]) ** 2
                if cluster == old:
                    saved = square * count / (count - 1) if count > 1 else 0.0
                elif square * count / (count + 1) < least:
                    new, least = cluster, square * count / (count + 1)
            if least < saved:
                moved += 1
                _move_row(columns, labels, totals, row, new)
                for column in range(width):
                    centres[old, column] = totals[old, column] / totals[old, width]
                    centres[new, column] = totals[new, column] / totals[new, width]
        if moved == 0:
            return


@lean
@step
def _find_nearest(columns: Array, centres: Array, work: Array, start: int, end: int) -> None:
    least, nearest, length = work[0, start:end], work[1, start:end], work[2, start:end]
    for row in range(len(least)):
        least[row], length[row] = 1e308, 0.0
    for cluster in range(len(centres)):
        for column in range(0, len(columns), 2):
            # Two columns at a time halve the stores. An odd last one is paired with nothing.
            other = min(column + 1, len(columns) - 1)
            xs, ys, used = columns[column, start:end], columns[other, start:end], other - column
            x, y = centres[cluster, column], centres[cluster, other]
            for row in range(len(least)):
                length[row] += (xs[row] - x) ** 2 + used * (ys[row] - y) ** 2
        for row in range(len(least)):
            new, old, owner = length[row], least[row], nearest[row]
            nearest[row] = float(cluster) if new < old else owner
            least[row] = new if new < old else old
            length[row] = 0.0


@lean
@step
def _move_rows(columns: Array, labels: Array, work: Array, totals: Array) -> int:
    """Only the rows that change their cluster touch the totals."""
    moved = 0
    for row in range(len(labels)):
        if labels[row] != int(work[1, row]):
            moved += 1
            _move_row(columns, labels, totals, row, int(work[1, row]))
    return moved


@lean
@step
def _move_row(columns: Array, labels: Array, totals: Array, row: int, new: int) -> None:
    old, labels[row] = labels[row], new
    for column in range(len(columns) + 1):
        value = columns[column, row] if column < len(columns) else 1.0
        totals[new, column] += value
        if old >= 0:
            totals[old, column] -= value


@lean
@step
def _move_centres(columns: Array, centres: Array, work: Array, totals: Array) -> None:
    """An empty cluster starts again from the row that is farthest from its centre."""
    width = len(columns)
    for cluster in range(len(centres)):
        count, far = totals[cluster, width], 0
        if count == 0:
            for row in range(work.shape[1]):
                if work[0, row] > work[0, far]:
                    far = row
            work[0, far] = 0.0
        for column in range(width):
            mean = totals[cluster, column] / count
            centres[cluster, column] = mean if count else columns[column, far]
