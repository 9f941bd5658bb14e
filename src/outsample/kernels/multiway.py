"""C4.5's loops: choosing a test by gain ratio, and sending fractions of rows down a tree.

A tree lists its nodes depth first, as rows of `COLUMN`, `CUT`, `BRANCHES` and `SIZE`. A test on a
number has two branches, and `CUT` is the last bin of the first. A test on a category has a `CUT`
of 0 and a branch for each bin. A leaf has no branches. `SIZE` counts a node and all below it.
"""

import math
from typing import Any

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step

COLUMN, CUT, BRANCHES, SIZE = range(4)
GAIN, RATIO, BELOW, ABOVE = range(4)
SLACK = 1e-6
SMALLEST_FRACTION = 1e-3  # of a row; dropping less keeps tables with many gaps from exploding


@lean
@kernel
def rate_tests(
    bins: Array, order: Array, labels: Array, weights: Array, counts: Array, multiway: Array,
    least: float, tally: Array, rated: Array,
) -> None:  # fmt: skip
    """Rate each column's best test at a node: gain, gain ratio, and the bins around a number's cut.

    `order` sorts each column's rows by bin, then by class. A test that is not allowed has no gain
    (NaN). Entropies change only where a run of one class in one bin ends, which spares most logs.
    """
    total = 0.0
    for count in counts:
        total += count
    right = tally[0]
    for column in range(len(bins)):
        rows, found = order[column], bins[column]
        for label in range(len(counts)):
            right[label] = counts[label]
        start, known = 0, total
        while start < len(rows) and found[rows[start]] == 0:
            right[labels[rows[start]]] -= weights[rows[start]]
            known, start = known - weights[rows[start]], start + 1
        before = _x_log(known)
        for count in right:
            before -= _x_log(count)
        if multiway[column]:
            after, sizes = _by_level(found, rows[start:], labels, weights, least)
        else:
            fewest = max(least, min(0.1 * known / len(counts), 25.0))
            after, sizes = _by_threshold(
                found, rows[start:], labels, weights, fewest, known, tally, rated[:, column]
            )
        usable = multiway[column] or before - after > SLACK * total
        rated[GAIN, column] = (before - after) / total if usable else math.nan
        rated[RATIO, column] = (before - after) / (_x_log(total) - sizes - _x_log(total - known))


@step
def _by_level(
    found: Array, rows: Array, labels: Array, weights: Array, least: float
) -> tuple[float, float]:
    """The bits left after a branch for each bin, and the branches' sum of size × log size."""
    run = size = terms = sizes = 0.0
    large = 0
    for position in range(len(rows)):
        row, following = rows[position], rows[min(position + 1, len(rows) - 1)]
        run, size = run + weights[row], size + weights[row]
        bin_ends = row == following or found[row] != found[following]
        if bin_ends or labels[row] != labels[following]:
            terms, run = terms + _x_log(run), 0.0
        if bin_ends:
            large += size >= least - SLACK
            sizes, size = sizes + _x_log(size), 0.0
    return sizes - terms if large >= 2 else math.nan, sizes


@step
def _by_threshold(
    found: Array, rows: Array, labels: Array, weights: Array, least: float, known: float,
    tally: Array, rated: Array,
) -> tuple[float, float]:  # fmt: skip
    """As `_by_level`, for the best cut. `tally[0]` comes with the weight of each class."""
    right, left, term = tally[0], tally[1], tally[2]
    run = moved = terms = sizes = 0.0
    for label in range(len(right)):
        left[label], term[label] = 0.0, _x_log(right[label])
        terms += term[label]
    best, allowed = math.inf, 0
    for position in range(len(rows) - 1):
        row, following = rows[position], rows[position + 1]
        label, run = labels[row], run + weights[row]
        if found[row] == found[following] and label == labels[following]:
            continue
        left[label] += run
        right[label] -= run
        moved, run = moved + run, 0.0
        changed = _x_log(left[label]) + _x_log(right[label])
        terms, term[label] = terms + changed - term[label], changed
        if found[row] != found[following] and least - SLACK <= moved <= known - least + SLACK:
            allowed += 1
            sides = _x_log(moved) + _x_log(known - moved)
            if sides - terms < best - SLACK * known:
                best, sizes = sides - terms, sides
                rated[BELOW], rated[ABOVE] = found[row], found[following]
    return best + math.log2(max(allowed, 1)), sizes  # naming one cut among so many costs bits


@step
def _x_log(weight: float) -> float:
    return weight * math.log2(weight) if weight > SLACK else 0.0


@lean
@kernel
def pass_down(
    table: Any, tree: Array, size: int, rows: Array, weights: Array, counts: Array, places: Array
) -> bool:
    """Send the first `size` rows down a tree, and add up each node's classes in `counts`.

    A row whose value is missing goes down every branch, in the shares of the rows that have one.
    A node's rows are laid after its parent's in `rows` and `weights`: `places` notes their start
    and end, and the node that waits below it on the stack. Returns False if there is no room.
    """
    top = 0
    places[0, 0], places[0, 1], places[0, 2] = 0, size, -1
    while top >= 0:
        node, start, end, top = top, places[top, 0], places[top, 1], places[top, 2]
        for at in range(start, end):
            counts[node, int(table.target[rows[at]])] += weights[at]
        bins, cut, free, child = table.bins[tree[node, COLUMN]], tree[node, CUT], end, node + 1
        for branch in range(1, tree[node, BRANCHES] + 1):
            if free + end - start + 1 > len(rows):
                return False
            low = branch if cut == 0 else 1 if branch == 1 else cut + 1
            high = branch if cut == 0 else cut if branch == 1 else 0xFFFF
            known = taken = 0.0
            for at in range(start, end):
                known += weights[at] * (bins[rows[at]] > 0)
                taken += weights[at] * ((low <= bins[rows[at]]) & (bins[rows[at]] <= high))
            share = taken / known if known else 1 / tree[node, BRANCHES]
            places[child, 0], places[child, 2] = free, top
            for at in range(start, end):
                row, weight, found = rows[at], weights[at], bins[rows[at]]
                kept = (low <= found) & (found <= high)
                if found == 0:
                    weight *= share
                    kept = weight > SMALLEST_FRACTION * table.weights[row]
                rows[free], weights[free] = row, weight
                free += kept
            places[child, 1], top, child = free, child, child + tree[child, SIZE]
    return True


@lean
@kernel
def expected_errors(tree: Array, counts: Array, confidence: float, z: float) -> float:
    """The upper confidence limits of the leaves' errors, summed. `z` is the normal quantile."""
    errors = 0.0
    for node in range(len(tree)):
        total = most = 0.0
        for count in counts[node]:
            total, most = total + count, max(most, count)
        if tree[node, BRANCHES] or total < SLACK:
            continue
        wrong = total - most
        counted = max(wrong, 1.0)
        limit = max(total, counted)
        if counted + 0.5 < total:  # Wilson's limit, with a continuity correction
            edge = counted + 0.5
            spread = z * math.sqrt(edge * (1 - edge / total) + z * z / 4)
            limit = (edge + z * z / 2 + spread) / (1 + z * z / total)
        if wrong < 1:  # between the exact limit for no error, and that for one
            limit = wrong * limit + (1 - wrong) * total * (1 - confidence ** (1 / total))
        errors += limit
    return errors


@lean
@kernel
def add_shares(
    tree: Array, thresholds: Array, counts: Array, totals: Array, matrix: Array, waiting: Array,
    fractions: Array, scores: Array,
) -> None:  # fmt: skip
    """Add to `scores` the class shares of the leaves that each row, or fractions of it, reach.

    A branch that no training row took answers with its parent's shares.
    """
    for row in range(len(matrix)):
        waiting[0], fractions[0], count = 0, 1.0, 1
        while count:
            count -= 1
            node = waiting[count]
            fraction, value = fractions[count], matrix[row, tree[node, COLUMN]]
            chosen = 1.0 * (value > thresholds[node]) if tree[node, CUT] else value
            child, passed = node + 1, False
            for branch in range(tree[node, BRANCHES]):
                if totals[child] > 0 and (value != value or branch == chosen):
                    share = totals[child] / totals[node] if value != value else 1.0
                    waiting[count], fractions[count] = child, fraction * share
                    count, passed = count + 1, True
                child += tree[child, SIZE]
            if not passed:
                for label in range(scores.shape[1]):
                    scores[row, label] += fraction * counts[node, label] / totals[node]
