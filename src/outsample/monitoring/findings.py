"""What monitoring found, as messages with stable codes. The changes that matter come first."""

from collections.abc import Iterator, Sequence

from outsample.data.table import Table
from outsample.data.words import counted, quoted
from outsample.finding import Finding
from outsample.findings.later_table import examine_test_table
from outsample.findings.shortfalls import shortfalls
from outsample.measures.losses import spoken
from outsample.monitoring.labels import Labelled
from outsample.monitoring.reference import Reference
from outsample.monitoring.result import Check
from outsample.numerals import figures, percents

FEW_ROWS = 50
_SAID_BETTER = ("out_of_range", "newly_blank")  # by the check of a column that is broken


def findings_of(
    reference: Reference,
    table: Table,
    labelled: Labelled | Finding | None,
    total: int,
    whole: Check,
    periods: Sequence[Check],
) -> tuple[Finding, ...]:
    broken = {each.name for each in whole.columns if each.is_broken}
    on_reading = [
        each
        for each in reference.model.findings(table)
        if not (each.code in _SAID_BETTER and broken.issuperset(each.columns))
    ]
    findings = [
        *_columns(whole),
        *_predictions(reference, [whole, *periods]),
        *_fall(reference, [whole, *periods]),
        *_labels(reference, table, labelled, whole),
        *_limits(reference, whole, total),
        *_undated(reference, whole, periods),
        *on_reading,
    ]
    return tuple(sorted(dict.fromkeys(findings), key=lambda each: not each.serious))


def _columns(whole: Check) -> Iterator[Finding]:
    """A broken column is worth mending, even if this model hardly uses it."""
    told: set[str] = set()
    for each in whole.columns:
        change = each.change
        if change and (each.changed or change.is_fault) and each.name not in told:
            names = (each.name, *filter(None, [change.partner]))
            told.update(names)
            yield Finding(change.code, each.message, names, each.changed)


def _predictions(reference: Reference, checks: Sequence[Check]) -> Iterator[Finding]:
    if first := next((each for each in checks if each.prediction.changed), None):
        mean = first.prediction
        if mean.label is None:
            what = f'predicted "{reference.model.target.name}"'
            now, before = figures(mean.value, mean.training)
        else:
            what = f"probability of {quoted([mean.label])}"
            now, before = percents(mean.value, mean.training, fine=True)
        message = f"{_opening(first)} mean {what} is {now}, against {before} in training."
        yield Finding("prediction_shift", message, serious=True)


def _fall(reference: Reference, checks: Sequence[Check]) -> Iterator[Finding]:
    if (first := next((each for each in checks if each.score_fell), None)) and first.real:
        name = spoken(reference.judged_on.name)
        now, before = figures(
            *(a.estimates[name].value for a in (first.real, reference.assessment))
        )
        message = (
            f"{_opening(first)} real score is worse than the study estimated, beyond chance: "
            f"{first.real.titles[name]} {now}, against {before}."
        )
        yield Finding("score_fell", message, serious=True)


def _labels(
    reference: Reference, table: Table, labelled: Labelled | Finding | None, whole: Check
) -> Iterator[Finding]:
    """What `test` would say of these rows."""
    if isinstance(labelled, Finding):
        yield labelled
    elif labelled and whole.real:
        rows, study = labelled.predictions, reference.assessment
        known = table.take(labelled.rows)
        exposure = known.features().exposure
        # These would blame the model or the labels for what a broken column does.
        if not any(each.is_broken for each in whole.columns):
            target = labelled.target
            yield from shortfalls(target, rows, whole.real, study, reference.rows, exposure)
        compared = examine_test_table(reference.sketch, known)
        yield from (each for each in compared if each.code in ("test_overlap", "test_pictures"))
        yield from labelled.findings


def _limits(reference: Reference, whole: Check, total: int) -> Iterator[Finding]:
    """What could not be checked."""
    if whole.rows < total:
        message = f"The checks and counts are of a random {whole.rows:,} of the {total:,} rows."
        yield Finding("sampled_rows", message)
    if total < FEW_ROWS:
        message = f"With only {counted(total, 'row')}, only a gross change can be seen."
        yield Finding("few_rows", message)
    if reference.sketch.is_coarse:
        message = (
            "This study is from a release that kept less of its table. Swaps of columns with like "
            "values, changes in text, in rare levels or in the outer 5% of a column, and gaps in "
            "under 5% of rows cannot be checked. Run the study again to check those."
        )
        yield Finding("older_study", message)
    schema, checked = reference.model.schema, {each.name for each in whole.columns}
    names = [c.name for c in schema.columns if c.is_feature and c.name not in checked]
    if (wide := schema.sparse_width > 0) or names:
        which = " and ".join(filter(None, [quoted(names), "sparse columns" * wide]))
        message = f"The study has no record of {which}, so only the predictions show changes there."
        yield Finding("unchecked_columns", message, tuple(names))


def _undated(reference: Reference, whole: Check, periods: Sequence[Check]) -> Iterator[Finding]:
    if reference.time and (rows := whole.rows - sum(each.rows for each in periods)):
        message = (
            f'"{reference.time}" is not a date or a number in {counted(rows, "row")}. Such rows '
            "are checked with the whole table, but in no period."
        )
        yield Finding("undated_rows", message, (reference.time,))


def _opening(check: Check) -> str:
    return "The" if check.period is None else f"In {check.period}, the"
