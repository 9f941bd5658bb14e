import numpy as np

from outsample.data.options import ReadOptions
from outsample.data.reading import read_table
from tests.studies import codes


def column(cells, **options):
    """The column, its values and its findings' codes, when these cells are read alone."""
    table = read_table({"c": cells}, ReadOptions(**options))
    return table.columns[0], table.values[0], codes(table)


def contents(table):
    """Each column's kind and plain values, with None for missing."""
    found = {}
    for place, (column, values) in enumerate(zip(table.columns, table.values, strict=True)):
        plain = np.array(column.levels, object)[values] if column.levels else values.astype(object)
        plain[table.missing(place)] = None
        found[column.name] = str(column.kind), plain.tolist()
    return found


def days(*dates):
    return (
        (np.array(dates, "datetime64[s]") - np.datetime64(0, "s")).astype(float) / 86_400
    ).tolist()
