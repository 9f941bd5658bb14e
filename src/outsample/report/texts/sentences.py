"""Key sentences for a terminal and a page: the method, how well it does, and some extracts."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath

from outsample.data.words import counted
from outsample.numerals import figure, with_interval
from outsample.report import html
from outsample.report.blocks import (
    Bar,
    Block,
    Bullets,
    Cell,
    Folded,
    Heading,
    Paragraph,
    Section,
    Table,
    bars,
)
from outsample.report.opening import ANY_STUDY, Opening, settle, using
from outsample.report.screen import Screen
from outsample.report.sections.answer import notes
from outsample.report.sections.leaderboard import ALSO_THE_CHOOSING
from outsample.report.sections.predictions import estimate_cell
from outsample.report.terminal import parts
from outsample.report.text import one_line, short
from outsample.summarising.result import Comparison, SentencesResult

IN_A_TERMINAL, ON_A_PAGE = 3, 50  # documents
LONGEST_SENTENCE = 300  # in a terminal
METHODS = {
    "first": "their place at the start",
    "centroid": "likeness to the centroid",
    "lexrank": "LexRank",
    "pairwise": "a linear ranker",
    "lambdamart": "LambdaMART",
}
MEANING = (
    "ROUGE-1 is the F score of the words shared with the summary, and ROUGE-2 that of pairs of "
    "words. A beaten method is behind the choice on both, beyond noise."
)


def sentences_screen(result: SentencesResult, folder: Path | None) -> Screen:
    opened = _opening(result, folder)
    screen = parts.opening(opened)
    if result.comparison:
        screen.table(_leaderboard(result.comparison), ["dim", "bold"])
        screen.say(MEANING, "dim")
        screen.gap()
    for row, sentences in islice(_extracts(result), IN_A_TERMINAL):
        shown = (short(one_line(sentence), LONGEST_SENTENCE) for sentence in sentences)
        screen.item(f"Row {row}", shown)
    screen.gap()
    screen.item("Rows", [_rows(result)])
    parts.notes(screen, result.findings)
    parts.saved_files(screen, folder, opened, Sentences="sentences.csv")
    return screen


def sentences_page(result: SentencesResult, show_rows: bool) -> str:
    hidden = Paragraph("They are in sentences.csv. To see them here, add --show-rows.", "note")
    sections = [
        Section("Key sentences", [*_quoted(result, ON_A_PAGE)] if show_rows else [hidden]),
        Section("Leaderboard", [*_compared(result)]),
        Section("Method", [Bullets([_rows(result), f"Seed: {result.seed}."])]),
    ]
    subject = f"{PurePath(result.source).name} · {counted(len(result.sentences), 'row')}"
    return html.page(subject, _opening(result, ANY_STUDY), [*notes(result.findings)], sections)


def sentences_notebook(result: SentencesResult) -> str:
    details = [*_compared(result), *_quoted(result, IN_A_TERMINAL), *notes(result.findings)]
    return html.fragment(_opening(result, None), details)


def _opening(result: SentencesResult, folder: Path | None) -> Opening:
    advice = settle(result.findings, "run sentences again")
    evidence = [_conclusion(result), *_against_the_first(result)]
    return Opening(_headline(result), evidence, result.findings, (), advice, using(folder))


def _against_the_first(result: SentencesResult) -> Iterator[str]:
    for entry in result.comparison.leaderboard if result.comparison else ():
        if entry.method == "first" != result.chosen.method:
            single, pairs = (figure(each.value, 3) for each in entry.estimate.values())
            yield f"Taking the first sentences gets {single} and {pairs}."


def _headline(result: SentencesResult) -> str:
    chosen = result.chosen
    return f"{counted(chosen.n, 'sentence')} of each document, by {METHODS[chosen.method]}"


def _conclusion(result: SentencesResult) -> str:
    if result.comparison is None:
        return "Nothing was measured. To compare methods, name a column of summaries with --truth."
    single, pairs = map(with_interval, result.comparison.estimate.values())
    return f"On new documents, expect a ROUGE-1 of {single} and a ROUGE-2 of {pairs}."


def _rows(result: SentencesResult) -> str:
    words = f'{counted(len(result.sentences), "document")} in "{result.column}".'
    if empty := sum(not sentences for sentences in result.sentences):
        words += f" No sentence was found in {empty:,}."
    if compared := result.comparison:
        words += f' Methods were compared on {compared.rows:,}, against "{compared.column}".'
    return words


def _leaderboard(comparison: Comparison) -> list[list[str]]:
    rows = [["method", "ROUGE-1", "ROUGE-2", "beaten"]]
    for entry in comparison.leaderboard:
        figures = (figure(each.value, 3) for each in entry.estimate.values())
        rows.append([entry.method, *figures, "yes" if entry.beaten else "no"])
    return rows


def _compared(result: SentencesResult) -> Iterator[Block]:
    if result.comparison is None:
        return
    board = result.comparison.leaderboard
    firsts = [next(iter(entry.estimate.values())) for entry in board]
    rows: list[list[str | Cell | Bar]] = [
        [
            Cell(
                each.method, "beaten" * each.beaten, "saved" * (each.method == result.chosen.method)
            ),
            span,
            *map(estimate_cell, each.estimate.values()),
        ]
        for each, span in zip(board, bars(firsts, None, [not e.beaten for e in board]), strict=True)
    ]
    yield Paragraph("Each method's scores on held-out documents, with their 95% intervals.")
    yield Table(["Method", "", "ROUGE-1", "ROUGE-2"], rows)
    yield Paragraph(f"{MEANING} {ALSO_THE_CHOOSING}", "note")


def _extracts(result: SentencesResult) -> Iterator[tuple[int, tuple[str, ...]]]:
    rows = zip(result.row_numbers, result.sentences, strict=True)
    return ((int(row), sentences) for row, sentences in rows if sentences)


def _quoted(result: SentencesResult, most: int) -> Iterator[Block]:
    blocks = [
        block
        for row, sentences in islice(_extracts(result), most)
        for block in (Heading(f"Row {row}"), Bullets([*map(one_line, sentences)]))
    ]
    yield from blocks[: 2 * IN_A_TERMINAL]
    if more := blocks[2 * IN_A_TERMINAL :]:
        yield Folded(f"{len(more) // 2} more", more)
    if len(result.sentences) > most:
        yield Paragraph(f"These are the first {most} documents.", "note")
