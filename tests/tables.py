"""Small made-up tables, and shortcuts from arrays to what learners take."""

import numpy as np

from outsample.data.features import Features, Names
from outsample.learners.base import Shape
from outsample.learners.steps import fit_path
from outsample.views.rows import Rows, TrainingSet


def features(numbers, codes=None, levels=None):
    """Features from a matrix of numbers and, if given, one of category codes."""
    plain = Features.from_numbers(np.asarray(numbers, float))
    if codes is None:
        return plain
    counts = levels or [column.max() + 1 for column in codes.T]
    names = Names(
        plain.names.numbers,
        tuple(f"c{column}" for column in range(codes.shape[1])),
        tuple(tuple(f"level {code:04}" for code in range(count)) for count in counts),
    )
    return Features(names, plain.numbers, np.ascontiguousarray(codes, np.int32))


def training(X, y, classes=None, **roles):
    """A training set. Integer labels are class codes, and floats are a regression target."""
    X = X if isinstance(X, Features) else features(X)
    if y.dtype.kind == "f":
        return TrainingSet(X, y.astype(float), 0, **roles)
    return TrainingSet(X, y.astype(np.int64), classes or int(y.max()) + 1, **roles)


def rows(X):
    return Rows(X if isinstance(X, Features) else features(X))


def shape_of(train, effort="quick"):
    names = train.features.names
    columns = len(names.numbers) + len(names.categories)
    width = len(names.numbers) + sum(map(len, names.levels))
    target = "positive" if not train.classes and train.target.min() > 0 else "any"
    size = len(train)
    return Shape(size, size, columns, width, train.classes, effort, train.weighted, target=target)


def fitted(learner, train, seed=0):
    """The learner's own fit, with no steps, of the first path of the grid that it was given."""
    return learner.fit(train, learner.paths(learner.given_grid())[0], seed)


def predictions(learner, train, test, grid=None, seed=0):
    """Raw scores, settings × rows × outputs, of the grid that the learner was given."""
    grid = grid or learner.given_grid()
    scores = [None] * len(grid)
    for path in learner.paths(grid):
        fitted = fit_path(learner, train, path, seed)
        for member, predicted in zip(path.positions, fitted.predict(test), strict=True):
            scores[member] = predicted
    return np.array(scores)


def mixed(size=160, classes=2, seed=0):
    """Features with gaps and categories, and a target that depends on both kinds of column."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(size, 4))
    codes = rng.integers(0, [2, 5], (size, 2))
    signal = 1.5 * numbers[:, 0] - numbers[:, 1] + codes[:, 0] + 0.4 * rng.normal(size=size)
    numbers = numbers * [1, 100, 0.01, 1] + [0, 1e4, 0, 0]
    numbers[rng.random(size) < 0.1, 3] = np.nan
    codes[rng.random(size) < 0.05, 1] = -1
    if classes:
        target = np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)
    else:
        target = np.exp(signal / 4)
    return features(numbers, codes, [2, 5]), target


def frame(size=120, classes=2, seed=0):
    """`mixed` as columns by name, with its target under "y"."""
    X, y = mixed(size, classes, seed)
    columns = {name: X.numbers[:, at] for at, name in enumerate("abcd")}
    columns["colour"] = np.array(["red", "green", "blue", "grey", "pink", None])[X.codes[:, 1]]
    columns["size"] = np.array(["small", "large"])[X.codes[:, 0]]
    return columns | {"y": np.array(["no", "yes", "maybe"])[y] if classes else y}


def subjects(count=60, each=10, seed=0, noise=0.05):
    """Near-identical rows for each subject, whose label is random. The ids come separately."""
    rng = np.random.default_rng(seed)
    ids = np.repeat(np.arange(count), each)
    numbers = rng.normal(size=(count, 8))[ids] + noise * rng.normal(size=(len(ids), 8))
    columns = {f"x{at}": column for at, column in enumerate(numbers.T)}
    return columns | {"y": rng.permutation(np.arange(count) % 2)[ids]}, ids
