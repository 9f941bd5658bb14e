"""How good some predictions are: the measures, the confusion matrix and the curves."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.measures.confusion import Confusion
from outsample.numerals import count, interval, percent, value_of, with_interval
from outsample.report.blocks import (
    Block,
    Bullets,
    Cell,
    Figures,
    Folded,
    Heading,
    Matrix,
    Paragraph,
    Table,
    wide_table,
)
from outsample.report.plots import CURVES
from outsample.report.plots.confusion import MOST_COUNTED, confusion, row_shares, shades
from outsample.report.plots.judged import MOST_CURVES, Judged
from outsample.report.plots.panel import COLOURS
from outsample.report.risks import risks
from outsample.report.text import named, short
from outsample.report.wording import counting
from outsample.tasks import task_of

CONFUSION = "Confusion matrix"
FEW_CLASSES = 6  # whose matrix has room for shares
MOST_MISTAKES = 8
MOST_EXPLAINED, MOST_ACROSS = 3, 5  # models in one table of measures
MOST_CLASSES = 300  # in the table of classes, which then has the weakest
PER_CLASS = ("recall", "precision", "specificity", "f1", "auc")

MEANINGS = {
    "accuracy": "the share of rows predicted rightly",
    "error": "the share of rows predicted wrongly",
    "balanced_accuracy": "accuracy if every class were equally common",
    "kappa": "agreement beyond chance: 0 is guessing, 1 is perfect",
    "weighted_kappa": "kappa in which a miss counts by the square of its steps",
    "steps_error": "the mean number of classes between the true and the predicted one",
    "precision": "of the rows predicted to be so, the share that are",
    "recall": "of the rows of a class, the share found (sensitivity)",
    "specificity": "of the other rows, the share cleared",
    "f1": "precision and recall in one figure",
    "mcc": "the correlation of predicted and true classes",
    "flagged": "the share of rows predicted positive",
    "lift": "how many times as common positives are among the flagged rows as among all",
    "ks": "the widest gap, at any threshold, between the shares of the two classes flagged",
    "calibration_slope": "1 is ideal; below it, the probabilities are too extreme",
    "calibration_intercept": "0 is ideal; above it, the probabilities are too low",
    "observed_expected": "positive rows over the number predicted; 1 is ideal",
    "auc": "how well scores order the rows: 0.5 is guessing, 1 is perfect",
    "average_precision": "precision, averaged over every level of recall",
    "log_loss": "how surprising the truth was, given the probabilities; lower is better",
    "brier": "the squared error of the probabilities; lower is better",
    "cost": "the mean cost of a row; lower is better",
    "mse": "the mean squared error",
    "rmse": "the root of the mean squared error, in the target's units",
    "mae": "the mean size of an error, in the target's units",
    "r2": "the share of the variation that is explained",
    "mape": "the mean size of an error as a share of the true value: 0.1 is 10%",
    "rmsle": "RMSE of log(1 + value), which is about the typical relative error",
    "poisson_deviance": "the misfit of predicted counts or amounts; lower is better",
    "ndcg": "the worth of the top rows, as a share of the best possible",
    "map": "precision at each relevant row, averaged",
    "precision@": "the share of the top rows that are relevant",
    "mrr": "1 over the place of the first relevant row",
}


def estimate_cell(estimate: Estimate | None) -> Cell:
    return Cell("") if estimate is None else Cell(value_of(estimate), interval(estimate))


def measures(assessments: Mapping[str, Assessment], caveats: Sequence[str] = ()) -> Iterator[Block]:
    """Every measure with its 95% interval, and a column for each assessment."""
    titles = {name: title for each in assessments.values() for name, title in each.titles.items()}
    rows: list[list[str | Cell]] = [
        [title, *(estimate_cell(each.estimates.get(name)) for each in assessments.values())]
        for name, title in titles.items()
    ]
    head, last = ["Measure", *(short(name, 120) for name in assessments)], len(assessments) + 1
    yield Heading("All measures")
    if len(assessments) > MOST_EXPLAINED:
        tables = [*wide_table(Table(head, rows), MOST_ACROSS)]
        yield Folded(f"Of all {len(assessments)} models, the best first", tables)
    else:
        for row, named_title in zip(rows, titles.items(), strict=True):
            row.append(Cell("", _meaning(*named_title)))
        yield Table([*head, ""], rows, words=[last], minor=[last])
    yield Bullets(caveats)


def mistakes(judged: Judged) -> Iterator[Block]:
    """For one model with labels."""
    [name] = judged.models
    if blocks := [*confusion_of(judged, name)]:
        yield from (Heading(CONFUSION), *blocks)


def confusion_of(judged: Judged, name: str) -> Iterator[Block]:
    """The confusion matrix of one of the models, and the figures of each class."""
    assessment, rows = judged.assessments[name], judged.models[name]
    if (matrix := assessment.confusion) is None:
        return
    yield Paragraph(
        "Rows by their true and predicted class, shaded by their share of the true class. Kappa, "
        f"the agreement beyond chance, is {with_interval(assessment.estimates['kappa'])}. "
        + counting(matrix, rows)
    )
    if len(matrix.labels) <= MOST_COUNTED:
        yield _matrix(matrix)
    else:
        yield Figures(confusion(Judged.one(judged.target, rows, assessment)))
    if len(matrix.labels) > FEW_CLASSES:
        yield from _commonest(matrix)
    yield from _classes(assessment, matrix, task_of(judged.target).ordered)


def curves(judged: Judged, repeats: int = 1) -> Iterator[Block]:
    """Of a study's `repeats`, only the first is drawn."""
    if not (panels := [panel for plot in CURVES for panel in plot(judged)]):
        return
    target, notes = judged.target, []
    if target.labels:
        yield Heading("ROC, precision-recall and calibration")
        whose = "each class against the rest"
        if len(target.labels) > MOST_CURVES:
            whose = f"each of the {MOST_CURVES} commonest classes against the rest"
        whose += ", with the weakest named" * (len(target.labels) > len(COLOURS))
        if target.positive is not None:
            whose = f"the class {named(target.labels[target.positive])}"
        yield Paragraph(f"For {whose}. Dotted lines show guessing or, for calibration, the ideal.")
        if any(rows.several_folds for rows in judged.models.values()):
            notes.append(
                "ROC curves are averaged over the folds, as the AUC is. The rest pool them."
            )
    elif task_of(target).predicts_amounts:
        yield Heading("Predictions and residuals")
    if repeats > 1:
        notes.append(f"The plots show the first of {repeats} repeats, and the measures their mean.")
    yield Figures(panels)
    yield Paragraph(" ".join(notes), "note")
    worth = [
        Paragraph(f"{named(name)}: " * (len(judged.models) > 1) + words)
        for name, rows in judged.models.items()
        if (words := risks(judged.assessments[name], rows))
    ]
    many = len(worth) > MOST_EXPLAINED
    yield from [Folded("Calibration and net benefit of each", worth)] if many else worth


def _meaning(name: str, title: str) -> str:
    name = name.partition("@")[0]
    return MEANINGS.get(name + "@" * ("@" in title)) or MEANINGS.get(name, "")


def _matrix(matrix: Confusion) -> Matrix:
    few, shares = len(matrix.labels) <= FEW_CLASSES, row_shares(matrix)
    cells = [
        [
            Cell(count(rows), percent(share) if rows and few else "", shade=int(shade))
            for rows, share, shade in zip(*row, strict=True)
        ]
        for row in zip(matrix.counts, shares, shades(shares), strict=True)
    ]
    return Matrix([short(label, 80) for label in matrix.labels], cells)


def _commonest(matrix: Confusion) -> Iterator[Block]:
    wrong, shares = matrix.counts * (1 - np.eye(len(matrix.labels))), row_shares(matrix)
    worst = np.argsort(-wrong, axis=None, kind="stable")[:MOST_MISTAKES]
    rows = [
        [
            short(matrix.labels[true], 80),
            short(matrix.labels[said], 80),
            count(wrong[true, said]),
            percent(shares[true, said]),
        ]
        for true, said in zip(*np.unravel_index(worst, wrong.shape), strict=True)
        if wrong[true, said]
    ]
    if rows:
        yield Paragraph("The commonest mistakes:")
        yield Table(["True", "Predicted", "Rows", "Of its class"], rows, words=[1])


def _classes(assessment: Assessment, matrix: Confusion, ordered: bool) -> Iterator[Block]:
    if not (by_label := assessment.per_class):
        return
    names = [name for name in PER_CLASS if name in next(iter(by_label.values()))]
    sizes = dict(zip(matrix.labels, matrix.counts.sum(axis=1), strict=True))
    many = len(by_label) > (MOST_CLASSES if ordered else MOST_COUNTED)
    order = sorted(by_label, key=lambda label: by_label[label]["recall"].value or 0)
    rows: list[list[str | Cell]] = [
        [
            short(label, 80),
            count(sizes[label]),
            *(estimate_cell(by_label[label][name]) for name in names),
        ]
        for label in (order[:MOST_CLASSES] if many else by_label)
    ]
    table = Table(
        ["Class", "Rows", *(assessment.titles[name] for name in names)], rows, minor=(4, 5, 6)
    )
    if many:
        yield Folded(f"{len(rows)} classes, the hardest to find first", [table])
    else:
        yield from (Paragraph("Each class against the rest:"), table)
