import io

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from outsample.data.files import libsvm
from outsample.errors import InputError


@pytest.mark.parametrize("ending", [b"\n", b" \r\n", b"\t# a note: 1:2\n\n"])
def test_it_reads_what_scikit_learn_does(ending):
    rng, file = np.random.default_rng(0), io.BytesIO()
    X = sparse.random(200, 50, 0.05, "csr", random_state=0)
    X.data = rng.normal(size=X.nnz) * 10.0 ** rng.integers(-30, 30, X.nnz)
    dump_svmlight_file(X, rng.normal(size=200), file, query_id=np.arange(200) // 7, comment="x")
    data = file.getvalue().replace(b"\n", ending)
    expected, y, queries = load_svmlight_file(io.BytesIO(data), zero_based=True, query_id=True)
    raw = libsvm.read(data, "file")
    np.testing.assert_array_equal(raw.sparse.toarray(), expected.toarray())
    np.testing.assert_array_equal(raw.columns[0].values.astype(float), y)
    np.testing.assert_array_equal(raw.columns[1].values, queries)


def test_rows_may_have_no_pairs_or_values_that_are_not_finite():
    assert libsvm.read(b"1 qid:1\n0 qid:1", "file").sparse.shape == (2, 1)
    block = libsvm.read(b"1 1:.5 2:NaN 3:-inf 4:1.E2", "file").sparse
    np.testing.assert_array_equal(block.data, [0.5, np.nan, -np.inf, 100])


@pytest.mark.parametrize("row", ["1 3:1 2:1", "1 2:1 2:1", "1 2:x", "1 2:1:3 4", "1 -2:1", "a 2:1"])
def test_a_malformed_row_is_named_by_its_line(row):
    with pytest.raises(InputError, match="line 3 is not"):
        libsvm.read(f"1 1:1 5:1\n\n{row}\n0 1:1\n".encode(), "file")
