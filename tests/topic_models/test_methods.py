import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.special import digamma
from sklearn import decomposition

from outsample.data.grams import count_single_words
from outsample.topic_models.judging import Half, stability
from outsample.topic_models.lda import LDA, fit_lda
from outsample.topic_models.nmf import Factoriser, unit_rows
from outsample.topic_models.vocabulary import Vocabulary
from tests.documents import planted


@pytest.fixture(scope="module")
def weighted():
    counts = count_single_words(planted(60, 3)[0])
    vocabulary = Vocabulary.of(counts)
    return vocabulary.weighted(vocabulary.counts(counts))


def test_nmf_fits_as_closely_as_scikit_learn(weighted):
    fitted, rows = Factoriser(weighted, 8, 0).fit(3), unit_rows(weighted).toarray()
    error = np.linalg.norm(rows - fitted.amounts(weighted) @ fitted.words)
    assert error == pytest.approx(decomposition.NMF(3).fit(rows).reconstruction_err_, rel=1e-4)


def test_nmf_places_documents_by_non_negative_least_squares(weighted):
    fitted = Factoriser(weighted, 5, 0).fit(5)
    exact = [nnls(fitted.words.T, row)[0] for row in unit_rows(weighted).toarray()]
    np.testing.assert_allclose(fitted.amounts(weighted), exact, atol=1e-3)


def test_an_e_step_equals_the_formulas(weighted):
    words = np.random.default_rng(0).gamma(1, size=(4, weighted.shape[1])) + 0.25
    mixtures, naive = np.ones((2, weighted.shape[0], 4))
    counts = LDA(words).expected_counts(weighted, mixtures, 3)
    logs = digamma(words) - digamma(words.sum(axis=1, keepdims=True))
    for _ in range(3):
        dealt = np.exp(digamma(naive)[:, :, None] + logs)
        dealt *= weighted.toarray()[:, None] / dealt.sum(axis=1, keepdims=True)
        naive = 0.25 + dealt.sum(axis=2)
    np.testing.assert_allclose(mixtures, naive, rtol=1e-4)
    np.testing.assert_allclose(counts, dealt.sum(axis=0), rtol=1e-3, atol=1e-5)


def test_lda_finds_the_shares_that_scikit_learn_does(weighted):
    amounts = fit_lda(weighted, Factoriser(weighted, 3, 0).fit(3)).amounts(weighted)
    theirs = decomposition.LatentDirichletAllocation(3, random_state=0).fit_transform(weighted)
    assert stability(amounts / amounts.sum(axis=1, keepdims=True), theirs) > 0.99


def test_held_out_documents_never_change_a_fit():
    texts, train = planted(60, 3)[0], np.arange(60) < 30
    one, other = (
        Half(count_single_words(texts[:30] + rest), train, 3, 0)
        for rest in (texts[30:], planted(30, 2, seed=1)[0])
    )
    for first, second in zip(one.fits(3), other.fits(3), strict=True):
        np.testing.assert_array_equal(first.words, second.words)
