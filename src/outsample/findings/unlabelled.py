"""Rows with no target that differ from those with one. The estimate is then not for them."""

from collections.abc import Sequence

from outsample.data.dataset import Dataset
from outsample.data.picture_columns import UNREADABLE
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.later_table import notable_gap, shifted_columns
from outsample.findings.sketch import Sketch
from outsample.findings.vocabulary import mentions
from outsample.numerals import count

# In the name or the one value of a column that only tells the two kinds of row apart.
MARKS = frozenset(
    {"train", "training", "test", "split", "labelled", "labeled", "unlabelled", "unlabeled"}
)


def examine_unlabelled(labelled: Sketch, dataset: Dataset) -> tuple[Finding, ...]:
    if dataset.unlabelled is None:
        return ()
    shifted = _unlike_constants(labelled, dataset)
    shifted += shifted_columns(labelled, dataset.unlabelled.table, grouped=True)
    # With --time, the latest rows often wait for their targets, and the estimate allows for that.
    shifted = [name for name in shifted if name != dataset.role_names.get("time")]
    if not shifted:
        return ()
    message = (
        f"The rows with no target differ from the labelled rows in {quoted(shifted)}, so the "
        "estimate may not hold for them. To find out, label a random sample of them and test on it."
    )
    return (Finding("unlabelled_shift", message, tuple(shifted)),)


def _unlike_constants(labelled: Sketch, dataset: Dataset) -> list[str]:
    """Where only one kind of row was labelled, the column that says so is no feature."""
    others, columns = dataset.unlabelled, dataset.table.columns
    assert others is not None
    variance = labelled.group_size * (1 / labelled.rows + 1 / len(others))
    limit = min(float(notable_gap(variance, len(columns))), 0.5)
    return [
        column.name
        for column in columns
        if others.departures.get(column.name, 0.0) > limit
        and not any(mentions(word, MARKS) for word in (column.name, *column.levels))
    ]


def odd_cells(remarks: Sequence[Finding], columns: Sequence[str]) -> tuple[Finding, ...]:
    """One note for what `predict` would say of these columns. It has no bearing on the estimate."""
    remarks = [f for f in remarks if f.code != UNREADABLE and set(f.columns) & set(columns)]
    if not remarks:
        return ()
    first = max(remarks, key=lambda each: (each.serious, each.tally.count if each.tally else 0))
    names = [*dict.fromkeys(name for each in (first, *remarks) for name in each.columns)]
    message = f"Among the rows with no target: {first.message}"
    if more := [name for name in names if name not in first.columns]:
        message += f" `outsample predict` also remarks on {quoted(more)}."
    return (Finding("unlabelled_cells", message, tuple(names)),)


def out_of_time(predicted: int, rows: int) -> tuple[Finding, ...]:
    message = (
        f"The time limit left time to predict only the first {count(predicted)} of the "
        f"{count(rows)} rows with no target. `outsample predict` does them all."
    )
    return (Finding("unlabelled_not_predicted", message),) if predicted < rows else ()
