"""Every setting of one machine, exactly or by an approximation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from outsample.arrays import Array, slices
from outsample.errors import CannotFitError
from outsample.kernels.smo import optimise
from outsample.learners.margins.similarity import BLOCK, Kernel
from outsample.sampling.folds import sample

MOST_STEPS = 10**7  # libsvm's limit
CELLS_A_CALL = 3 * 10**8  # steps × rows between two looks at the clock
SMOOTHING = 0.3  # the width over which the approximation rounds off the hinge

# For each kernel and epsilon: each C, rising, with its setting's position in the path.
Walks: TypeAlias = Mapping[Kernel, Mapping[float, list[tuple[float, int]]]]


@dataclass(frozen=True)
class Problem:
    """Two classes, with targets of ±1, or a standardised regression.

    `lower` and `upper` bound each row's coefficient when C is 1.
    """

    points: Array
    target: Array
    lower: Array
    upper: Array
    checkpoint: Callable[[], None]


class Solution(NamedTuple):
    coefficients: Array  # settings × rows
    biases: Array


def solve_exactly(problem: Problem, walks: Walks, settings: int) -> Solution:
    """One matrix of distances serves every kernel, and each C starts from the one before."""
    size = len(problem.points)
    solution = Solution(np.zeros((settings, size)), np.zeros(settings))
    products = _products(next(iter(walks)), problem.points)
    gram = np.empty_like(products) if len(walks) > 1 else products
    for kernel, by_epsilon in walks.items():
        with np.errstate(over="ignore"):
            kernel.finish(products, gram)
        _refuse_overflow(gram)
        for epsilon, walk in by_epsilon.items():
            coefficients = np.zeros(size)
            for strength, position in walk:
                solution.biases[position] = _converge(
                    problem, gram, strength, epsilon, coefficients
                )
                solution.coefficients[position] = coefficients
    return solution


def landmark_count(rows: int) -> int:
    """How many rows the approximation is built on, within about 400 MB."""
    return min(max(25_000_000 // rows, 50), 500, rows)


def solve_approximately(problem: Problem, walks: Walks, settings: int, seed: int) -> Solution:
    """Nyström's method: a linear machine in the space that some landmark rows span."""
    from outsample.learners.lines.newton import walk as newton
    from outsample.learners.lines.objective import PenalisedLoss, Penalty

    size = len(problem.points)
    solution = Solution(np.zeros((settings, size)), np.zeros(settings))
    sides = (problem.lower < 0).astype(np.int64)
    landmarks = sample(np.arange(size), sides, landmark_count(size), seed)
    for kernel, by_epsilon in walks.items():
        similarities = kernel.between(problem.points[landmarks], problem.points)
        _refuse_overflow(similarities[:, landmarks])
        values, vectors = np.linalg.eigh(similarities[:, landmarks])
        kept = values > 1e-9 * values[-1]
        whiten = (vectors[:, kept] / np.sqrt(values[kept])).T
        columns = whiten @ similarities
        del similarities
        centre = columns.mean(axis=1)
        columns -= centre[:, None]
        squares = np.einsum("ij,ij->i", columns, columns)
        for epsilon, walk in by_epsilon.items():
            objective = PenalisedLoss(columns, squares, SmoothHinge(problem, epsilon))
            penalties = [Penalty(0.0, 1 / strength) for strength, _ in walk]
            solved = newton(objective, penalties, problem.checkpoint)[:, 0]
            positions = np.array([position for _, position in walk])
            solution.coefficients[np.ix_(positions, landmarks)] = solved[:, :-1] @ whiten
            solution.biases[positions] = solved[:, -1] - solved[:, :-1] @ centre
    return solution


class SmoothHinge:
    """The machine's loss with its corners rounded, so that Newton's method applies."""

    def __init__(self, problem: Problem, epsilon: float) -> None:
        self.problem, self.epsilon = problem, epsilon
        self.weights = np.maximum(problem.upper, -problem.lower)
        # A class's target moves outwards, so that the rounding is centred on a margin of 1.
        self.target = problem.target + SMOOTHING / 2 * np.sign(problem.lower + problem.upper)
        self.start = np.array([np.average(problem.target, weights=self.weights)])

    def __call__(self, sums: Array) -> tuple[float, Array, Array]:
        errors = self.target - sums
        excess = errors - np.clip(errors, -self.epsilon, self.epsilon)
        unbounded = self.weights * excess / SMOOTHING
        pull = np.clip(unbounded, self.problem.lower, self.problem.upper)
        value = np.vdot(pull, excess - SMOOTHING / 2 * pull / self.weights)
        return float(value), -pull, (pull == unbounded) & (pull != 0)

    def curvature(self, state: Array) -> Array:
        # A little curvature in the straight parts keeps a step finite when no row is in a corner.
        return np.asarray(self.weights * np.maximum(state, 1e-3) / SMOOTHING)


def _products(kernel: Kernel, points: Array) -> Array:
    """Computed in float64, which near pairs need, and kept in float32."""
    left, right = kernel.sides(points)
    products = np.empty((len(points), len(points)), np.float32)
    for rows in slices(len(points), max(BLOCK // len(points), 256)):
        products[rows] = left[rows] @ right
    return products


def _refuse_overflow(gram: Array) -> None:
    if not np.abs(gram.diagonal()).max() < 1e30:
        raise CannotFitError("the kernel's values overflow: use a smaller gamma or degree")


def _converge(
    problem: Problem, gram: Array, strength: float, epsilon: float, coefficients: Array
) -> float:
    bounds = strength * problem.lower, strength * problem.upper
    room = np.empty((4, len(gram)), np.float32), np.empty(len(gram))
    steps = min(CELLS_A_CALL // len(gram), MOST_STEPS // 5)
    for _ in range(MOST_STEPS // steps):
        problem.checkpoint()
        bias, optimal = optimise(gram, problem.target, *bounds, epsilon, coefficients, *room, steps)
        if optimal:
            break
    return bias
