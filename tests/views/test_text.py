import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from outsample.data import grams
from outsample.views import text
from outsample.views.sparse import sparse_design
from outsample.views.standard import standard
from outsample.views.text import ROW_LENGTH, vocabularies
from tests.tables import mixed, training
from tests.texts import reviews, text_only, word_counts

TRAIN, TEST = np.arange(150), np.arange(150, 200)
PEERS = [
    {"token_pattern": r"\w+", "ngram_range": (1, 2)},
    {"analyzer": "char_wb", "ngram_range": (2, 4)},
]


@pytest.mark.parametrize("part", [0, 1])
def test_tf_idf_equals_scikit_learn_fitted_on_the_training_rows(part):
    X, y = reviews()
    vocabulary = vocabularies(training(X.take(TRAIN), y[TRAIN]))[part]
    peer = TfidfVectorizer(min_df=2, sublinear_tf=True, **PEERS[part]).fit(X.texts[0][TRAIN])
    assert [term.decode() for term in vocabulary.terms] == list(peer.get_feature_names_out())
    theirs = ROW_LENGTH * peer.transform(X.texts[0][TEST]).toarray()
    np.testing.assert_allclose(vocabulary.apply(X.take(TEST)).toarray(), theirs)


def test_held_out_text_never_changes_the_training_matrix():
    X, y = reviews()
    other = text_only(["aardvark superb zebra"] * 50 + list(X.texts[0][TRAIN]))
    matrices = [
        sparse_design(training(table, y[TRAIN])).apply(table).toarray()
        for table in (X.take(TRAIN), other.take(TRAIN + 50), text_only(X.texts[0][TRAIN]))
    ]
    np.testing.assert_array_equal(matrices[0], matrices[1])
    np.testing.assert_array_equal(matrices[0], matrices[2])


def test_a_table_is_counted_once_however_it_is_split(monkeypatch):
    counted, count = [], grams._count_words
    monkeypatch.setattr(grams, "_count_words", lambda texts: counted.append(1) or count(texts))
    X, y = reviews()
    X = pickle.loads(pickle.dumps(X))
    for part in (X.take(TRAIN), X.take(TEST), X.take(TRAIN).take(np.arange(40))):
        renamed = replace(part, names=part.names)
        sparse_design(training(renamed, y[: len(part)])).apply(part)
    assert len(counted) == 1


def test_a_sample_of_a_huge_table_counts_only_its_own_characters(monkeypatch):
    X, y = reviews()
    _, characters = vocabularies(training(X.take(TRAIN), y[TRAIN]))
    expected = characters.apply(X.take(TEST)).toarray()
    monkeypatch.setattr(grams, "MOST_SHARED", 100)
    np.testing.assert_array_equal(characters.apply(X.take(TEST)).toarray(), expected)
    assert X.take(TEST[:1]).grams[0].counts("characters").terms.size < characters.terms.size


def test_replacing_the_text_replaces_its_counts():
    X = text_only(["old words"])
    X.grams[0].counts("words")
    changed = replace(X, texts=(np.array(["new"], object),))
    assert changed.grams[0].counts("words").terms.tolist() == [b"new"]


@pytest.mark.parametrize("odd", ["", " \n", "!?", "\0\0", "\ud800", "é" * 500])
def test_empty_and_odd_text_gives_finite_rows(odd):
    X, y = reviews()
    strange = text_only([odd] * 4)
    for train in (training(X, y), training(strange, y[:4], 2)):
        design = sparse_design(train)
        for table in (X, strange):
            matrix = design.apply(table)
            assert matrix.shape == (len(table), len(design.column_names(X.names)))
            assert np.isfinite(matrix.data).all()


def test_a_large_text_keeps_only_its_commonest_words(monkeypatch):
    monkeypatch.setattr(text, "MOST_TERMS", 2)
    monkeypatch.setattr(grams, "MOST_CHARACTERS", 5)
    X = text_only(["z", "z", "z", "b", "b", "a", "a"])
    (words,) = vocabularies(training(X, np.arange(7) % 2))
    assert words.terms.tolist() == [b"a", b"z"]


def test_the_design_sets_standard_sparse_and_text_columns_side_by_side():
    (X, y), (words, _), (counts, _) = mixed(200), reviews(), word_counts()
    names = replace(X.names, texts=words.names.texts)
    X = replace(X, names=names, texts=words.texts, sparse=counts.sparse)
    train = training(X, y)
    design, dense = sparse_design(train), standard(train).apply(X)
    matrix, width = design.apply(X).toarray(), dense.shape[1]
    np.testing.assert_array_equal(matrix[:, :width], dense)
    np.testing.assert_allclose(matrix[:, width : width + 120].max(axis=0), 1)
    superb = matrix[:, design.column_names(names).index('review says "superb"')]
    np.testing.assert_array_equal(superb > 0, ["superb" in review for review in X.texts[0]])
