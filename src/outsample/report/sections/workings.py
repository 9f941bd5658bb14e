"""What the model uses, and where it fails."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, islice

from outsample.data.target import Target
from outsample.data.words import counted
from outsample.explain.explanation import Importance, Miss, Readable
from outsample.learners.trees.rules import rules
from outsample.numerals import count, decimals_for, figure, interval, percent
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

_AMOUNTS: dict[str, Callable[[float], str]] = {"share": percent, "amount": figure, "place": count}


def uses(result: Result, show_rows: bool) -> Iterator[Block]:
    if (explanation := result.explanation) is None:
        return
    if explanation.importance and explanation.importance.columns_in_all > 1:
        yield from _importance(result, explanation.importance)
        yield from reasons(result, show_rows)
    if panels := dependence(result):
        yield Heading("Partial dependence: how the prediction moves")
        yield Paragraph(
            "The mean prediction as one column is varied and the others stay as they are. "
            "It shows what the model does, not what causes what."
        )
        yield Figures(panels)
    if explanation.readable:
        yield from _readable(result, explanation.readable)


def failures(result: Result, show_rows: bool) -> Iterator[Block]:
    if result.explanation:
        if result.resampled and (result.breakdowns or show_rows):
            yield Paragraph("These figures are from resampling, not from the test table.")
        yield from by_level(result.breakdowns, result.resampled or result.assessment)
        yield from worst(result.target, result.explanation.misses, show_rows)


def unlisted(show_rows: bool) -> Paragraph:
    return Paragraph("To see the worst-predicted rows, add --show-rows." * (not show_rows), "note")


def worst(target: Target, misses: Sequence[Miss], show_rows: bool) -> Iterator[Block]:
    if not misses or not show_rows:
        return
    yield Heading("The worst-predicted rows")
    yield Paragraph("They are worth a look: such rows often hold a slip or a wrong label.")
    task = task_of(target)
    said = _AMOUNTS[task.miss_unit]
    rows: list[list[str | Cell]] = [
        [
            f"Row {miss.row}",
            *(short(words, 60) for words in (miss.truth, miss.predicted)),
            said(miss.amount),
            Cell("", _cells(miss)),
        ]
        for miss in misses
    ]
    head = ["", "True", *task.miss_titles, "Cells" * bool(misses[0].cells)]
    words = [1, 2, 4]
    if any(miss.thumbnail for miss in misses):
        for row, miss in zip(rows, misses, strict=True):
            row.insert(1, Cell(f"Row {miss.row}", picture=miss.thumbnail) if miss.thumbnail else "")
        head, words = [head[0], "Picture", *head[1:]], [1, 2, 3, 5]
    yield Table(head, rows, words)


def _cells(miss: Miss) -> str:
    room = 160 if len(miss.cells) < 3 else 40
    return "; ".join(
        f"{short(name, 60)} = {short(cell, room)}" for name, cell in miss.cells.items()
    )


def _importance(result: Result, found: Importance) -> Iterator[Block]:
    harms = {name: harm for name, harm in found.harms.items() if harm.value != 0}
    title = wording.lowered(wording.measure_title(result))
    clear = [(harm.low or 0) > 0 for harm in harms.values()]
    leading = [named(name) for name in compress(harms, clear)][:3]
    yield Heading("Permutation importance: which columns matter")
    yield Paragraph(
        (f"It leans most on {joined(leading)}. " if leading else "No one column clearly matters. ")
        + f"Each column was shuffled among {found.rows:,} held-out rows, to see how much worse the "
        f"{title} gets. Columns that say the same thing can cover for "
        "each other."
    )
    places, spans = decimals_for(islice(harms.values(), 3)), bars([*harms.values()], 0, clear)
    rows = [
        [short(name, 80), span, Cell(figure(harm.value, places), interval(harm, places))]
        for (name, harm), span in zip(harms.items(), spans, strict=True)
    ]
    yield from long_table(["Column", "", f"Harm to {title}"], rows)
    notes = [
        f"The model was refitted for this on up to {found.training_rows:,} other rows, so it may "
        "use columns that the saved one does not."
    ]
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
        yield Heading("Decision tree")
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
