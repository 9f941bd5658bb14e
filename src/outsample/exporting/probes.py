"""Made-up rows like the table's, with all that an export could get wrong: gaps, unseen levels,
wild cells, and values at and just above each threshold."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import counted_from_one
from outsample.data.table import Column, Kind, Table
from outsample.exporting import graph
from outsample.exporting.graph import Graph, Value
from outsample.learners.steps import Stepped
from outsample.model.model import Model
from outsample.views.steps.fences import Fences

ROWS = 500
AT_THRESHOLD, GAP = 0.25, 0.08  # shares of the cells
ODD_CELLS = 4  # in a row, on average, beyond which a wide table's rows would all be unlike any
FIRST_DAY, LAST_DAY = -98_000, 98_000  # the years 1701 and 2238


def probes(model: Model, described: Graph, rows: int = ROWS) -> Table:
    """As the schema would read them."""
    rng, marks, usual = np.random.default_rng(0), _thresholds(described), _usual_values(model)
    inputs = {each.column.name: each for each in described.inputs}
    oddness = rng.random(rows) * 2 * min(1, ODD_CELLS / (AT_THRESHOLD + GAP) / len(inputs))
    values = []
    for column in model.schema.columns:
        gaps = rng.random(rows) < GAP * oddness
        if column.kind in (Kind.NUMBER, Kind.DATE):
            name = f"{column.name} (days)" if column.kind is Kind.DATE else column.name
            cells = rng.choice(usual.get(name, rng.normal(size=rows)), rows)
            if own := marks[inputs[column.name]]:
                chosen = rng.choice(own, rows)
                above = (rng.random(rows) < 0.3) & (chosen != 0)
                chosen = np.where(above, np.nextafter(chosen, np.inf), chosen)
                cells = np.where(rng.random(rows) < AT_THRESHOLD * oddness, chosen, cells)
            values.append(_as_cells(column, cells, gaps))
        else:
            codes = rng.integers(len(column.levels) or 1, size=rows, dtype=np.int32)
            values.append(np.where(gaps | (not column.levels), np.int32(-1), codes))
    return Table("", model.schema.columns, tuple(values), counted_from_one(rows))


def _as_cells(column: Column, cells: Array, gaps: Array) -> Array:
    if column.exposure:
        return np.abs(cells)
    if column.kind is Kind.DATE:
        parts = 86_400 if column.timed else 1
        cells = np.round(cells.clip(FIRST_DAY, LAST_DAY) * parts) / parts
    return np.where(gaps, np.nan, cells)


def _usual_values(model: Model) -> dict[str, Array]:
    """For each number: its typical training cells, if they were kept, and its ordinary range."""
    names, fitted, usual = model.schema.feature_names(), model.members[0].fitted, {}
    kept = {} if model.background is None else dict(enumerate(model.background.numbers.T))
    typical = {name: kept.get(at, ()) for at, name in enumerate(names.numbers)}
    for step in fitted.steps if isinstance(fitted, Stepped) else ():
        if isinstance(step, Fences):
            for name, low, high, median in zip(
                names.numbers, *step.ends, step.medians, strict=True
            ):
                spread = median + np.outer(
                    [low - median, high - median], np.linspace(0, 1, 16) ** 3
                )
                usual[name] = np.r_[typical.get(name, ()), spread.ravel()]
        names = step.renamed(names)
    return usual


def _thresholds(described: Graph) -> dict[Value | None, list[float]]:
    """For each input, the values that it is compared with."""
    sources: dict[Value, list[Value | None]] = {}
    found = defaultdict(list)
    for value in described.values():
        sources[value] = _sources(value, [sources[each] for each in value.inputs])
        for compared, columns, numbers in _comparisons(value):
            for column, number in zip(columns.tolist(), numbers.tolist(), strict=True):
                if abs(number) < 1e300:
                    found[sources[compared][column]].append(number)
    return found


def _sources(value: Value, inputs: list[list[Value | None]]) -> list[Value | None]:
    """The input that each column is an ordinary row's copy of, if any."""
    if isinstance(value, graph.Input):
        return [value]
    if isinstance(value, graph.Take):
        return [inputs[0][at] for at in value.columns.tolist()]
    if isinstance(value, graph.Join):
        return [source for sources in inputs for source in sources]
    if isinstance(value, graph.Apply) and value.operator == "where":
        then, otherwise = (each * (value.width // len(each)) for each in inputs[1:])
        return [first or second for first, second in zip(then, otherwise, strict=True)]
    return [None] * value.width


def _comparisons(value: Value) -> Iterator[tuple[Value, Array, Array]]:
    """A value, columns of it, and the number that each is compared with."""
    if isinstance(value, graph.Forest):
        splits = value.children != 0
        yield value.inputs[0], value.columns[splits], value.thresholds[splits]
    elif isinstance(value, graph.Interpolate):
        yield value.inputs[0], np.zeros(len(value.knots), np.int64), value.knots
    elif isinstance(value, graph.Apply) and value.operator in (">", "<="):
        for cells, numbers in (value.inputs, value.inputs[::-1]):
            if isinstance(numbers, graph.Constant):
                columns = np.arange(value.width) % cells.width
                yield cells, columns, np.broadcast_to(numbers.values, value.width)
