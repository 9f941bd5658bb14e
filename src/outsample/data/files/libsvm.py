"""LIBSVM and SVMlight files: a column "label", perhaps a column "qid", and sparse features."""

import io
import re

import numpy as np

from outsample.data.cells import Cells, RawTable, counted_from_one
from outsample.errors import InputError


def read(data: bytes, source: str) -> RawTable:
    from scipy.sparse import csr_array
    from sklearn.datasets import load_svmlight_file

    try:
        # Taking indices as they stand keeps them aligned between files.
        block, _, queries = load_svmlight_file(io.BytesIO(data), zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{source} starts like a LIBSVM file, but is not one: {error}",
            "Write each row as: label index:value index:value ..., with rising indices.",
        ) from error
    labels = [label.decode() for label in re.findall(rb"(?m)^[^\S\n]*([^\s#]+)", data)]
    columns = [Cells("label", np.array(labels, object))]
    if len(queries) not in (0, len(labels)):
        raise InputError(f"only some rows of {source} have a qid.", "Give every row one.")
    if len(queries):
        columns.append(Cells("qid", queries))
    rows = counted_from_one(len(labels))
    return RawTable(source, tuple(columns), rows, sparse=csr_array(block), open_ended=True)
