"""A result's tables as Polars frames."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from outsample.data.lazy_polars import pl
from outsample.data.writing import harmless
from outsample.errors import InputError
from outsample.explain.breakdowns import levels_frame
from outsample.inference.assessment import Assessment
from outsample.learners.settings import describe
from outsample.report.units import study_in_units
from outsample.study.result import Result

if TYPE_CHECKING:
    from outsample.explain import Explanation
    from outsample.explain.coefficients import LinearSummary


def leaderboard(result: Result) -> "pl.DataFrame":
    """A row for each learner. Each measure has its value, and `_low` and `_high` limits."""
    rows = []
    for row in result.leaderboard:
        cells: dict[str, Any] = {"learner": row.learner}
        for name in dict.fromkeys([result.measure, *row.estimates]):
            estimate = row.estimates[name]
            cells |= {
                name: estimate.value,
                f"{name}_low": estimate.low,
                f"{name}_high": estimate.high,
            }
        cells |= {"tied_with_best": row.tied_with_best, "seconds": row.seconds}
        rows.append(cells | {"settings": describe(row.settings)})
    return pl.DataFrame(rows, infer_schema_length=None)


def predictions(result: Result, labels: list[Any] | None = None) -> "pl.DataFrame":
    """The held-out predictions. `row` counts the table's rows from 1, beside a frame's index."""
    held_out, target = result.held_out, result.target
    columns: dict[str, Any] = {"row": result.row_numbers, "fold": np.asarray(held_out.folds) + 1}
    for name, values in result.index.items():
        taken = name in ("row", "fold", "truth", "predicted") or name.startswith("probability_")
        columns[f"index_{name}" if taken else name] = values[result.row_numbers - 1]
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
    from outsample.data.echo import inert

    frame = predictions(result, [harmless(label) for label in result.target.labels])
    return inert(frame).write_csv()


def unlabelled(result: Result, labels: list[Any] | None = None) -> "pl.DataFrame":
    """The predictions for the rows with no target, after whatever helps to find each row."""
    if (rows := result.unlabelled) is None:
        raise InputError(
            "this study has no predictions for rows with no target.", "Use `model.predict`."
        )
    outputs: dict[str, Any] = dict(rows.outputs)
    if result.target.labels:
        classes = pl.Series(labels or result.target.classes.tolist())
        outputs["predicted"] = classes.gather(outputs["predicted"])
    columns: dict[str, Any] = {"row": rows.row_numbers}
    index = ((name, values[rows.row_numbers - 1]) for name, values in result.index.items())
    for name, values in (*index, *rows.ids.items()):
        while name in columns or name in outputs:
            name += "_2"
        series = pl.Series(values, nan_to_null=True)
        columns[name] = (
            series.cast(pl.String).replace("", None) if values.dtype.kind == "S" else series
        )
    return pl.DataFrame(columns | outputs)


def unlabelled_csv(result: Result) -> str:
    """The same as a file, with labels as they were spelled."""
    from outsample.data.echo import inert

    return inert(unlabelled(result, [*map(harmless, result.target.labels)])).write_csv()


def measures(assessment: Assessment) -> "pl.DataFrame":
    """A row for each measure. `reason` says why a value is undefined."""
    return _estimates({"measure": name, **vars(e)} for name, e in assessment.estimates.items())


def confusion(assessment: Assessment) -> "pl.DataFrame":
    """A row for each true class, and a column for each predicted class."""
    if (matrix := assessment.confusion) is None:
        raise InputError(
            "only a classification has a confusion matrix.", "See `predictions` instead."
        )
    columns = zip(matrix.labels, np.transpose(matrix.tolist()), strict=True)
    return pl.DataFrame({"true": matrix.labels} | {f"predicted_{k}": rows for k, rows in columns})


def per_class(assessment: Assessment) -> "pl.DataFrame":
    """For many classes, a row for each class and measure."""
    return _estimates(
        {"class": label, "measure": name, **vars(estimate)}
        for label, estimates in assessment.per_class.items()
        for name, estimate in estimates.items()
    )


def importance(result: Result) -> "pl.DataFrame":
    """A row for each column that was shuffled, the most important first."""

    def frame(of: Result) -> "pl.DataFrame":
        found = _explanation(of).importance
        harms = found.harms.items() if found else ()
        return _estimates({"column": name, **vars(harm)} for name, harm in harms)

    return _with_units(frame, result)


def reasons(result: Result) -> "pl.DataFrame":
    """A row for each leading column, the one with the largest reasons first."""
    summary = _explanation(result).reasons
    effects = summary.effects if summary else ()
    return _estimates({**vars(each), "levels": list(each.levels)} for each in effects)


def by_level(result: Result) -> "pl.DataFrame":
    """A row for each level of each `by` column, and each measure."""
    return levels_frame(_explanation(result).breakdowns)


def trials(result: Result) -> "pl.DataFrame":
    """A row for each setting that was tried, with the study's measure."""

    def frame(of: Result) -> "pl.DataFrame":
        return pl.DataFrame(
            {"learner": row.learner, **vars(trial), "settings": describe(trial.settings)}
            for row in of.leaderboard
            for trial in row.trials
        )

    return _with_units(frame, result)


def learning_curve(result: Result) -> "pl.DataFrame":
    """A row for each number of training rows. `value` is on held-out rows."""

    def frame(of: Result) -> "pl.DataFrame":
        points = of.learning_curve
        return _estimates(
            {"rows": p.rows, "training": p.training, **vars(p.held_out)} for p in points
        )

    return _with_units(frame, result)


def coefficients(result: Result) -> "pl.DataFrame":
    """A row for each term and class. With no penalty it has standard errors, tests and limits."""
    learner, summary = _linear(result)
    if fitted := summary.regression:
        terms, outputs, wald = fitted.terms, fitted.outputs, fitted.wald
        figures = {
            "estimate": wald.estimates,
            "error": wald.errors,
            wald.statistic: wald.statistics,
        }
        figures |= {"p": wald.p, "low": wald.low, "high": wald.high}
    else:
        table = summary.coefficients
        terms, outputs = ("intercept", *table.terms), table.outputs
        figures = {
            "estimate": np.vstack([table.intercepts, table.estimates]),
            "per_deviation": np.vstack([table.intercepts * np.nan, table.per_deviation]),
        }
    names = {"learner": learner, "term": terms * (len(outputs) or 1)}
    classes = {"class": np.repeat(outputs, len(terms))} if outputs else {}
    values = {name: array.T.ravel() for name, array in figures.items()}
    saved = {"saved": learner == result.chosen.learner}
    return pl.DataFrame(names | classes | values | saved, nan_to_null=True)


def anova(result: Result) -> "pl.DataFrame":
    """What each column explains beyond those before it."""
    fitted = _linear(result)[1].regression
    if fitted is None or (table := fitted.sequential) is None:
        hint = 'Use learners="linear", or learners="logistic" with set={"logistic.C": [None]}.'
        raise InputError("only a model with no penalty has this table.", hint)
    columns = {"column": table.columns, "degrees": table.degrees, "explained": table.explained}
    tests = {"remaining": table.remaining, table.statistic: table.statistics, "p": table.p}
    return pl.DataFrame(columns | tests, nan_to_null=True)


def _with_units(frame_of: Callable[[Result], "pl.DataFrame"], result: Result) -> "pl.DataFrame":
    """With the name of its measure and, where the page shows another, those figures too."""
    frame, shown = frame_of(result), study_in_units(result)
    if frame.is_empty():
        return frame
    frame = frame.with_columns(measure=pl.lit(result.measure))
    if shown.measure == result.measure:
        return frame
    return frame.with_columns(
        column.alias(f"{shown.measure}_{column.name}".removesuffix("_value"))
        for column in frame_of(shown)
        if column.name in ("value", "low", "high", "held_out", "training")
    )


def _estimates(rows: Iterable[dict[str, Any]]) -> "pl.DataFrame":
    return pl.DataFrame(list(rows), infer_schema_length=None)


def _explanation(result: Result) -> "Explanation":
    if result.explanation is None:
        raise InputError(
            "this study was not explained.", "Run it with its report, and enough time."
        )
    return result.explanation


def _linear(result: Result) -> tuple[str, "LinearSummary"]:
    readable = _explanation(result).readable
    if readable is None or readable.linear is None:
        hint = f'Use choose="{"logistic" if result.target.labels else "linear"}".'
        raise InputError("the chosen model is not linear.", hint)
    return readable.learner, readable.linear
