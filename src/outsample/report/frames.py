"""A result's tables as Polars frames."""

from typing import TYPE_CHECKING, Any

import numpy as np

from outsample.data.writing import harmless
from outsample.learners.settings import describe
from outsample.study.result import Result

if TYPE_CHECKING:
    import polars as pl


def leaderboard(result: Result) -> "pl.DataFrame":
    """A row for each learner. Each measure has its value, and `_low` and `_high` limits."""
    import polars as pl

    rows = []
    for standing in result.leaderboard:
        row: dict[str, Any] = {"learner": standing.learner}
        for name in dict.fromkeys([result.measure, *standing.estimates]):
            estimate = standing.estimates[name]
            row |= {
                name: estimate.value,
                f"{name}_low": estimate.low,
                f"{name}_high": estimate.high,
            }
        row |= {"tied_with_best": standing.tied_with_best, "seconds": standing.seconds}
        rows.append(row | {"settings": describe(standing.settings)})
    return pl.DataFrame(rows, infer_schema_length=None)


def predictions(result: Result, labels: list[Any] | None = None) -> "pl.DataFrame":
    """The held-out predictions. `row` counts the table's rows from 1."""
    import polars as pl

    held_out, target = result.held_out, result.target
    columns: dict[str, Any] = {"row": result.row_numbers, "fold": np.asarray(held_out.folds) + 1}
    if not target.labels:
        return pl.DataFrame(columns | {"truth": held_out.truth, "predicted": held_out.predicted})
    classes = pl.Series(labels or target.classes.tolist())
    columns |= {
        "truth": classes.gather(held_out.truth),
        "predicted": classes.gather(held_out.answers),
    }
    probabilities = zip(target.labels, held_out.class_scores.T, strict=True)
    return pl.DataFrame(columns | {f"probability_{label}": p for label, p in probabilities})


def predictions_csv(result: Result) -> str:
    """The same as a file, with labels as they were spelled."""
    return predictions(result, [harmless(label) for label in result.target.labels]).write_csv()
