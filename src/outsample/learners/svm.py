"""Support vector machines. Distances are shared between kernels, and solutions along C."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.margins.model import Machines
from outsample.learners.margins.similarity import Kernel
from outsample.learners.margins.solvers import (
    Problem,
    Solution,
    Walks,
    landmark_count,
    solve_approximately,
    solve_exactly,
)
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard, standard_target

MOST_EXACT_ROWS = 6000  # for one machine; its two matrices then take 290 MB


class SVM(Learner):
    """The widest margin in a kernel's space, on standardised columns. Classes meet one against one.

    Settings: `C`; `kernel` ("rbf", "linear" or "poly"); `gamma` (a number, or "scale" for
    1 / (columns × variance) of the training rows); `gamma_factor`, which multiplies "scale";
    `degree` and `coef0` for "poly"; `epsilon` for regression. The target is standardised, so C and
    epsilon do not depend on its units. Row weights multiply C.
    """

    name = "svm"
    summary = "a support vector machine: a wide margin, curved by a kernel"
    parameters: ClassVar = {
        "kernel": Parameter("the kind of similarity", "rbf", words=("linear", "rbf", "poly")),
        "gamma": Parameter("how local the kernel is", "scale", 0, above_low=True, words=("scale",)),
        "gamma_factor": Parameter('multiplies gamma="scale"', 1.0, 0, above_low=True),
        "degree": Parameter("of the polynomial kernel", 3, 1, 10, whole=True),
        "coef0": Parameter("the polynomial kernel's constant", 0.0, 0),
        "epsilon": Parameter(
            "errors ignored in regression, in standard deviations", 0.1, 0, larger_is_simpler=True
        ),
        "C": Parameter("the price of a row inside the margin", 1.0, 0, 1e6, above_low=True),
    }
    along = ("gamma", "gamma_factor", "degree", "coef0", "epsilon", "C")
    time_share = 1.0
    blend_prior = 1.5
    likes = ("transform", "select", "pca")
    quick = False

    def axes(self, shape: Shape) -> Sequence[Axes]:
        quick: list[Axes] = [{"gamma_factor": [1.0], "C": [0.5, 4.0]}]
        usual: list[Axes] = [
            {"gamma_factor": [0.125], "C": [1.0, 4.0, 16.0]},
            {"gamma_factor": [1.0], "C": [0.5, 2.0, 8.0]},
        ]
        largest: list[Axes] = [
            {"gamma_factor": [0.0625, 0.25], "C": [1.0, 4.0, 16.0, 64.0]},
            {"gamma_factor": [1.0, 4.0], "C": [0.25, 1.0, 4.0, 16.0]},
        ]
        return shape.by_effort(quick, usual, largest)

    def relevant(self, setting: Setting) -> Setting:
        kernel = setting.get("kernel", "rbf")
        idle = set() if kernel == "poly" else {"degree", "coef0"}
        if kernel == "linear":
            idle |= {"gamma", "gamma_factor"}
        if setting.get("gamma", "scale") != "scale":
            idle.add("gamma_factor")
        return {name: value for name, value in setting.items() if name not in idle}

    def remark(self, shape: Shape) -> str | None:
        if shape.rows <= MOST_EXACT_ROWS:
            return None
        where = "a pair of classes with" if shape.classes > 2 else "a fit on"
        return f"{where} more than {MOST_EXACT_ROWS:,} rows uses a Nyström approximation"

    def cost(self, shape: Shape, path: Path) -> Cost:
        classes = max(shape.classes, 2)
        machines, rows = math.comb(classes, 2), max(2 * shape.rows // classes, 1)
        kernels = len(_walks([_kernel(setting, 1.0) for setting in path.settings], path))
        if rows <= MOST_EXACT_ROWS:
            steps = sum(max(strength, 1) ** 0.5 for strength in path.values("C"))
            steps *= (1.0 if not shape.classes else 0.4) * (1 if path["kernel"] == "rbf" else 8)
            cells, support = rows**2, shape.rows
            fit = cells * (5e-11 * shape.width + 2e-9 * kernels + 6e-10 * steps)
        else:
            cells, support = 2 * rows * landmark_count(rows), landmark_count(rows) * machines
            fit = cells * (kernels * (2e-8 + 3e-11 * shape.width) + 1.5e-8 * len(path))
        each = min(support, shape.rows) * (4e-9 * kernels + 5e-11 * shape.width)
        held = 24 * shape.rows * (shape.width + len(path) * max(shape.classes, 1))
        return Cost(
            machines * (fit + 5e-5 * len(path)) + shape.rows / 4 * each,
            (8 * cells + held) / 1e6,
            each,
        )

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Machines:
        view = train.shared(standard)
        points = train.encoded(view)
        spread = points.shape[1] * points.var() if points.size else 0.0
        kernels = tuple(_kernel(setting, 1 / (spread or 1.0)) for setting in path.settings)
        walks = _walks(kernels, path, classify=bool(train.classes))
        solve = functools.partial(_solve, walks=walks, settings=len(path), seed=seed)
        coefficients, biases = (_classify if train.classes else _regress)(
            train, points, solve, len(path)
        )
        labels = train.strata
        order = np.argsort(labels, kind="stable")
        return Machines(
            view, kernels, points[order], labels[order], coefficients[order], biases
        ).trimmed()


def _kernel(setting: Setting, scale: float) -> Kernel:
    if setting["kernel"] == "linear":
        return Kernel(radial=False)
    scaled = setting["gamma"] == "scale"
    gamma = float(scale * setting["gamma_factor"] if scaled else setting["gamma"])
    if setting["kernel"] == "rbf":
        return Kernel(True, gamma)
    return Kernel(False, gamma, setting["degree"], float(setting["coef0"]))


def _walks(kernels: Sequence[Kernel], path: Path, classify: bool = False) -> Walks:
    walks: dict[Kernel, dict[float, list[tuple[float, int]]]] = {}
    for position, setting in sorted(enumerate(path.settings), key=lambda pair: pair[1]["C"]):
        epsilon = 0.0 if classify else float(setting["epsilon"])
        walk = walks.setdefault(kernels[position], {}).setdefault(epsilon, [])
        walk.append((float(setting["C"]), position))
    return walks


def _solve(problem: Problem, walks: Walks, settings: int, seed: int) -> Solution:
    if len(problem.points) <= MOST_EXACT_ROWS:
        return solve_exactly(problem, walks, settings)
    return solve_approximately(problem, walks, settings, seed)


def _classify(
    train: TrainingSet, points: Array, solve: Callable[[Problem], Solution], settings: int
) -> tuple[Array, Array]:
    rows_of = {label: np.flatnonzero(train.target == label) for label in np.unique(train.target)}
    coefficients = np.zeros((len(train), settings, train.classes))
    biases = np.zeros((settings, train.classes, train.classes))
    absent = ~np.isin(np.arange(train.classes), list(rows_of))
    biases[:, np.outer(~absent, absent)], biases[:, np.outer(absent, ~absent)] = np.inf, -np.inf
    for first, second in itertools.combinations(rows_of, 2):
        rows, split = np.concatenate([rows_of[first], rows_of[second]]), len(rows_of[first])
        signs = np.where(train.target[rows] == first, 1.0, -1.0)
        reach = signs * train.weights[rows]
        bounds = np.minimum(reach, 0), np.maximum(reach, 0)
        solution = solve(Problem(points[rows], signs, *bounds, train.checkpoint))
        coefficients[rows_of[first], :, second] = solution.coefficients[:, :split].T
        coefficients[rows_of[second], :, first] = -solution.coefficients[:, split:].T
        biases[:, first, second], biases[:, second, first] = solution.biases, -solution.biases
    return coefficients, biases


def _regress(
    train: TrainingSet, points: Array, solve: Callable[[Problem], Solution], settings: int
) -> tuple[Array, Array]:
    target, centre, scale = standard_target(train)
    solution = solve(Problem(points, target, -train.weights, train.weights, train.checkpoint))
    biases = centre + scale * solution.biases
    return scale * solution.coefficients.T[:, :, None], biases.reshape(settings, 1, 1)
