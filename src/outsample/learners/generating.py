"""Which features to generate for boosted trees, decided inside each training set.

A short boosting fit names the leading columns. Their sums, differences, products, ratios and pairs
are candidates, and so is a linear score. One is kept if it explains what that fit left unexplained.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array
from scipy.special import softmax

from outsample.arrays import Array
from outsample.learners.symmetric_boosting import SymmetricBoosting, SymmetricTrees
from outsample.sampling.folds import sample
from outsample.views.bins import bin_columns
from outsample.views.moments import spectrum, target_products
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard
from outsample.views.steps.generated import (
    Arithmetic,
    Generated,
    Pairing,
    Projection,
    pair_codes,
)
from outsample.views.steps.step import Learned, outcomes

PILOT = SymmetricBoosting(
    n_estimators=30, learning_rate=0.25, max_depth=4, random_strength=0.0, max_bin=255, max_cuts=32
)
FEWEST_ROWS, SCREENED_ROWS = 200, 8_000
LEADING_NUMBERS, LEADING_CATEGORIES = 6, 4
BINS = 16
LEAST_EVIDENCE = 3.0  # standard deviations above what a useless candidate explains
ROWS_PER_SLOPE, ROWS_PER_LEVEL = 10, 10  # with fewer, a candidate would learn the labels by heart
MOST_PROJECTIONS, WIDEST_PROJECTION = 10, 300
RIDGE = 1e-4  # for each row


def generated(train: TrainingSet, most: int) -> Learned:
    """Learn the step, which adds at most so many features."""
    if len(train) < FEWEST_ROWS or train.target.min() == train.target.max():
        return None
    rows = sample(np.arange(len(train)), train.strata, SCREENED_ROWS, 0)
    screened = train if len(rows) == len(train) else train.take(rows)
    pilot = PILOT.fit(screened, PILOT.paths(PILOT.given_grid())[0], 0)
    leading_numbers, leading_categories = _leading(pilot, screened)
    numbers: list[Arithmetic | Projection] = [
        *_arithmetic(screened, leading_numbers),
        *_projections(screened),
    ]
    pairings = [*_pairings(screened, leading_categories)]
    if not numbers and not pairings:
        return None
    values = np.array([each.values(screened.features) for each in numbers])
    cells = [
        *bin_columns(values.reshape(-1, len(screened)), BINS)[0],
        *(each.codes(screened.features) for each in pairings),
    ]
    slopes = [len(n.slopes) if isinstance(n, Projection) else 0 for n in (*numbers, *pairings)]
    kept = _screen(np.array(cells), np.array(slopes), _residuals(pilot, screened), screened, most)
    if not kept:
        return None
    step = Generated(
        tuple(each for at, each in enumerate(numbers) if at in kept),
        tuple(each for at, each in enumerate(pairings, len(numbers)) if at in kept),
    )
    return step, train.with_features(step.apply(train.features).features)


def _leading(pilot: SymmetricTrees, train: TrainingSet) -> tuple[list[int], list[int]]:
    """The numbers and the categories that the pilot split most, and soonest."""
    numbers, categories = train.features.numbers.shape[1], train.features.codes.shape[1]
    trees, depth = pilot.columns.shape
    say = np.repeat(1 / (3 + np.arange(trees)), depth)
    use = np.bincount(pilot.sources(numbers, categories).ravel(), say, numbers + categories)
    use[:numbers] *= train.directions == 0  # a feature made from it would not keep its direction
    order = np.argsort(-use, kind="stable")[: np.count_nonzero(use)].tolist()
    varied = (n for n in order if n < numbers and len(np.unique(train.features.numbers[:, n])) > 2)
    paired = [at - numbers for at in order if at >= numbers][:LEADING_CATEGORIES]
    return list(itertools.islice(varied, LEADING_NUMBERS)), paired


def _arithmetic(train: TrainingSet, leading: list[int]) -> Iterator[Arithmetic]:
    scales = train.shared(standard).scale
    for left, right in itertools.combinations([n for n in leading if np.isfinite(scales[n])], 2):
        ratio = float(scales[left]) / float(scales[right])
        in_one_unit = 0.25 < ratio < 4
        for factor in [-ratio, ratio, *[-1.0] * in_one_unit]:
            yield Arithmetic(left, "+", right, factor)
        yield Arithmetic(left, "*", right)
        yield Arithmetic(left, "/", right)


def _projections(train: TrainingSet) -> Iterator[Projection]:
    view = train.shared(standard)
    affordable = 2 < view.width <= min(len(train) / ROWS_PER_SLOPE, WIDEST_PROJECTION)
    if affordable and train.classes <= MOST_PROJECTIONS and not train.directions.any():
        axes, products = train.shared(spectrum), train.shared(target_products)
        products = products[:, 1:] if train.classes == 2 else products
        along = axes.onto_axes(products) / (axes.squares + RIDGE * len(train))[:, None]
        yield from (Projection(view, slopes.copy()) for slopes in axes.onto_columns(along).T)


def _pairings(train: TrainingSet, leading: list[int]) -> Iterator[Pairing]:
    for left, right in itertools.combinations(leading, 2):
        pairs = np.unique(pair_codes(train.features, left, right))
        if len(pairs) * ROWS_PER_LEVEL <= len(train):
            yield Pairing(left, right, pairs)


def _residuals(pilot: SymmetricTrees, train: TrainingSet) -> Array:
    targets, scores = outcomes(train), pilot.predict(train)[0]
    fitted = softmax(scores, axis=1)[:, -targets.shape[1] :] if train.classes else scores
    return np.asarray((targets - fitted) / np.ptp(targets))


def _screen(
    cells: Array, slopes: Array, residuals: Array, train: TrainingSet, most: int
) -> list[int]:
    """Greedily, the candidates whose cells' mean residuals differ most beyond chance.

    `cells` is candidates × rows, and `slopes` counts what each has already fitted to the labels.
    """
    count, width = len(cells), int(cells.max()) + 1
    places = (cells.T + width * np.arange(count)).ravel()
    starts = count * np.arange(len(train) + 1)
    members = csc_array((np.ones(len(places)), places, starts), (count * width, len(train)))
    weights = train.weights[:, None]
    sizes = (members @ weights).reshape(count, width, 1)
    # Each cell is judged by its own spread, so that a few large errors do not pass for a pattern.
    spreads = (members @ np.square(weights * residuals).sum(axis=1)).reshape(count, width)
    freedom = np.count_nonzero(spreads, axis=1)
    by_chance = np.sqrt(2 * np.maximum(freedom, 1) / min(residuals.shape[1], 3))
    kept: list[int] = []
    while len(kept) < most:
        sums = (members @ (weights * residuals)).reshape(count, width, -1)
        explained = (np.square(sums).sum(axis=2) / np.maximum(spreads, 1e-300)).sum(axis=1)
        evidence = (explained - freedom - slopes / residuals.shape[1]) / by_chance
        evidence[kept] = 0.0
        if evidence.max() < LEAST_EVIDENCE:
            break
        kept.append(best := int(evidence.argmax()))
        residuals = residuals - 0.7 * (sums[best] / np.maximum(sizes[best], 1e-300))[cells[best]]
    return kept
