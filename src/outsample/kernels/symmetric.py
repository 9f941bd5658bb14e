"""Boosting symmetric trees, in which all the nodes of a level make the same split.

A tree's splits are fitted to the gradients by least squares, and its leaves are Newton steps. A
row's gradient and weight are rounded and packed into one integer, so a histogram takes one addition
for each row and column. Its sums are exact, so only the smaller side of a split is counted, and the
other side is what remains.

With many classes, a tree is searched along one direction among them. Its leaves then move them all.
"""

import math
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, reordering, step

LANES = 4  # columns that one pass over the rows serves
UNITS = 2.0**30  # what the sizes of the rounded gradients add up to, and the weights
TINY = 1e-30
POOLINGS = 4  # sweeps over the leaves of a tree that splits a monotone column
index = np.uint64  # numba checks a signed index for wrapping, which stops a loop from vectorising


class Problem(NamedTuple):
    """What is boosted. `fitted` starts wherever the caller likes, and follows the trees."""

    bins: Array  # columns × rows; bin 0 is missing
    sizes: Array  # bins in each column
    has_gaps: Array
    weights: Array  # they average 1
    target: Array  # outputs × rows
    fitted: Array  # the same: numbers, or probabilities
    classify: bool
    learning_rate: float
    penalty: float
    longest_step: float
    signs: Array  # for each column: 1 if the score may only rise with it, -1 if only fall, else 0


class Draws(NamedTuple):
    """All that is random, by tree."""

    columns: Array  # those that it may split
    directions: Array  # among the outputs
    strengths: Array  # of its noise
    starts: Array  # of its stretch of `noise`
    noise: Array  # standard normal


class Grown(NamedTuple):
    """Trees × levels. Going right at a level sets that bit of the leaf's number."""

    columns: Array
    cuts: Array  # the last bin that goes left
    gaps_right: Array
    values: Array  # trees × outputs × leaves


class Scratch(NamedTuple):
    """Scratch arrays."""

    gradient: Array  # by row
    total: Array  # of its odds
    packed: Array
    leaf: Array
    counted: Array  # the rows on the smaller side of the last split
    counts: Array  # lanes × (leaves × bins), for those rows
    sums: Array  # the tree's columns × leaves × bins, each bin with all those before it
    gains: Array  # by cut
    leaf_sums: Array  # leaves × (gradient, curvature)
    changes: Array  # by leaf


def scratch_for(problem: Problem, columns: int, depth: int) -> Scratch:
    """Room to grow trees of this depth on so many columns each."""
    rows, bins, parents = len(problem.weights), int(problem.sizes.max()), 2 ** (depth - 1)
    return Scratch(
        np.empty(rows), np.empty(rows), np.empty(rows, np.int64),
        np.empty(rows, np.uint16), np.empty(rows, np.uint32),
        np.zeros((LANES, parents * bins), np.int64), np.empty((columns, parents, bins), np.int64),
        np.empty(bins, np.float32), np.empty((2 * parents, 2)), np.empty(2 * parents),
    )  # fmt: skip


@lean
@kernel
def boost(problem: Problem, draws: Draws, grown: Grown, scratch: Scratch) -> None:
    """Fill `grown` with trees, each fitted to what those before it left."""
    rows = len(problem.weights)
    for tree in range(len(grown.columns)):
        _differentiate(problem, draws.directions[tree], scratch.gradient)
        penalty, by_chance = _pack(problem, scratch)
        jitter = draws.strengths[tree] * by_chance
        columns, noise = draws.columns[tree], draws.noise[draws.starts[tree] :]
        count, counted_right = rows, False
        for level in range(grown.columns.shape[1]):
            best, column, cut, gaps_right = -np.inf, columns[0], 0, False
            for place in range(len(columns)):
                tried = columns[place]
                if place % LANES == 0:
                    _count(problem.bins, columns[place:], count, scratch)
                sums, size = scratch.sums[place], problem.sizes[tried]
                _share_out(scratch.counts[place % LANES], sums, size, level, counted_right)
                for side in range(1 + problem.has_gaps[tried]):
                    sign = problem.signs[tried]
                    _gains(sums[: 1 << level], size, side, penalty, sign, scratch.gains)
                    score, at = _best_cut(scratch.gains[:size], noise, jitter)
                    if score > best:
                        best, column, cut, gaps_right = score, tried, at, side == 1
                noise = noise[size:]
            count, counted_right = _split(problem.bins[column], cut, gaps_right, level, scratch)
            grown.columns[tree, level], grown.cuts[tree, level] = column, cut
            # A gap that is first met when predicting goes with most of the rows.
            with_most = not counted_right
            grown.gaps_right[tree, level] = gaps_right if problem.has_gaps[column] else with_most
        _fit_leaves(problem, grown.values[tree], scratch)
        values = grown.values[tree, 0]  # with directions, there is one output
        if _make_monotone(problem.signs, grown.columns[tree], values, scratch.leaf_sums):
            _shorten(values, scratch.leaf_sums, problem.learning_rate)
        _advance(problem, grown.values[tree], scratch)


@step
def _differentiate(problem: Problem, direction: Array, gradient: Array) -> None:
    """Each row's negative gradient along the direction."""
    for row in range(len(gradient)):
        gradient[row] = 0.0
    for output in range(len(direction)):
        along, target, fitted = direction[output], problem.target[output], problem.fitted[output]
        for row in range(len(gradient)):
            gradient[row] += along * problem.weights[row] * (target[row] - fitted[row])


@reordering
@step
def _pack(problem: Problem, scratch: Scratch) -> tuple[float, float]:
    """Put every row at the root. Gives the penalty and a chance cut's score, in rounded units."""
    gradient, weights = scratch.gradient, problem.weights
    sizes, squares = TINY, 0.0
    for row in range(len(gradient)):
        sizes += abs(gradient[row])
        squares += gradient[row] * gradient[row]
    up, across = UNITS / sizes, UNITS / (len(weights) + problem.penalty)
    for row in range(len(gradient)):
        high, low = np.int32(up * gradient[row]), np.int32(across * weights[row])
        scratch.packed[row] = (np.int64(high) << 32) + low
    for row in range(len(gradient)):
        scratch.leaf[row], scratch.counted[row] = 0, row
    return max(across * problem.penalty, 1.0), up * math.sqrt(squares / UNITS)


@step
def _count(bins: Array, columns: Array, count: int, scratch: Scratch) -> None:
    """Histograms of the counted rows in the first four columns, or as many as there are."""
    last, width, counts = len(columns) - 1, index(len(scratch.gains)), scratch.counts
    first, second = bins[columns[0]], bins[columns[min(1, last)]]
    third, fourth = bins[columns[min(2, last)]], bins[columns[min(3, last)]]
    for position in range(count):
        row = scratch.counted[position]
        start, packed = scratch.leaf[row] * width, scratch.packed[row]
        counts[0, start + first[row]] += packed
        if last > 0:
            counts[1, start + second[row]] += packed
        if last > 1:
            counts[2, start + third[row]] += packed
        if last > 2:
            counts[3, start + fourth[row]] += packed


@step
def _share_out(counts: Array, sums: Array, size: int, level: int, counted_right: bool) -> None:
    """Divide each parent's sums between its children, and leave `counts` empty."""
    parents = (1 << level) >> 1
    for parent in range(max(parents, 1)):
        child = parent + parents * counted_right
        found, running = counts[child * sums.shape[1] :], 0
        left, right = sums[parent], sums[parent + parents]
        counted, rest = (right, left) if counted_right else (left, right)
        for cut in range(size):
            running += found[cut]
            found[cut] = 0
            rest[cut] = left[cut] - running
            counted[cut] = running


@step
def _gains(
    sums: Array, size: int, gaps_right: int, penalty: float, sign: int, gains: Array
) -> None:
    """For each cut, how much of the squared gradients a split of every leaf there explains.

    A leaf that would step against the column's `sign` gains nothing by its split.
    """
    ridge = np.float32(penalty)
    for cut in range(size):
        gains[cut] = 0
    for leaf in range(len(sums)):
        total, gaps = sums[leaf, size - 1], sums[leaf, 0] * gaps_right
        if total and sign:
            for cut in range(size):
                left = sums[leaf, cut] - gaps
                rise = _mean(total - left, ridge) - _mean(left, ridge)
                left *= rise * sign > 0
                gains[cut] += _gain(left, ridge) + _gain(total - left, ridge)
        elif total:
            for cut in range(size):
                left = sums[leaf, cut] - gaps
                gains[cut] += _gain(left, ridge) + _gain(total - left, ridge)


@step
def _gain(packed: int, penalty: np.float32) -> np.float32:
    gradient, weight = np.float32(np.int32(packed >> 32)), np.float32(np.int32(packed))
    return gradient * gradient / (weight + penalty)


@step
def _mean(packed: int, penalty: np.float32) -> np.float32:
    return np.float32(np.int32(packed >> 32)) / (np.float32(np.int32(packed)) + penalty)


@step
def _best_cut(gains: Array, noise: Array, jitter: float) -> tuple[float, int]:
    """The highest score and its cut. Noise spreads the trees over cuts that are about as good."""
    best, at = -np.inf, 0
    for cut in range(len(gains) - 1):
        score = np.sqrt(gains[cut]) + jitter * noise[cut]
        if score > best:
            best, at = score, cut
    return best, at


@step
def _split(
    bins: Array, cut: int, gaps_right: bool, level: int, scratch: Scratch
) -> tuple[int, bool]:
    """Move each row to its new leaf, and list the smaller side. Gives its size and which it is."""
    leaf, rights = scratch.leaf, 0
    for row in range(len(bins)):
        right = (bins[row] > cut) | ((bins[row] == 0) & gaps_right)
        leaf[row] |= right << level
        rights += right
    counted_right, count = 2 * rights < len(bins), index(0)
    for row in range(len(bins)):
        scratch.counted[count] = row
        count += index(leaf[row] >> level == counted_right)
    return int(np.int64(count)), counted_right


@step
def _fit_leaves(problem: Problem, values: Array, scratch: Scratch) -> None:
    """One shrunken Newton step for each output in each leaf."""
    sums, longest = scratch.leaf_sums, problem.longest_step
    for output in range(len(values)):
        target, fitted = problem.target[output], problem.fitted[output]
        for leaf in range(len(sums)):
            sums[leaf, 0], sums[leaf, 1] = 0.0, problem.penalty
        for row in range(len(target)):
            at, weight, mean = scratch.leaf[row], problem.weights[row], fitted[row]
            sums[at, 0] += weight * (target[row] - mean)
            sums[at, 1] += weight * (mean * (1 - mean) if problem.classify else 1.0)
        for leaf in range(len(sums)):
            newton = min(max(sums[leaf, 0] / sums[leaf, 1], -longest), longest)
            values[output, leaf] = problem.learning_rate * newton


@step
def _make_monotone(signs: Array, columns: Array, values: Array, leaf_sums: Array) -> bool:
    """Pool each pair of leaves that differ in one level and step against its column's sign.

    Pooling by curvature may undo the order of an earlier level. A plain average never does, so
    the last sweep takes that, and leaves every level in order. Gives whether any were pooled.
    """
    pooled = False
    for sweep in range(POOLINGS):
        for level in range(len(columns)):
            sign, bit = signs[columns[level]], 1 << level
            for low in range(len(values) if sign else 0):
                high = low | bit
                if sign * (values[high] - values[low]) < 0:
                    share = leaf_sums[high, 1] / (leaf_sums[low, 1] + leaf_sums[high, 1])
                    share = share if sweep < POOLINGS - 1 else 0.5
                    values[low] = values[high] = (1 - share) * values[low] + share * values[high]
                    pooled = True
    return pooled


@step
def _shorten(values: Array, leaf_sums: Array, learning_rate: float) -> None:
    """Keep only as much of a pooled tree as lowers the loss, by a Newton step along it.

    Pooling can leave steps that the rows do not ask for, and no later tree could take them back.
    """
    gradient, curvature, mean, pull, spread = 0.0, 0.0, 0.0, 0.0, TINY
    for leaf in range(len(values)):
        gradient += leaf_sums[leaf, 0]
        curvature += leaf_sums[leaf, 1]
        mean += leaf_sums[leaf, 1] * values[leaf]
    mean /= curvature
    for leaf in range(len(values)):
        offset = values[leaf] - mean
        pull += leaf_sums[leaf, 0] * offset
        spread += leaf_sums[leaf, 1] * offset * offset
    kept = min(max(learning_rate * pull / spread, 0.0), 1.0)
    for leaf in range(len(values)):
        values[leaf] = learning_rate * gradient / curvature + kept * (values[leaf] - mean)


@step
def _advance(problem: Problem, values: Array, scratch: Scratch) -> None:
    """Add the tree to `fitted`. Odds are multiplied, so that no row needs an exponential."""
    leaf, total, changes, fitted = scratch.leaf, scratch.total, scratch.changes, problem.fitted
    if not problem.classify:
        for row in range(len(leaf)):
            fitted[0, row] += values[0, leaf[row]]
        return
    for row in range(len(leaf)):
        total[row] = 1 - fitted[0, row] if len(values) == 1 else 0.0
    for output in range(len(values)):
        for each in range(len(changes)):
            changes[each] = math.exp(values[output, each])
        for row in range(len(leaf)):
            odds = fitted[output, row] * changes[leaf[row]] + TINY
            fitted[output, row] = odds
            total[row] += odds
    for output in range(len(values)):
        for row in range(len(leaf)):
            fitted[output, row] /= total[row]


@lean
@kernel
def add_trees(
    columns: Array, thresholds: Array, gaps_right: Array, values: Array, by_column: Array,
    leaf: Array, scores: Array,
) -> None:  # fmt: skip
    """Add each tree's leaves to `scores`, outputs × rows. No row ever takes a branch."""
    for tree in range(len(columns)):
        for row in range(len(leaf)):
            leaf[row] = 0
        for level in range(columns.shape[1]):
            cells, threshold = by_column[columns[tree, level]], thresholds[tree, level]
            gaps = gaps_right[tree, level]
            for row in range(len(leaf)):
                right = (cells[row] > threshold) | ((cells[row] != cells[row]) & gaps)
                leaf[row] |= right << level
        for output in range(len(scores)):
            for row in range(len(leaf)):
                scores[output, row] += values[tree, output, leaf[row]]
