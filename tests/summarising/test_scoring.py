import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsample.data.grams import words_of
from outsample.summarising.comparing import Summarised
from outsample.summarising.corpus import Corpus
from outsample.summarising.rouge import Summary
from tests.documents import TICKETS

phrases = st.lists(st.sampled_from(["a", "The", "the,", "café", "3.5", "x_y", "-"])).map(" ".join)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(phrases, phrases)
def test_rouge_equals_that_of_rouge_score(wanted, given):
    from rouge_score.rouge_scorer import RougeScorer

    summary, theirs = Summary(wanted), RougeScorer(["rouge1", "rouge2"]).score(wanted, given)
    assert summary.rouge(summary.words(given)) == pytest.approx(
        [s.fmeasure for s in theirs.values()]
    )


def test_rouge_reads_other_scripts():
    summary = Summary("यह किताब अच्छी है")
    assert summary.rouge(summary.words("यह किताब नई है")) == pytest.approx((3 / 4, 1 / 3))


def test_scores_equal_those_from_each_document_s_own_matrix():
    corpus = Corpus(pl.read_csv(TICKETS)["message"][:5])
    for document in range(5):
        rows = np.flatnonzero(corpus.document == document)
        split = [words_of(corpus.sentences[row]) for row in rows]
        counts = np.array([[s.count(w) for w in sorted(set().union(*split))] for s in split])
        vectors = (counts > 0) * np.log((len(rows) + 0.5) / (counts > 0).sum(axis=0))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines, centre = vectors @ vectors.T, vectors.mean(axis=0)
        np.fill_diagonal(cosines, 0)
        walk = np.eye(len(rows)) - 0.85 * cosines / np.maximum(cosines.sum(axis=0), 1e-9)
        exact = np.linalg.solve(walk, np.full(len(rows), 0.15))
        np.testing.assert_allclose(corpus.centrality[rows], exact, atol=0.02)
        np.testing.assert_allclose(corpus.centroid[rows], vectors @ centre / np.linalg.norm(centre))


def test_held_out_summaries_and_documents_never_change_a_ranker():
    texts, summaries = pl.read_csv(TICKETS)[:40, :2].to_numpy().T
    others = np.r_[texts[:30], [f"Zebras {n} graze. All is new." for n in range(10)]]
    scores = []
    for each in (
        Summarised(texts, summaries, 1, 0),
        Summarised(others, np.r_[summaries[:30], others[30:]], 1, 0),
    ):
        rows = np.flatnonzero(each.corpus.document < 30)
        scores.append([ranker.scores(each.corpus, rows) for ranker in each.fit(rows).values()])
    assert len(scores[0]) == 2
    np.testing.assert_allclose(*scores, atol=1e-12)
