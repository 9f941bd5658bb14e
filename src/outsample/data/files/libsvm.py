"""LIBSVM and SVMlight files: a column "label", perhaps a column "qid", and sparse features.

scikit-learn's reader takes a second to import, and its time grows with the square of the qids.
"""

import re

import numpy as np

from outsample.data.cells import Cells, RawTable, counted_from_one
from outsample.errors import InputError

_NUMBER = rb"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d++)?+|nan|inf(?:inity)?+)"
_ROW = re.compile(
    rb"\s*+(%b)(?:\s++qid:(-?\d{1,18}))?((?:\s++\d{1,15}+:%b)*+)\s*+" % (_NUMBER, _NUMBER), re.I
)


def read(data: bytes, source: str) -> RawTable:
    from scipy.sparse import csr_array

    lines = (line.partition(b"#")[0] for line in data.splitlines())
    rows = {at: _parts(line, at, source) for at, line in enumerate(lines, 1) if line.strip()}
    labels, queries, pairs = zip(*rows.values(), strict=True)
    numbers = np.fromstring(b"".join(pairs).replace(b":", b" "), sep=" ")
    # Taking indices as they stand keeps them aligned between files.
    indices, values = numbers[::2].astype(np.int64), numbers[1::2].copy()
    counts = [each.count(b":") for each in pairs]
    line_of = np.repeat(list(rows), counts)
    if len(falling := line_of[1:][(np.diff(indices) <= 0) & (np.diff(line_of) == 0)]):
        raise _malformed(falling[0], source)
    shape = len(rows), indices.max(initial=0) + 1
    block = csr_array((values, indices, np.cumsum([0, *counts])), shape)
    columns = [Cells("label", np.array([label.decode() for label in labels], object))]
    if any(queries):
        if not all(queries):
            raise InputError(f"only some rows of {source} have a qid.", "Give every row one.")
        columns.append(Cells("qid", np.array([*map(int, queries)])))
    row_numbers = counted_from_one(len(rows))
    return RawTable(source, tuple(columns), row_numbers, sparse=block, open_ended=True)


def _parts(line: bytes, number: int, source: str) -> tuple[bytes, ...]:
    """The label, the qid if there is one, and the pairs."""
    if not (row := _ROW.fullmatch(line)):
        raise _malformed(number, source)
    return row.groups()


def _malformed(line: int, source: str) -> InputError:
    return InputError(
        f"{source} starts like a LIBSVM file, but line {line:,} is not of that form.",
        "Write each row as: label index:value index:value ..., with rising indices.",
    )
