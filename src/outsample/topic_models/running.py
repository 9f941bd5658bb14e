"""Topics from start to end: sweep, choose, refit and describe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.documents import Documents, copies_of
from outsample.data.grams import Counts, count_single_words
from outsample.data.target import Outcomes
from outsample.data.words import counted
from outsample.engine.threads import computing, usable_threads
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.measures.partitions import Agreement
from outsample.sampling.folds import sample
from outsample.topic_models.describing import describe
from outsample.topic_models.judging import choose, sweep
from outsample.topic_models.lda import LDA, fit_lda
from outsample.topic_models.model import NO_TOPIC, TopicModel, shares_of
from outsample.topic_models.nmf import NMF, Factoriser
from outsample.topic_models.result import Candidate, TopicsResult
from outsample.topic_models.vocabulary import Vocabulary

USUAL_KS = (*range(2, 11), 12, 15, 20)
MOST_TOPICS = 100
DOCUMENTS_FOR_A_TOPIC = 5
LONG_WORD = 20  # characters; no language with spaces averages as many
MOST_COMPARED, MOST_FITTED = 5_000, 50_000  # documents


def run(
    documents: Documents,
    truth: Outcomes | None,
    ks: Sequence[int],
    seed: int,
    threads: int | None,
) -> tuple[TopicsResult, TopicModel]:
    """With no `ks`, the usual ones are tried. A single k is fixed."""
    counts, raw, fixed = count_single_words(documents.texts), documents.raw, len(ks) == 1
    distinct = np.unique(copies_of(documents.texts), return_index=True)[1]
    distinct = distinct[np.diff(counts.matrix.indptr)[distinct] > 0]
    tried = _possible(ks, len(distinct), documents.column)
    compared, training = (_sampled(counts, distinct, n, seed) for n in (MOST_COMPARED, MOST_FITTED))
    with computing(usable_threads(threads)) as each:
        candidates = sweep(compared, tried, seed, each) if tried else []
        if fixed and tried and not candidates:
            raise _too_few_words(documents)
        chosen, vocabulary = choose(candidates, fixed), Vocabulary.of(training)
        weighted = vocabulary.weighted(vocabulary.counts(training))
        model = TopicModel(documents.schema, vocabulary, *_refit(chosen, weighted, seed))
        known = vocabulary.counts(counts)
        shares, labels = model.place(known)
        topics = tuple(describe(documents.texts, vocabulary, known, shares))
    if fixed and tried and not any(topic.words for topic in topics):
        raise _too_few_words(documents)
    order = np.argsort([-topic.share for topic in topics], kind="stable")
    labels = np.where(labels == NO_TOPIC, NO_TOPIC, np.argsort(order)[labels])
    notes = *_unspaced(documents.texts[distinct[:MOST_COMPARED]]), *_unplaced(labels)
    result = TopicsResult(
        source=raw.source,
        column=documents.column,
        row_numbers=raw.row_numbers,
        labels=labels,
        shares=shares[:, order],
        chosen=chosen,
        candidates=tuple(candidates),
        topics=tuple(topics[place] for place in order),
        truth=Agreement.of(truth, labels, chosen.k) if truth else None,
        compared_rows=compared.matrix.shape[0],
        fixed_k=fixed,
        seed=seed,
        findings=(*raw.findings, *(truth.findings if truth else ()), *notes),
    )
    fitted = model.fitted and replace(model.fitted, words=model.fitted.words[order])
    return result, replace(model, fitted=fitted, overall=model.overall[order])


def _possible(ks: Sequence[int], documents: int, column: str) -> list[int]:
    fewest = DOCUMENTS_FOR_A_TOPIC * max(2, min(ks, default=2))
    if documents < fewest:
        smaller = ", or a smaller --k" if min(ks, default=2) > 2 else ""
        raise InputError(
            f'"{column}" has {counted(documents, "distinct document")}, and {fewest} are needed.',
            f"Each topic takes {DOCUMENTS_FOR_A_TOPIC}. Give more rows{smaller}.",
        )
    return [k for k in ks or USUAL_KS if 1 < k <= documents // DOCUMENTS_FOR_A_TOPIC]


def _too_few_words(documents: Documents) -> InputError:
    problem = f'the documents in "{documents.column}" share too few words to have topics.'
    return InputError(problem, "Words must have spaces between them, and tell documents apart.")


def _sampled(counts: Counts, rows: Array, most: int, seed: int) -> Counts:
    alike = np.zeros(counts.matrix.shape[0], np.int64)
    return Counts(counts.terms, counts.matrix[sample(rows, alike, most, seed)])


def _refit(chosen: Candidate, weighted: Sparse, seed: int) -> tuple[NMF | LDA | None, Array]:
    """The topics, and their overall shares."""
    if chosen.k == 1:
        return None, np.ones(1)
    factors = Factoriser(weighted, chosen.k, seed).fit(chosen.k)
    fitted = fit_lda(weighted, factors) if chosen.method == "lda" else factors
    totals = shares_of(fitted, weighted).sum(axis=0)
    return fitted, totals / totals.sum()


def _unspaced(texts: Array) -> list[Finding]:
    unspaced = sum(len(text) > LONG_WORD * len(text.split()) for text in texts)
    message = (
        "Most documents have few spaces or none, so their words cannot be told apart. "
        "Put spaces between the words first, with a segmenter for the language."
    )
    return [Finding("no_spaces", message)] if unspaced > len(texts) / 2 else []


def _unplaced(labels: Array) -> list[Finding]:
    rows = int(np.count_nonzero(labels == NO_TOPIC))
    message = f"No topic has any word of {counted(rows, 'document')}, whose label is -1."
    return [Finding("no_known_words", message)] if rows else []
