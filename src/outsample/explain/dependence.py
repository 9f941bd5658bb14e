"""Partial dependence: the saved model's mean prediction as one column is varied."""

from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.features import Features
from outsample.data.table import Kind
from outsample.explain.context import Context
from outsample.explain.explanation import Dependence
from outsample.model.columns import Placed
from outsample.model.model import Model
from outsample.sampling.folds import sample
from outsample.sampling.resampling import FINAL

COLUMNS = 6
VALUES = 12
MOST_LEVELS = 8
MOST_CLASSES = 4
FEWEST_ROWS, MOST_ROWS = 20, 100
SHARE = 0.3  # of the allowance


def dependences(
    context: Context, model: Model, leading: Sequence[Placed]
) -> tuple[Dependence, ...]:
    """For the leading numbers and categories. A column that changes nothing is skipped."""
    data = context.data
    price = context.predicting_seconds(FINAL, len(context.dataset)) * COLUMNS * VALUES
    size = int(np.clip(SHARE * context.allowance / price, FEWEST_ROWS, MOST_ROWS))
    rows = sample(np.arange(len(context.dataset)), data.strata, size, context.seed)
    weights = None if data.weights is None else data.weights[rows]

    def dependence(column: Placed) -> Dependence | None:
        data.clock.check()
        values, levels = _values(data.features, column)
        if len(values) < 2:
            return None
        varied = data.features.take(np.tile(rows, len(values)))
        block = varied.codes if levels else varied.numbers
        block[:, column.places[0]] = np.repeat(values, len(rows))
        outputs = model.scores_of(varied).reshape(len(values), len(rows), -1)
        means = np.average(outputs, axis=1, weights=weights)
        if np.ptp(means, axis=0).max() <= 1e-12 * np.abs(means).max():
            return None
        shown = np.sort(np.argsort(-np.ptp(means, axis=0), kind="stable")[:MOST_CLASSES])
        target = model.target
        shown = shown if target.positive is None else np.array([target.positive])
        labels = tuple(target.labels[code] for code in shown) if target.labels else ()
        places = np.arange(len(values)) if levels else values
        return Dependence(column.name, places, levels, labels, means[:, shown])

    columns = [column for column in leading if column.kind in (Kind.NUMBER, Kind.CATEGORY)]
    return tuple(filter(None, context.workers.map(dependence, columns[:COLUMNS])))


def _values(features: Features, column: Placed) -> tuple[Array, tuple[str, ...]]:
    """Values that occur: the commonest levels, or quantiles short of the extremes."""
    [place] = column.places
    if column.kind is Kind.CATEGORY:
        counts = np.bincount(features.codes[:, place] + 1)[1:]
        codes = commonest(counts, min(MOST_LEVELS, int(np.count_nonzero(counts))))
        return codes, tuple(features.names.levels[place][code] for code in codes)
    numbers = features.numbers[:, place]
    distinct = np.unique(known := numbers[np.isfinite(numbers)])
    if len(distinct) <= VALUES:
        return distinct, ()
    return np.unique(np.quantile(known, np.linspace(0.02, 0.98, VALUES), method="nearest")), ()
