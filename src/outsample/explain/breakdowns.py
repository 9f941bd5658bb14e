"""The measures within the levels of each `--by` column, and the gaps between the levels."""

import math
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.lazy_polars import pl
from outsample.data.table import Column, Table
from outsample.explain.context import Context
from outsample.explain.explanation import Breakdown, Level
from outsample.inference.estimates import (
    Evidence,
    estimates_json,
    nested_estimate,
    standard_estimate,
)
from outsample.inference.gaps import Gap, widest_gap
from outsample.measures.base import Measure
from outsample.measures.calibration import INTERCEPT, OBSERVED_EXPECTED, SLOPE
from outsample.measures.labels import FALSE_ALARMS, FLAGGED, MISSED, PRECISION
from outsample.measures.predictions import Predictions
from outsample.model.columns import MISSING, spelled
from outsample.sampling.resampling import Resampling
from outsample.tasks.measures import measures_for

MOST_LEVELS = 24  # rarer levels are pooled, and more numbers than this are banded
BANDS = 4
ALSO = ("auc", "accuracy", "mae", "ndcg")
RATES = (FLAGGED, MISSED, FALSE_ALARMS, OBSERVED_EXPECTED, INTERCEPT, SLOPE, PRECISION)
SHARES = ("flagged", "missed", "false_alarms", "precision", "accuracy", "auc", "ndcg")


def breakdowns(context: Context, evidence: Sequence[Evidence]) -> tuple[Breakdown, ...]:
    """From the held-out predictions that give the study's estimate."""
    measures = _measures(evidence[0].nested, [context.objective.measure])

    def level(name: str, within: Array) -> Level | None:
        context.data.clock.check()
        parts = [part for repeat in evidence if (part := _part(repeat, within, context.resampling))]
        if not parts:
            return None
        rows = np.unique(np.concatenate([np.asarray(part.rows) for part in parts]))
        alone = [Evidence(part.nested, rows=part.rows) for part in parts]
        both = ({m.name: nested_estimate(m, each) for m in measures} for each in (parts, alone))
        return Level(name, len(rows), *both)

    return _by_column(context.dataset.by, level)


def breakdowns_of(
    by: Table | None, rows: Predictions, first: Sequence[Measure] = ()
) -> tuple[Breakdown, ...]:
    """For a model that was neither fitted nor chosen on these rows."""
    measures = _measures(rows, first)

    def level(name: str, within: Array) -> Level | None:
        if not len(part := rows.take(np.flatnonzero(within))):
            return None
        return Level(name, len(part), {m.name: standard_estimate(m, part) for m in measures})

    return _by_column(by, level)


def gaps(breakdown: Breakdown) -> dict[str, Gap]:
    """By measure, where two levels have it."""

    def gap_in(measure: str) -> Gap | None:
        figures = {e.name: (e.of_rows_alone or e.estimates)[measure] for e in breakdown.levels}
        return widest_gap(figures, 1.0 if measure in SHARES else math.inf)

    return {name: gap for name in breakdown.levels[0].estimates if (gap := gap_in(name))}


def breakdowns_json(found: Sequence[Breakdown]) -> dict[str, Any]:
    """Only where there are any."""

    def column(breakdown: Breakdown) -> dict[str, Any]:
        levels = [
            {"level": level.name, "rows": level.rows, "estimate": estimates_json(level.estimates)}
            for level in breakdown.levels
        ]
        widest = {name: gap.to_json() for name, gap in gaps(breakdown).items()}
        return {"column": breakdown.column, "levels": levels, "gaps": widest}

    return {"by": [*map(column, found)]} if found else {}


def levels_frame(found: Sequence[Breakdown]) -> "pl.DataFrame":
    """A row for each level of each column, and each measure."""
    rows = [
        {"column": by.column, "level": level.name, "rows": level.rows, "measure": name, **vars(e)}
        for by in found
        for level in by.levels
        for name, e in level.estimates.items()
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def gaps_frame(found: Sequence[Breakdown]) -> "pl.DataFrame":
    """A row for each column and measure."""
    rows = [
        {"column": by.column, "measure": name, **gap.to_json()}
        for by in found
        for name, gap in gaps(by).items()
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _measures(rows: Predictions, first: Sequence[Measure]) -> list[Measure]:
    usual = [measure for measure in measures_for(rows) if measure.name in ALSO]
    wanted = (*first, *usual, *RATES * (rows.classes == 2))
    return [*{measure.name: measure for measure in wanted if measure.applies_to(rows)}.values()]


def _by_column(
    by: Table | None, level: Callable[[str, Array], Level | None]
) -> tuple[Breakdown, ...]:
    return tuple(
        Breakdown(column.name, tuple(filter(None, starmap(level, _levels(column, values)))))
        for column, values in (zip(by.columns, by.values, strict=True) if by else ())
    )


def _levels(column: Column, values: Array) -> list[tuple[str, Array]]:
    """Each level's name, and whether each row is in it."""
    numeric = values.dtype.kind == "f"
    known = ~np.isnan(values) if numeric else values != ("" if values.dtype.hasobject else -1)
    distinct, counts = np.unique(values[known], return_counts=True)
    if numeric and len(distinct) > MOST_LEVELS:
        edges = np.quantile(values[known], np.arange(1, BANDS) / BANDS, method="lower")
        bands = (known & (edges.searchsorted(values) == band) for band in range(BANDS))
        levels = [(_span(column, values[within]), within) for within in bands if within.any()]
    else:
        common = distinct[commonest(counts, MOST_LEVELS)]
        levels = [(spelled(column, value), values == value) for value in common.tolist()]
        levels.append(
            (f"({len(distinct) - len(common):,} others)", known & ~np.isin(values, common))
        )
    return [*levels, (MISSING, ~known)]


def _span(column: Column, values: Array) -> str:
    ends = dict.fromkeys(spelled(column, float(end)) for end in (values.min(), values.max()))
    return " to ".join(ends)


def _part(repeat: Evidence, within: Array, resampling: Resampling) -> Evidence | None:
    assert repeat.rows is not None
    at = np.flatnonzero(within[repeat.rows])
    if not len(at):
        return None
    own_at = at
    if (
        resampling.name == "bootstrap"
    ):  # its `own` holds the rows of the final splits, not a sample's
        own_at = np.flatnonzero(within[np.concatenate([split.test for split in resampling.final])])
    own = repeat.own.take(own_at) if repeat.own is not None and len(own_at) else None
    return Evidence(
        repeat.nested.take(at), own, [p.take(at) for p in repeat.probes], repeat.rows[at]
    )
