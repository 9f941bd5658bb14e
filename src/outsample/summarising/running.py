"""Key sentences from start to end: compare if there are summaries, refit, and extract."""

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells
from outsample.data.documents import Documents, copies_of
from outsample.data.kinds import read_text
from outsample.data.options import ReadOptions
from outsample.data.words import MISSING_LABELS, counted
from outsample.engine.threads import computing, usable_threads
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.sampling.folds import sample
from outsample.summarising.comparing import Summarised, compare
from outsample.summarising.model import UNTRAINED, SentenceModel
from outsample.summarising.result import Choice, SentencesResult

USUAL_METHOD = "lexrank"
FEWEST_SUMMARIES = 20
MOST_CHARACTERS = 5_000_000  # of the documents that are compared on, and learned from


def run(
    documents: Documents, truth: Cells | None, n: int, seed: int, threads: int | None
) -> tuple[SentencesResult, SentenceModel]:
    model, comparison = SentenceModel(documents.schema, USUAL_METHOD, n), None
    raw, findings, threads = documents.raw, [*documents.raw.findings], usable_threads(threads)
    if truth is not None:
        options = documents.schema.reading(ReadOptions())
        summaries = read_text(truth, documents.schema.columns[0], options)
        rows = _summarised_rows(documents, summaries, truth.name)
        if left := len(raw) - len(rows):
            message = f"The comparison leaves out {counted(left, 'row')} with no text or summary."
            findings.append(Finding("no_summary", message, (truth.name,)))
        rows = _affordable(documents.texts, rows, seed)
        with computing(threads) as each:
            known = Summarised(documents.texts[rows], summaries[rows], n, seed)
            comparison = compare(known, truth.name, each)
            method, every = comparison.leaderboard[0].method, np.arange(len(known.relevance))
            ranker = None if method in UNTRAINED else known.fit(every, method)[method]
        model = SentenceModel(documents.schema, method, n, ranker)
    sentences = tuple(map(tuple, model.extract(documents.texts)))
    result = SentencesResult(
        source=raw.source,
        column=documents.column,
        row_numbers=raw.row_numbers,
        sentences=sentences,
        chosen=Choice(model.method, n),
        comparison=comparison,
        seed=seed,
        findings=tuple(findings),
    )
    return result, model


def _summarised_rows(documents: Documents, summaries: Array, name: str) -> Array:
    if np.array_equal(summaries, documents.texts):
        raise InputError(f'the truth "{name}" is the text itself.', "Name a column of summaries.")
    pairs = zip(documents.texts, summaries, strict=True)
    rows = np.flatnonzero([_has_words(text) and _has_words(summary) for text, summary in pairs])
    if (distinct := len(set(documents.texts[rows]))) < FEWEST_SUMMARIES:
        raise InputError(
            f'"{name}" has a summary for {counted(distinct, "distinct document")}, '
            f"and comparing methods takes {FEWEST_SUMMARIES}.",
            "Give more summaries, or leave out --truth.",
        )
    return rows


def _has_words(text: str) -> bool:
    return text not in MISSING_LABELS and any(map(str.isalpha, text))


def _affordable(texts: Array, rows: Array, seed: int) -> Array:
    """A sample of distinct documents, if there is too much text."""
    characters = sum(map(len, texts[rows]))
    if characters <= MOST_CHARACTERS:
        return rows
    distinct = rows[np.unique(copies_of(texts[rows]), return_index=True)[1]]
    size = max(FEWEST_SUMMARIES, len(rows) * MOST_CHARACTERS // characters)
    return sample(distinct, np.zeros(len(texts), np.int64), size, seed)
