"""The calls to pyreadstat, as a script: its C code can crash on a damaged file.

The request comes pickled on standard input, and the answer goes likewise to standard output.
"""

import io
import pickle
import sys
from typing import Any


def read(data: bytes, form: str, encoding: str | None, catalogue: str | None, cells: int) -> Any:
    """The number of rows, the columns, and their value labels. Past `cells`, only one row."""
    import pyreadstat

    reader = getattr(pyreadstat, f"read_{form}")
    keywords: dict[str, Any] = {"output_format": "dict"}
    keywords |= {} if form == "por" else {"encoding": encoding}
    about = reader(io.BytesIO(data), metadataonly=True, **keywords)[1]
    rows = about.number_rows or 0
    row_limit = int(rows * about.number_columns > cells)
    columns, about = reader(io.BytesIO(data), row_limit=row_limit, **keywords)
    if catalogue is None:
        return rows, columns, about.variable_value_labels
    sets = pyreadstat.read_sas7bcat(catalogue, **keywords)[1].value_labels
    return rows, columns, {name: sets.get(key) for name, key in about.variable_to_label.items()}


if __name__ == "__main__":
    pickle.dump(read(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
