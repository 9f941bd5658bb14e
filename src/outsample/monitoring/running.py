"""Monitoring a table: read it, check it whole and by period, and say what was found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from outsample.data.options import ReadOptions
from outsample.data.reading import Source
from outsample.data.roles import cells_for, type_time
from outsample.monitoring.checking import check, reason_to_withhold
from outsample.monitoring.findings import findings_of
from outsample.monitoring.new_rows import read_new_rows
from outsample.monitoring.periods import check_period, rows_by_period
from outsample.monitoring.reference import Reference
from outsample.monitoring.reservoir import read_sample
from outsample.monitoring.result import Check, ColumnCheck, Monitored

ALPHA = 0.01  # the chance of a false alarm in the whole table, and again in all periods together


def run(
    reference: Reference, source: Source, time: str | None, period: str | None, options: ReadOptions
) -> Monitored:
    check_period(period, time)
    schema = reference.model.schema
    options = schema.reading(options)
    raw, total = read_sample(source, schema, options)
    spans = {}
    if time is not None:
        times = type_time(cells_for("time", time, raw), raw, options)
        spans = rows_by_period(times, period)
        reference = replace(reference, time=times.column.name)
    new = read_new_rows(reference, raw, options)
    periods = [
        check(reference, new, rows, new.labels.among(rows), ALPHA / len(spans), name)
        for name, rows in spans.items()
    ]
    every = np.arange(len(raw))
    labelled = new.labels.among(every)
    whole = _with_periods(reference, check(reference, new, every, labelled, ALPHA), periods)
    return Monitored(
        raw.source,
        total,
        reference.model.target,
        reference.judged_on.name,
        reference.goal,
        reference.assessment,
        reference.held_out,
        reference.baseline,
        reference.beats_baseline,
        whole,
        tuple(periods),
        findings_of(reference, new.table, labelled, total, whole, periods),
    )


def _with_periods(reference: Reference, whole: Check, periods: Sequence[Check]) -> Check:
    """What shows plainly in some periods is blurred in the whole, so it is told from those."""
    by_name = {each.period: {c.name: c for c in each.columns if c.changed} for each in periods}
    columns = [_as_in_periods(column, by_name) for column in whole.columns]
    columns.sort(key=lambda each: (not each.is_broken, not each.changed))
    withheld = whole.withheld or reason_to_withhold(reference, columns)
    expected = None if withheld else whole.expected
    return replace(whole, columns=tuple(columns), expected=expected, withheld=withheld)


def _as_in_periods(
    column: ColumnCheck, periods: Mapping[str | None, Mapping[str, ColumnCheck]]
) -> ColumnCheck:
    changed = {period: each[column.name] for period, each in periods.items() if column.name in each}
    broken = {period: found for period, found in changed.items() if found.is_broken}
    told = broken or ({} if column.changed else changed)
    if not told or (column.is_broken and len(broken) == len(periods)):
        return column
    period, first = next(iter(told.items()))
    assert first.change is not None
    later = f" (and {len(told) - 1} later)" if len(told) > 1 else ""
    change = replace(first.change, message=f"In {period}{later}, {first.change.message}")
    return replace(first, change=change)
