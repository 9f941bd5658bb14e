"""How a study was done, so that it can be checked, repeated and cited."""

from collections import Counter
from collections.abc import Iterator

from outsample.data.schema import Schema
from outsample.data.table import Column
from outsample.data.words import counted
from outsample.errors import listing
from outsample.numerals import duration, interval, number, value_of
from outsample.report import links, wording
from outsample.report.blocks import Block, Bullets, Code, Folded, Heading, Paragraph, Table
from outsample.report.discretion import without_folders
from outsample.report.text import joined, named, short
from outsample.study.result import Result

MOST_COLUMNS = 200


def method(result: Result) -> Iterator[Block]:
    how = result.method
    facts = {
        "Task": wording.task(result.target),
        "Rows": wording.rows_used(result),
        "Plan": " ".join([wording.plan(how), *how.remarks]),
        "Work": f"{counted(sum(how.learners.values()), 'setting')} on "
        f"{counted(how.training_sets, 'training set')}, at {how.effort} effort, "
        f"in {duration(result.seconds)}.",
        "Seed": str(how.seed),
        "Versions": ", ".join(f"{name} {number}" for name, number in result.versions.items()),
    }
    yield Table([], list(facts.items()), words=[1])
    yield columns(result.schema)
    yield Heading("To repeat it")
    yield Code(without_folders(result.command).split("\n"))
    yield Heading("For a paper")
    yield Paragraph(" ".join(paragraph(result)))


def paragraph(result: Result) -> Iterator[str]:
    """The methods, in the past tense."""
    how, schema = result.method, result.schema
    title, learners = wording.lowered(wording.measure_title(result)), list(how.learners)
    features = sum(column.is_feature for column in schema.columns) + schema.sparse_width
    yield (
        f"We predicted {named(result.target.name)} from {counted(features, 'feature')} in "
        f"{counted(result.rows, 'row')} with outsample {result.versions.get('outsample', '')} "
        f"(seed {how.seed}), comparing {counted(sum(how.learners.values()), 'setting')} of "
        f"{counted(len(learners), 'learner')} ({joined(learners)}) by {title}."
    )
    for column in schema.columns:
        if column.encoder:
            yield f"{named(column.name)} was embedded by {column.encoder.title}, not fine-tuned."
    yield f"The resampling plan was {how.description}."
    yield from links.methods(result)
    if result.held_out.groups is not None and "time" not in schema.role_names:
        yield "Rows of one group were kept on one side of every split."
    if "weight" in schema.role_names:
        yield f"Rows were weighted by {named(schema.role_names['weight'])}."
    if "exposure" in schema.role_names:
        exposure = named(schema.role_names["exposure"])
        yield f"Models were fitted to the rate per unit of {exposure}, weighted by that exposure."
    if (horizon := result.target.horizon) is not None:
        yield (
            f"The outcome was the event by a follow-up time of {number(horizon)}. Rows censored "
            "earlier were accounted for by inverse probability of censoring weights, from the "
            "Kaplan-Meier curve of each training set for fitting, and of the scored rows for "
            "scoring."
        )
    if directions := wording.directions(schema):
        yield f"Every model had monotone constraints. {directions}"
    steps = "tuning, calibration" if result.target.labels else "tuning"
    yield (
        f"Imputation, encoding, scaling, {steps} and the choice of learner used only the training "
        "part of each split, so that the resampled estimate is of the whole procedure."
    )
    yield f"The final model, {wording.saved_model(result)}, was refitted after that choice."
    if result.tested is not None:
        yield f"It was then scored on a separate table of {counted(len(result.tested), 'row')}."
    estimates, kind = (
        result.headline.estimates,
        "prediction interval" if result.on_unlabelled else "CI",
    )
    figures = [
        f"{wording.lowered(result.assessment.titles[name])} {value_of(estimates[name])}"
        + f" (95% {kind} {interval(estimates[name])})" * (estimates[name].low is not None)
        for name in wording.leading_measures(result.held_out, result.measure, estimates)
    ]
    where = f" on {wording.estimated_rows(result)}" * bool(result.on_unlabelled)
    yield f"Its estimated performance{where} was {joined(figures)}."


def columns(schema: Schema) -> Folded:
    """The columns as they were read."""
    kinds = Counter(column.kind.value for column in schema.columns)
    kinds.update({"sparse": schema.sparse_width} if schema.sparse_width else {})
    shown = schema.columns[:MOST_COLUMNS]
    rows = [[short(column.name, 80), column.kind.value, _detail(column)] for column in shown]
    hidden = len(schema.columns) - len(shown)
    return Folded(
        f"The columns as read: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items())}",
        [
            Table(["Column", "Kind", ""], rows, words=(1, 2)),
            Bullets([f"And {hidden:,} more, which outsample inspect lists."] * bool(hidden)),
        ],
    )


def _detail(column: Column) -> str:
    if not column.is_feature:
        return "not used"
    if encoder := column.encoder:
        return f"{encoder.width:,} numbers from {encoder.title}, digest {encoder.digest[:12]}"
    if column.exposure or column.direction:
        return {1: "increasing", -1: "decreasing", 0: "the exposure"}[column.direction]
    return listing((short(level, 30) for level in column.levels), 6) or column.unit
