"""Rows with no target that differ from those with one. The estimate is then not for them."""

from outsample.data.dataset import Dataset
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.later_table import shifted_columns
from outsample.findings.sketch import Sketch

NO_TIME = Finding(
    "unlabelled_not_predicted",
    "The time limit left no time to predict the rows with no target. `outsample predict` does it.",
)


def examine_unlabelled(labelled: Sketch, dataset: Dataset) -> tuple[Finding, ...]:
    if dataset.unlabelled is None:
        return ()
    shifted = shifted_columns(labelled, dataset.unlabelled.table, grouped=True)
    # With --time, the latest rows often wait for their targets, and the estimate allows for that.
    shifted = [name for name in shifted if name != dataset.role_names.get("time")]
    if not shifted:
        return ()
    message = (
        f"The rows with no target differ from the labelled rows in {quoted(shifted)}, so the "
        "estimate may not hold for them. To find out, label a random sample of them and test on it."
    )
    return (Finding("unlabelled_shift", message, tuple(shifted)),)
