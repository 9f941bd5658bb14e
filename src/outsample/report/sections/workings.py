"""What the model uses, and where it fails."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice

from outsample.data.target import Target
from outsample.data.words import counted
from outsample.explain.explanation import Importance, Miss, Readable
from outsample.learners.trees.rules import rules
from outsample.numerals import decimals_for, figure, interval, percent
from outsample.report import equation, wording
from outsample.report.blocks import (
    Block,
    Cell,
    Code,
    Figures,
    Folded,
    Heading,
    Paragraph,
    Table,
    bars,
    long_table,
)
from outsample.report.plots.dependence import dependence
from outsample.report.plots.model import model
from outsample.report.plots.tree import tree
from outsample.report.sections.levels import by_level
from outsample.report.sections.linear import linear
from outsample.report.sections.reasons import reasons
from outsample.report.text import joined, named, short
from outsample.study.result import Result
from outsample.tasks import task_of


def uses(result: Result, show_rows: bool) -> Iterator[Block]:
    if (explanation := result.explanation) is None:
        return
    if explanation.importance and explanation.importance.columns_in_all > 1:
        yield from _importance(result, explanation.importance)
    yield from reasons(result, show_rows)
    if panels := dependence(result):
        yield Heading("How the prediction moves")
        yield Paragraph(
            "The mean prediction as one column is varied and the others stay as they are "
            "(partial dependence). It shows what the model does, not what causes what."
        )
        yield Figures(panels)
    if explanation.readable:
        yield from _readable(result, explanation.readable)


def failures(result: Result, show_rows: bool) -> Iterator[Block]:
    if result.explanation:
        if result.resampled:
            yield Paragraph("These figures are from resampling, not from the test table.")
        yield from by_level(result.breakdowns, result.resampled or result.assessment)
        yield from worst(result.target, result.explanation.misses, show_rows)


def worst(target: Target, misses: Sequence[Miss], show_rows: bool) -> Iterator[Block]:
    if not misses:
        return
    if not show_rows:
        yield Paragraph("To see the worst-predicted rows here, add --show-rows.", "note")
        return
    yield Heading("The worst-predicted rows")
    yield Paragraph("They are worth a look: such rows often hold a slip or a wrong label.")
    task = task_of(target)
    said = {"share": percent, "amount": figure, "place": "{:.0f}".format}[task.miss_unit]
    rows = [
        [
            str(miss.row),
            *(short(words, 30) for words in (miss.truth, miss.predicted)),
            said(miss.amount),
            *(short(cell, 160 if len(miss.cells) < 3 else 40) for cell in miss.cells.values()),
        ]
        for miss in misses
    ]
    long = [at for at, cells in enumerate(zip(*rows, strict=True)) if max(map(len, cells)) > 20]
    columns = [short(name, 30) for name in misses[0].cells]
    head = ["Row", "True", *task.miss_titles, *columns]
    if not any(miss.thumbnail for miss in misses):
        yield Table(head, rows, words=long)
        return
    pictures = (Cell(f"Row {m.row}", picture=m.thumbnail) if m.thumbnail else "" for m in misses)
    shown = [[row[0], picture, *row[1:]] for row, picture in zip(rows, pictures, strict=True)]
    yield Table([head[0], "Picture", *head[1:]], shown, words=[1, *(at + 1 for at in long)])


def _importance(result: Result, found: Importance) -> Iterator[Block]:
    harms = {name: harm for name, harm in found.harms.items() if harm.value != 0}
    title = wording.lowered(wording.measure_title(result))
    clear = [(harm.low or 0) > 0 for harm in harms.values()]
    leading = [named(name) for name in compress(harms, clear)][:3]
    yield Heading("Which columns matter")
    yield Paragraph(
        (f"It leans most on {joined(leading)}. " if leading else "No one column clearly matters. ")
        + f"Each column was shuffled among {found.rows:,} held-out rows, to see how much worse the "
        f"{title} gets (permutation importance). Columns that say the same thing can cover for "
        "each other."
    )
    places, spans = decimals_for(islice(harms.values(), 3)), bars([*harms.values()], 0, clear)
    rows = [
        [short(name, 80), span, Cell(figure(harm.value, places), interval(harm, places))]
        for (name, harm), span in zip(harms.items(), spans, strict=True)
    ]
    yield from long_table(["Column", "", f"Harm to {title}"], rows)
    notes = [f"The model was refitted for this on up to {found.training_rows:,} other rows."]
    if (shuffled := len(found.harms)) < found.columns_in_all:
        notes.append(f"A first pass picked {shuffled} of the {found.columns_in_all:,} columns.")
    if idle := shuffled - len(harms):
        notes.append(f"{counted(idle, 'column')} made no difference.")
    yield Paragraph(" ".join(notes), "note")


def _readable(result: Result, readable: Readable) -> Iterator[Block]:
    whose = equation.whose(result, readable.learner)
    if readable.words:
        yield Heading("Telling words")
        rows = [[label, ", ".join(words)] for label, words in readable.words.items()]
        yield Table(["Points to", "Words, the strongest first"], rows, words=[1])
    printed = readable.printout
    if readable.tree:
        yield Heading("The tree")
        yield Paragraph(whose, "note")
        yield Figures(tree(result))
        if not printed or not printed.lines:
            whole = readable.tree.leaves == readable.leaves
            summary = "Its rules" if whole else "The top of its rules (model.rules() has them all)"
            yield Folded(summary, [Code(rules(readable.tree).split("\n"))])
    elif readable.linear:
        yield Heading("Coefficients")
        yield Paragraph(whose, "note")
        yield from linear(readable.linear)
    elif printed:
        yield Heading(printed.title)
        yield Paragraph(whose, "note")
        yield Figures(model(result))
    if printed and printed.lines:
        summary = f"{printed.title} in full: {counted(printed.size, printed.unit)}"
        more = Paragraph("model.rules() adds what it does with gaps and wild cells.", "note")
        yield Folded(summary, [Code(str(printed).split("\n")), more])
