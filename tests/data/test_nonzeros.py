"""Cost and results follow a sparse table's nonzeros, and not the width that it declares."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import outsample
from outsample.data.nonzeros import row_prints, take_columns, used_columns
from outsample.learners import NaiveBayes
from tests.tables import predictions, rows, training
from tests.texts import word_counts

NARROW, WIDE = 2_000, 2**24
QUICK = {"effort": "quick", "threads": 1, "learners": "logistic,naive_bayes,cart"}


def declared(block, width):
    """The same columns in the same order, spread over this width."""
    places = block.indices * (width // block.shape[1])
    return sparse.csr_array((block.data, places, block.indptr), (block.shape[0], width))


def with_peak(work, *arguments):
    tracemalloc.start()
    try:
        return work(*arguments), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("width", [120, WIDE])
def test_columns_are_found_and_taken_as_in_a_dense_matrix(width):
    block = word_counts(30)[0].sparse
    block.data[::7] = 0
    dense, step = block.toarray(), width // 120
    used = used_columns(declared(block, width))
    assert used.tolist() == (step * np.flatnonzero(dense.any(axis=0))).tolist()
    taken = take_columns(declared(block, width), used[::2])
    assert np.array_equal(taken.toarray(), dense[:, used[::2] // step])


def test_only_equal_rows_share_a_print():
    dense = np.random.default_rng(0).integers(2, size=(500, 8)).astype(float)
    prints = row_prints(sparse.csr_array(dense))
    assert np.array_equal(prints[:, None] == prints, (dense[:, None] == dense).all(axis=2))


def test_a_column_that_is_empty_in_training_teaches_nothing():
    features, y = word_counts()
    empty = sparse.csr_array((len(y), 500))
    padded = replace(features, sparse=sparse.hstack([features.sparse, empty]))
    filled = sparse.hstack([features.sparse, sparse.csr_array(np.ones(empty.shape))])
    later = replace(features, sparse=filled)
    expected = predictions(NaiveBayes(), training(features, y), rows(features))
    assert np.allclose(predictions(NaiveBayes(), training(padded, y), rows(later)), expected)


def whole_life(X, y, folder):
    study = outsample.compare(X, y, out=folder, **QUICK)
    model = outsample.load(folder).model
    model.explain(X[:2])
    outsample.monitor(study, X)
    return [study.estimate["auc"].value, study.test(X, y).estimate["auc"].value, *model.predict(X)]


def validated(X, y, folder):
    return outsample.cross_validate("ridge", X, y, threads=1).scores


def clustered(X, y, folder):
    return outsample.cluster(X, 2, methods="kmeans", threads=1).labels


def as_baskets(X, y, folder):
    return outsample.baskets(X).rules["lift"].sort().to_list()


def neighbours(X, y, folder):
    cells = [f"{column}:{value}" for column, value in zip(X.indices, X.data, strict=True)]
    lines = (" ".join(["1", *cells[start:end]]) for start, end in itertools.pairwise(X.indptr))
    folder.with_suffix(".svm").write_text("\n".join(lines))
    return outsample.nearest(folder.with_suffix(".svm"), threads=1)[1]


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
@pytest.mark.parametrize("use", [whole_life, validated, clustered, as_baskets, neighbours])
def test_the_declared_width_costs_nothing_and_changes_nothing(use, tmp_path):
    features, y = word_counts(60)
    expected = use(declared(features.sparse, NARROW), y, tmp_path / "narrow")
    found, peak = with_peak(use, declared(features.sparse, WIDE), y, tmp_path / "wide")
    assert peak < WIDE  # one byte for each column
    assert np.allclose(found, expected)
