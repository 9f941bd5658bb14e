"""Topics for a terminal and a page: the answer first, and then its evidence."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from outsample.data.words import counted
from outsample.numerals import figure, number, percent
from outsample.report import html
from outsample.report.blocks import (
    Block,
    Bullets,
    Cell,
    Figures,
    Folded,
    Heading,
    Paragraph,
    Section,
    Table,
)
from outsample.report.clustering.page import against_truth
from outsample.report.clustering.wording import agreement
from outsample.report.opening import ANY_STUDY, Opening, settle, using
from outsample.report.plots.marks import points, reference
from outsample.report.plots.panel import Axis, Panel
from outsample.report.screen import Screen
from outsample.report.sections.answer import notes
from outsample.report.terminal import parts
from outsample.report.text import one_line, short
from outsample.topic_models.result import LEAST_ERRORS, LEAST_STABILITY, Candidate, TopicsResult

MOST_TOPICS, MOST_KS, LONGEST_SENTENCE = 12, 6, 150  # in a terminal
MEANINGS = (
    "Gain: how much better the topics predict the hidden words of held-out documents than one "
    "topic does, in log likelihood for each word.",
    "Stability: each half of the documents is fitted alone. This is the correlation of the two "
    "fits' shares, for the topic that repeats worst.",
)
RULE = (
    f"Clear topics gain over {number(LEAST_ERRORS)} standard errors, with a stability of at least "
    f"{number(LEAST_STABILITY)}. Of those, the highest gain is chosen."
)


def topics_screen(result: TopicsResult, folder: Path | None) -> Screen:
    opened, chosen = _opening(result, folder), result.chosen
    screen = parts.opening(opened)
    for place, topic in enumerate(result.topics[:MOST_TOPICS] if chosen.k > 1 else ()):
        screen.say(f"{percent(topic.share)}. {', '.join(topic.words)}", lead=f"Topic {place}: ")
        for sentence in topic.sentences[:1]:
            screen.say(short(one_line(sentence), LONGEST_SENTENCE), "dim", "  ")
    if hidden := len(result.topics[MOST_TOPICS:]):
        screen.say(f"{hidden} more in the report, or add --json.", "dim")
    screen.gap()
    nearest = sorted(result.candidates, key=lambda each: abs(each.k - chosen.k))[:MOST_KS]
    if shown := [each for each in result.candidates if each in nearest]:
        screen.table(_evidence_table(shown), ["dim", *("bold" * (c == chosen) for c in shown)])
        screen.say(RULE, "dim")
        screen.gap()
    screen.item("Truth", [agreement(result.truth)] if result.truth else [])
    screen.item("Rows", [_rows(result)])
    parts.notes(screen, result.findings)
    parts.saved_files(screen, folder, opened, Shares="topics.csv")
    return screen


def topics_page(result: TopicsResult, show_rows: bool) -> str:
    sections = [
        Section("Topics", [*_topics(result), *_sentences(result, show_rows)]),
        Section("Leaderboard", [*_evidence(result)]),
        Section("Performance", [*against_truth(result.truth, "topic")]),
        Section("Method", [Bullets([_rows(result), f"Seed: {result.seed}."])]),
    ]
    subject = f"{PurePath(result.source).name} · {counted(len(result.labels), 'row')}"
    return html.page(subject, _opening(result, ANY_STUDY), [*notes(result.findings)], sections)


def topics_notebook(result: TopicsResult) -> str:
    details = [*_topics(result), *_sentences(result, True), *against_truth(result.truth, "topic")]
    return html.fragment(_opening(result, None), [*details, *notes(result.findings)])


def _opening(result: TopicsResult, folder: Path | None) -> Opening:
    chosen, advice = result.chosen, settle(result.findings, "run topics again")
    unclear = chosen.k > 1 and not chosen.clear
    if chosen.k == 1 and result.candidates and not result.fixed_k:
        advice = advice or "To see some topics anyway, give --k."
    return Opening(
        _headline(result),
        [_conclusion(result)],
        result.findings,
        ["Other documents may give other topics." * unclear],
        advice,
        using(folder),
        sound=not unclear,
    )


def _headline(result: TopicsResult) -> str:
    chosen = result.chosen
    if chosen.k == 1:
        return "One topic, as asked" if result.fixed_k else "No clear topics"
    return f"{chosen.k} topics, by {chosen.method.upper()}{', but not clear' * (not chosen.clear)}"


def _conclusion(result: TopicsResult) -> str:
    if result.chosen.clear:
        return "They predict held-out documents better than one topic does, and each repeats."
    if result.chosen.k > 1:
        return "They are given as asked, but held-out documents do not bear all of them out."
    if result.fixed_k:
        return "Nothing was compared."
    if not result.candidates:
        return "The documents share too few words, so the answer is k = 1."
    return (
        "No topics that were tried both predict held-out documents and repeat, so the answer is "
        "k = 1."
    )


def _rows(result: TopicsResult) -> str:
    documents = f'{counted(len(result.labels), "document")} in "{result.column}".'
    compared = f" Methods were compared on {result.compared_rows:,} distinct ones, in two halves."
    return documents + compared * bool(result.candidates)


def _evidence_table(candidates: Sequence[Candidate]) -> list[list[str]]:
    def row(each: Candidate) -> list[str]:
        figures = figure(each.gain, 3), figure(each.gain_error, 3), figure(each.stability, 2)
        return [each.method, str(each.k), *figures, "yes" if each.clear else "no"]

    return [["method", "k", "gain", "error", "stability", "clear"], *map(row, candidates)]


def _topics(result: TopicsResult) -> Iterator[Block]:
    if result.chosen.k > 1:
        rows = [[str(n), percent(t.share), ", ".join(t.words)] for n, t in enumerate(result.topics)]
        yield Table(["Topic", "Share", "Words"], rows, words=[2])


def _sentences(result: TopicsResult, show_rows: bool) -> Iterator[Block]:
    if result.chosen.k == 1:
        return
    if not show_rows:
        yield Paragraph("To see each topic's most telling sentences here, add --show-rows.", "note")
        return
    for place, topic in enumerate(result.topics):
        yield Heading(f"Topic {place}: {', '.join(topic.words[:3])}")
        yield Bullets([*map(one_line, topic.sentences)])


def _evidence(result: TopicsResult) -> Iterator[Block]:
    if result.candidates:
        head, *rows = _evidence_table(result.candidates)
        tagged: list[list[str | Cell]] = [
            [Cell(method, tag="saved" * (each == result.chosen)), *rest]
            for each, (method, *rest) in zip(result.candidates, rows, strict=True)
        ]
        head = [name if name == "k" else name.capitalize() for name in head]
        yield from (Heading("Choosing the method and the number of topics"), Paragraph(RULE))
        if panels := [*_gains(result)]:
            yield Figures(panels)
        pairs = zip(result.candidates, tagged, strict=True)
        if leading := [row for each, row in pairs if each.clear or each == result.chosen]:
            yield Table(head, leading, minor=[3])
        if len(leading) < len(tagged):
            yield Folded("Every method and k", [Table(head, tagged, minor=[3])])
        yield Bullets(MEANINGS)


def _gains(result: TopicsResult) -> Iterator[Panel]:
    """Where the gain levels off, and where the topics stop repeating."""
    if len({each.k for each in result.candidates}) < 2:
        return
    gains, stabilities = [], []
    for at, method in enumerate(dict.fromkeys(each.method for each in result.candidates)):
        own = sorted(
            (c.k, c.gain, c.stability or 0) for c in result.candidates if c.method == method
        )
        ks, gain, stability = zip(*own, strict=True)
        gains.append(points(at, ks, gain, method, width=1.5))
        stabilities.append(points(at, ks, stability, method, width=1.5))
    x, tried = Axis("Topics", whole=True), [each.k for each in result.candidates]
    least = reference([min(tried), max(tried)], [LEAST_STABILITY] * 2)
    yield Panel(
        "Held-out gain", "Higher is better, if the topics also repeat.", gains, x, Axis("Gain")
    )
    repeating = "Below the dotted line, some topic does not repeat."
    yield Panel("Stability", repeating, [least, *stabilities], x, Axis("Correlation"))
