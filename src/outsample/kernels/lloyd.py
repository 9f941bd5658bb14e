"""Lloyd's iterations for k-means."""

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, step
from outsample.kernels.lean import lean

MOST_STEPS = 300


@lean
@kernel
def lloyd(columns: Array, centres: Array, labels: Array, work: Array, totals: Array) -> None:
    """Move `centres` until at most one row in 5,000 changes its cluster.

    `columns` is the points transposed, so that every long loop runs along rows and vectorises.
    `labels` starts at -1 and `totals`, clusters × (columns + 1), at 0. `work` is 3 × rows, and its
    first row ends as each point's squared distance from its centre.
    """
    settled = False
    for _ in range(MOST_STEPS):
        _find_nearest(columns, centres, work)
        moved = _move_rows(columns, labels, work, totals)
        if settled or moved == 0:
            return
        settled = moved <= len(labels) // 5000
        _move_centres(columns, centres, work, totals)


@lean
@step
def _find_nearest(columns: Array, centres: Array, work: Array) -> None:
    least, nearest, length = work[0], work[1], work[2]
    for row in range(len(least)):
        least[row], length[row] = 1e308, 0.0
    for cluster in range(len(centres)):
        for column in range(len(columns)):
            values, middle = columns[column], centres[cluster, column]
            for row in range(len(values)):
                length[row] += (values[row] - middle) * (values[row] - middle)
        for row in range(len(least)):
            new, old, owner = length[row], least[row], nearest[row]
            nearest[row] = float(cluster) if new < old else owner
            least[row] = new if new < old else old
            length[row] = 0.0


@lean
@step
def _move_rows(columns: Array, labels: Array, work: Array, totals: Array) -> int:
    """Only the rows that change their cluster touch the totals."""
    width, moved = len(columns), 0
    for row in range(len(labels)):
        old, new = labels[row], int(work[1, row])
        if new != old:
            moved += 1
            labels[row] = new
            for column in range(width + 1):
                value = columns[column, row] if column < width else 1.0
                totals[new, column] += value
                if old >= 0:
                    totals[old, column] -= value
    return moved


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
