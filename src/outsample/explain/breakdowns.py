"""The measures within the levels of each `--by` column."""

import itertools
from collections.abc import Sequence

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import commonest
from outsample.data.table import Column
from outsample.explain.context import Context
from outsample.explain.explanation import Breakdown, Level
from outsample.inference.estimates import Evidence, nested_estimate
from outsample.model.columns import MISSING, spelled
from outsample.sampling.resampling import Resampling
from outsample.tasks.measures import measures_for

MOST_LEVELS = 24  # rarer levels are pooled, and more numbers than this are banded
BANDS = 4
ALSO = ("auc", "accuracy", "mae", "ndcg")


def breakdowns(context: Context, evidence: Sequence[Evidence]) -> tuple[Breakdown, ...]:
    """From the held-out predictions that give the study's estimate."""
    by = context.dataset.by
    if by is None:
        return ()
    usual = [measure for measure in measures_for(evidence[0].nested) if measure.name in ALSO]
    measures = {measure.name: measure for measure in (context.objective.measure, *usual)}

    def level(name: str, within: Array) -> Level | None:
        context.data.clock.check()
        parts = [part for repeat in evidence if (part := _part(repeat, within, context.resampling))]
        if not parts:
            return None
        rows = np.unique(np.concatenate([np.asarray(part.rows) for part in parts]))
        return Level(name, len(rows), {k: nested_estimate(m, parts) for k, m in measures.items()})

    return tuple(
        Breakdown(
            column.name, tuple(filter(None, itertools.starmap(level, _levels(column, values))))
        )
        for column, values in zip(by.columns, by.values, strict=True)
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
