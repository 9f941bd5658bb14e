"""Several models on the same rows: their leaderboard, and the tests between them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from outsample.inference.estimates import Estimate
from outsample.numerals import decimals_for, figure, interval, p_value
from outsample.report import conclusions, wording
from outsample.report.blocks import (
    Block,
    Cell,
    Folded,
    Heading,
    Paragraph,
    Table,
    bars,
    long_table,
)
from outsample.report.sections.predictions import estimate_cell
from outsample.report.text import short

if TYPE_CHECKING:
    from outsample.inference.comparisons import Comparison
    from outsample.scoring.scoreboard import Scoreboard

MOST_PAIRED = 4  # models; of more, only the best is set against each other one


def leaderboard(board: "Scoreboard") -> Iterator[Block]:
    if board.measures:
        yield from _ranking(board)
    if board.comparisons:
        yield from _tests(board)


def for_each(
    board: "Scoreboard", names: Iterable[str], blocks_of: Callable[[str], Iterable[Block]]
) -> Iterator[Block]:
    """The best model's blocks are open, and the others' are folded away."""
    found = {name: [*blocks_of(name)] for name in board.ranked if name in names}
    for place, name in enumerate(name for name in found if found[name]):
        if len(board.models) == 1:
            yield from found[name]
        else:
            yield Folded(short(name, 120), found[name], open=not place)


def _ranking(board: "Scoreboard") -> Iterator[Block]:
    main, ranked = board.measures[0], board.ranked
    columns = {
        measure.title: [
            board.models[name].estimate.get(measure.name, Estimate(None)) for name in ranked
        ]
        for measure in board.measures[:3]
    }
    first, *others = columns.values()
    standing = {**dict.fromkeys(board.tied_on(main), "tied"), ranked[0]: "best"}
    spans, places = bars(first, None, [name in standing for name in ranked]), decimals_for(first)
    rows = [
        [
            Cell(short(name, 120), standing.get(name, "")),
            spans[at],
            Cell(figure(first[at].value, places), interval(first[at], places)),
            *(figure(each[at].value, decimals_for(each)) for each in others),
        ]
        for at, name in enumerate(ranked)
    ]
    yield Paragraph(
        f"Each model's {wording.lowered(main.title)}, with its 95% interval. "
        f"{'Higher' if main.greater_is_better else 'Lower'} is better. Those marked as tied cannot "
        "be told from the best by the paired tests, which are keener than the intervals."
    )
    yield Table(["Model", "", *columns], rows, minor=(3, 4))


def _tests(board: "Scoreboard") -> Iterator[Block]:
    """The better model of a pair comes first, and so do the pairs of the best."""
    yield Heading("Paired tests")
    yield Paragraph(
        "The first model's figure less the second's, on the same rows, with its 95% interval. "
        "Each p allows for the number of pairs (Holm's method)."
    )
    places = {name: place for place, name in enumerate(board.ranked)}
    turned = (
        each if places[each.a] < places[each.b] else _turned(each) for each in board.comparisons
    )
    wanted = (each for each in turned if len(places) <= MOST_PAIRED or not places[each.a])
    shown = sorted(wanted, key=lambda each: (places[each.a], places[each.b]))
    rows: list[list[str | Cell]] = [
        [
            Cell(short(each.a, 120), f"less {short(each.b, 120)}"),
            Cell(conclusions.compared_on(board, each), each.test),
            estimate_cell(each.difference),
            p_value(each.p_adjusted),
        ]
        for each in shown
    ]
    yield from long_table(["Models", "Measure and test", "Difference", "p"], rows, words=[1])
    yield Paragraph("The other pairs are in --json." * (len(rows) < len(board.comparisons)), "note")


def _turned(pair: "Comparison") -> "Comparison":
    gap = pair.difference
    value, low, high = (each and -each for each in (gap.value, gap.high, gap.low))
    return replace(pair, a=pair.b, b=pair.a, difference=Estimate(value, low, high))
