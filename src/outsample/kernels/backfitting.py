"""One sweep of backfitting, in which each term chooses its own smoothness by its evidence.

A term is a small table, and a row reads a weighted mean of a few of its cells. The table is
`basis @ coefficients`, and each group of coefficients has a normal prior of unknown variance.
"""

import math
from typing import NamedTuple

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, step

CLIPPED_PASSES = 60


class Terms(NamedTuple):
    """Arrays are padded to the largest term."""

    starts: Array  # of each term's part of `cells` and `shares`, and then the end
    cells: Array  # uint16, parts × rows
    shares: Array  # parts × rows; a term's sum to 1
    sizes: Array  # of each table
    widths: Array  # of each basis
    bases: Array  # terms × coefficients × cells
    groups: Array  # terms × coefficients
    signed: Array  # how many of a term's first coefficients may not be negative


class State(NamedTuple):
    """One output's fit of the terms."""

    coefficients: Array  # terms × coefficients
    variances: Array  # terms × groups
    evidence: Array  # each term's log Bayes factor against its absence
    squares: Array  # of the coefficients that it would have, added to: terms × groups
    freedom: Array  # their effective degrees of freedom, likewise
    means: Array  # of its basis over the weighted rows: terms × coefficients
    products: Array  # about those means: terms × coefficients × coefficients


@lean
@kernel
def sweep(
    terms: Terms,
    state: State,
    weights: Array,
    reweighted: bool,
    precision: float,
    least_evidence: float,
    residuals: Array,
    scores: Array,
    square: Array,
    lines: Array,
) -> float:
    """Refit each term in turn to the weighted `residuals`, which sum to 0 and go on doing so.

    It updates those and the `scores`, and gives what must be added to the model's constant.
    `square` and three `lines` are scratch, as long as any table or basis.
    """
    line, pull, solution, shift = lines[0], lines[1], lines[2], 0.0
    for term in range(len(terms.sizes)):
        size, width = terms.sizes[term], terms.widths[term]
        parts = slice(terms.starts[term], terms.starts[term + 1])
        cells, shares, basis = terms.cells[parts], terms.shares[parts], terms.bases[term]
        current, means, products = state.coefficients[term], state.means[term], state.products[term]
        variances, groups = state.variances[term], terms.groups[term]
        if reweighted:
            _cell_products(cells, shares, weights, size, square)
            _basis_products(square, basis, size, width, line, means, products)
        _cell_sums(cells, shares, residuals, size, line)
        for at in range(width):
            pull[at] = precision * (
                _dot(basis, at, line, size) + _dot(products, at, current, width)
            )
        evidence = _invert(products, precision, variances, groups, width, square)
        for at in range(width):
            solution[at] = _dot(square, at, pull, width)
        _clip(products, precision, variances, groups, width, terms.signed[term], pull, solution)
        for at in range(width):
            evidence += pull[at] * solution[at] / 2
            state.squares[term, groups[at]] += solution[at] * solution[at]
            state.freedom[term, groups[at]] += 1 - square[at, at] / variances[groups[at]]
        state.evidence[term], level, moved = evidence, 0.0, False
        for at in range(width):
            wanted = solution[at] if evidence > least_evidence else 0.0
            pull[at], current[at] = wanted - current[at], wanted
            level -= pull[at] * means[at]
            moved |= pull[at] != 0
        if moved:
            shift += level
            _move(cells, shares, basis, pull, level, size, width, line, weights, residuals, scores)
    return shift


@lean
@step
def _dot(matrix: Array, row: int, vector: Array, length: int) -> float:
    total = 0.0
    for at in range(length):
        total += matrix[row, at] * vector[at]
    return total


@lean
@step
def _cell_sums(cells: Array, shares: Array, residuals: Array, size: int, line: Array) -> None:
    for cell in range(size):
        line[cell] = 0.0
    for row in range(len(residuals)):
        for part in range(len(cells)):
            line[cells[part, row]] += shares[part, row] * residuals[row]


@lean
@step
def _cell_products(cells: Array, shares: Array, weights: Array, size: int, square: Array) -> None:
    for cell in range(size):
        for other in range(size):
            square[cell, other] = 0.0
    for one in range(len(cells)):
        for two in range(one + 1):
            times = 0.5 if one == two else 1.0
            for row in range(len(weights)):
                amount = times * weights[row] * shares[one, row] * shares[two, row]
                square[cells[one, row], cells[two, row]] += amount
    for cell in range(size):
        for other in range(cell + 1):
            square[cell, other] = square[other, cell] = square[cell, other] + square[other, cell]


@lean
@step
def _basis_products(
    square: Array, basis: Array, size: int, width: int, line: Array, means: Array, products: Array
) -> None:
    total = 1e-300
    for cell in range(size):
        for other in range(size):
            total += square[cell, other]
    for at in range(width):
        summed = 0.0
        for cell in range(size):
            line[cell] = _dot(square, cell, basis[at], size)
            summed += line[cell]
        means[at] = summed / total
        for other in range(at + 1):
            about_means = _dot(basis, other, line, size) - summed * means[other]
            products[at, other] = products[other, at] = about_means


@lean
@step
def _invert(
    products: Array, precision: float, variances: Array, groups: Array, width: int, square: Array
) -> float:
    """The posterior covariance by Gauss-Jordan elimination. It gives the log Occam factor."""
    occam = 0.0
    for at in range(width):
        for other in range(width):
            square[at, other] = precision * products[at, other]
        square[at, at] += 1 / variances[groups[at]]
    for at in range(width):
        pivot, square[at, at] = square[at, at], 1.0
        occam -= math.log(pivot * variances[groups[at]]) / 2
        for other in range(width):
            square[at, other] /= pivot
        for row in range(width):
            if row != at:
                factor, square[row, at] = square[row, at], 0.0
                for other in range(width):
                    square[row, other] -= factor * square[at, other]
    return occam


@lean
@step
def _clip(
    products: Array,
    precision: float,
    variances: Array,
    groups: Array,
    width: int,
    signed: int,
    pull: Array,
    solution: Array,
) -> None:
    """Coordinate descent to the best solution whose first `signed` are not negative."""
    for _ in range(CLIPPED_PASSES if signed else 0):
        for at in range(width):
            prior = 1 / variances[groups[at]]
            slope = (
                pull[at] - precision * _dot(products, at, solution, width) - prior * solution[at]
            )
            value = solution[at] + slope / (precision * products[at, at] + prior)
            solution[at] = 0.0 if value < 0 and at < signed else value


@lean
@step
def _move(
    cells: Array,
    shares: Array,
    basis: Array,
    change: Array,
    level: float,
    size: int,
    width: int,
    line: Array,
    weights: Array,
    residuals: Array,
    scores: Array,
) -> None:
    for cell in range(size):
        line[cell] = level
        for at in range(width):
            line[cell] += change[at] * basis[at, cell]
    for row in range(len(scores)):
        moved = 0.0
        for part in range(len(cells)):
            moved += shares[part, row] * line[cells[part, row]]
        scores[row] += moved
        residuals[row] -= weights[row] * moved
