"""The saved model's reasons, summed up by column, and those of a few rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Kind, Table
from outsample.explain.context import Context
from outsample.explain.explanation import Effect, ExplainedRow, ReasonSummary
from outsample.explain.importance import MOST_COLUMNS
from outsample.model.columns import LONGEST, MISSING, Placed, columns_of, spelled
from outsample.model.model import Model
from outsample.model.reason_cells import cell_number
from outsample.model.reasons import Reasons, shapley_values
from outsample.sampling.folds import sample
from outsample.sampling.resampling import FINAL
from outsample.tasks import task_of
from outsample.views.percentiles import Percentiles

COLUMNS = 12  # the others move as one
OTHERS = "(the other columns)"
BACKGROUND_ROWS = 12  # herding makes the first ones typical too
FEWEST_ROWS, MOST_ROWS = 48, 200
SHARE = 0.1  # of the allowance
STEADY = 0.6  # the correlation with a number's rank beyond which it has a direction
LEVEL_ROWS = 3  # the fewest for a level to be named
REASONS_SHOWN = 5


def reason_summary(context: Context, model: Model, leading: Sequence[Placed]) -> ReasonSummary:
    """On a sample of the training rows, for the leading columns."""
    assert model.background is not None
    data, table = context.data, context.dataset.table
    shown = leading[:COLUMNS]
    others = [column for column in columns_of(table) if column not in shown]
    players = [[column] for column in shown] + [others] * bool(others)
    background = model.background.first(BACKGROUND_ROWS)
    price = context.predicting_seconds(FINAL, len(table)) * len(background) * 2 * len(players)
    size = int(np.clip(SHARE * context.allowance / price, FEWEST_ROWS, MOST_ROWS))
    rows = sample(np.arange(len(table)), data.strata, size, context.seed)
    weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]

    def values_of(rows: Array) -> Array:
        data.clock.check()
        features = data.features.take(rows)
        found = shapley_values(model.scores_of, features, players, background, 1)
        return Reasons.of([], *found, model.target).values

    values = np.concatenate(context.workers.map(values_of, np.array_split(rows, min(len(rows), 4))))
    cells, labels = table.take(rows), model.target.labels
    effects = (
        _effect(column, cells, values[:, at], weights, labels) for at, column in enumerate(shown)
    )
    ranked = sorted((each for each in effects if each.size), key=lambda each: -each.size)
    wide = len(shown) + len(others) > MOST_COLUMNS
    examples = _examples(context, model, rows, players if wide else None)
    return ReasonSummary(tuple(ranked), len(rows), tuple(examples))


def _effect(
    column: Placed, table: Table, values: Array, weights: Array, labels: Sequence[str]
) -> Effect:
    """`values` are rows, or rows × classes if there are many. Those move in opposite pairs."""
    many = values.ndim == 2
    values = values.reshape(len(values), -1)
    sizes = np.average(np.abs(values), axis=0, weights=weights)
    size = float(sizes.sum() / (1 + many))
    if column.kind not in (Kind.NUMBER, Kind.DATE, Kind.CATEGORY):
        return Effect(column.name, size)
    place = table.position(column.name)
    cells = table.values[place]
    if column.kind is Kind.CATEGORY:
        output = int(sizes.argmax())
        ends = _extreme_levels(cells, values[:, output], table.columns[place].levels)
        return Effect(column.name, size, "levels" if ends else "", ends, _of(labels, output, many))
    known = ~np.isnan(cells)
    places, values = Percentiles.of(cells).apply(cells[known]), values[known]
    if len(np.unique(places)) < 2:
        return Effect(column.name, size)
    covariances = (places - places.mean()) @ values / len(places)
    output = int(covariances.argmax())
    steady = abs(covariances[output]) > STEADY * places.std() * values[:, output].std() > 0
    direction = "mixed" if not steady else "up" if covariances[output] > 0 else "down"
    return Effect(column.name, size, direction, (), _of(labels, output, many and steady))


def _of(labels: Sequence[str], output: int, named: bool) -> str | None:
    return labels[output] if named else None


def _extreme_levels(codes: Array, values: Array, levels: Sequence[str]) -> tuple[str, ...]:
    """Of the sample's common levels, those with the highest and the lowest mean."""
    seen, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
    common = counts >= LEVEL_ROWS
    if np.count_nonzero(common) < 2:
        return ()
    means = (np.bincount(places, values) / counts)[common]
    ends = seen[common][[means.argmax(), means.argmin()]]
    return tuple(levels[code][:LONGEST] if code >= 0 else MISSING for code in ends)


def _examples(
    context: Context, model: Model, rows: Array, players: Sequence[Sequence[Placed]] | None
) -> Iterator[ExplainedRow]:
    """A high, a middling and a low prediction. Without `players`, as `predict` gives them."""
    context.data.clock.check()
    dataset, target = context.dataset, model.target
    outputs = model.scores_of(dataset.features.take(rows))
    answers = task_of(target).answers(outputs, model.ensemble.decision)
    heights = outputs.max(axis=1) if outputs.shape[1] > 2 else outputs[:, target.positive or 0]
    picked = np.argsort(-heights, kind="stable")[np.unique([0, len(rows) // 2, len(rows) - 1])]
    table = dataset.table.take(rows[picked])
    players = players or [[column] for column in columns_of(table)]
    names = [player[0].name if len(player) == 1 else OTHERS for player in players]
    features = dataset.features.take(rows[picked])
    reasons = Reasons.of(names, *model.shapley(features, players, 1), target)
    for at, (base, values) in enumerate(zip(*reasons.of_answers(answers[picked]), strict=True)):
        leading = np.argsort(-np.abs(values), kind="stable")[:REASONS_SHOWN]
        said = tuple((names[p], _cell(table, names[p], at), float(values[p])) for p in leading)
        label = reasons.classes[answers[picked[at]]] if len(reasons.classes) > 1 else None
        row = int(table.row_numbers[at])
        yield ExplainedRow(row, label, float(base), float(base + values.sum()), said)


def _cell(table: Table, name: str, row: int) -> str | None:
    if name not in table.names:
        return None
    place = table.position(name)
    column, value = table.columns[place], table.values[place].item(row)
    return cell_number(value) if column.kind is Kind.NUMBER else spelled(column, value)
