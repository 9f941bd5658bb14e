"""Frames, arrays, lists and dicts to cells. No library is imported to recognise its own types."""

import datetime
import decimal
import numbers
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data import limits
from outsample.data.cells import Cells, RawTable, counted_from_one, spell
from outsample.data.indexes import check_indexes
from outsample.data.lazy_polars import pl, require_polars
from outsample.data.names import distinct_names
from outsample.data.orders import declared_order, given_order
from outsample.data.table import Kind
from outsample.errors import InputError

IN_MEMORY = "the table"
_SECOND = np.timedelta64(1, "s")
_SORTS: dict[str, tuple[type, ...]] = {
    "bool": (bool, np.bool_),
    "timedelta64[us]": (datetime.timedelta, np.timedelta64),
    "int64": (numbers.Integral,),
    "float64": (numbers.Real, decimal.Decimal),
    "datetime64[us]": (datetime.date, np.datetime64),
}
_NUMBERS = {  # as Polars and NumPy name their types' classes, and as NumPy names the types
    name: name.lower()
    for name in (*(f"{u}Int{8 << n}" for u in ("", "U") for n in range(4)), "Float32", "Float64")
}
_TABLES = "Give a path, a pandas or Polars frame, an Arrow table, an array, or a dict of columns."


def _computed(table: Any) -> Any:
    if _is(table, "polars", "LazyFrame"):
        require_polars("a lazy frame")
        return table.collect()
    return table.compute() if _is(table, "dask.dataframe", "DataFrame") else table


def raw_table_of(table: Any, source: str = IN_MEMORY) -> RawTable:
    table = _computed(table)
    if _is(table, "polars", "DataFrame") and len(table) == 1:
        return _one_row(table.columns, table.row(0), source)
    if _is(table, "polars", "DataFrame"):
        return _named(table.columns, table.get_columns(), source, _from_polars_series)
    if _is(table, "pandas", "DataFrame"):
        return _from_pandas(table, source)
    if _is(table, "pandas", "Series") and table.index.inferred_type == "string":
        table = table.to_dict()  # one row of a frame
    if isinstance(table, Mapping):
        check_indexes(**{str(name): values for name, values in table.items()})
        one_row = not any(_is_sequence(value) for value in table.values())
        return _named(list(table), [[v] if one_row else v for v in table.values()], source)
    if _is(table, "scipy.sparse", "sparray") or _is(table, "scipy.sparse", "spmatrix"):
        return _from_sparse(table, source)
    if hasattr(table, "__arrow_c_stream__") and hasattr(table, "schema"):
        return raw_table_of(pl.DataFrame(table), source)
    if isinstance(table, list | tuple) and table and isinstance(table[0], Mapping):
        names = list({name: None for row in table for name in row})
        return _named(names, [[row.get(name) for row in table] for name in names], source)
    return _from_array(table, source)


def number_matrix(table: Any, names: Sequence[str]) -> Array | None:
    """These columns of a frame as one array, if it has them and they all hold plain numbers."""
    polars = _is(table, "polars", "DataFrame")
    if not polars and not _is(table, "pandas", "DataFrame"):
        return None
    header, names = (table.columns if polars else table.columns.tolist()), list(names)
    if header != names and not (len(set(header)) == len(header) and set(names) <= set(header)):
        return None
    table = table if header == names else table[names]
    types = {type(dtype).__name__.removesuffix("DType") for dtype in table.dtypes}
    return np.asarray(table.to_numpy(), np.float64) if types <= _NUMBERS.keys() else None


def cells_of(name: str, values: Any) -> Cells:
    """One column, from a series, an array or a list."""
    if isinstance(values, (list, tuple, range)):
        return _from_objects(name, values)
    if _is(values, "polars", "Series"):
        return _from_polars_series(name, values)
    if _is(values, "pandas", "Series") or _is(values, "pandas", "Categorical"):
        return _from_pandas_series(name, values)
    if _is(values, "pyarrow", "Array") or _is(values, "pyarrow", "ChunkedArray"):
        return _from_objects(name, values.to_pylist())
    array = _unmasked(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f'"{name}" should be one column, but has the shape {array.shape}.',
            "Give one value for each row.",
        )
    if array.dtype.kind == "c":
        raise InputError(
            f'"{name}" holds complex numbers.',
            "Complex data not supported: give the real and imaginary parts as two columns.",
        )
    if array.dtype.kind == "m":
        return Cells(name, array / _SECOND, python_type="float64", in_seconds=True)
    if array.dtype.kind in "biufM":
        return Cells(name, array, python_type=array.dtype.name)
    return _from_objects(name, array.tolist())


def _is(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _unmasked(values: Any) -> Array:
    if _is(values, "numpy.ma", "MaskedArray"):
        return np.array(values.tolist(), object)
    return np.asarray(values)


def _named(
    header: Sequence[object],
    columns: Sequence[Any],
    source: str,
    convert: Callable[[str, Any], Cells] = cells_of,
) -> RawTable:
    limits.check_shape(0, len(header), source)
    names, findings = distinct_names([str(name) for name in header])
    cells = tuple(convert(name, values) for name, values in zip(names, columns, strict=True))
    rows = len(cells[0]) if cells else 0
    for column in cells:
        if len(column) != rows:
            problem = f'"{column.name}" has {len(column)} values, but "{names[0]}" has {rows}.'
            raise InputError(problem, "Every column needs one value for each row.")
    return RawTable(source, cells, counted_from_one(rows), tuple(findings))


def _one_row(header: Sequence[object], row: Any, source: str) -> RawTable:
    """Taking a frame apart by column would cost more than predicting its one row."""
    return _named(header, [[value] for value in row], source)


def _from_pandas(frame: Any, source: str) -> RawTable:
    if len(frame) == 1:
        return _one_row(frame.columns.tolist(), frame.to_numpy(object)[0], source)
    columns = [series for _, series in frame.items()]
    return _named(frame.columns.tolist(), columns, source, _from_pandas_series)


def _from_sparse(matrix: Any, source: str) -> RawTable:
    from scipy.sparse import csr_array

    if matrix.ndim != 2:
        raise InputError(
            f"{source} should have rows and columns, not the shape {matrix.shape}.",
            "Reshape it to two dimensions.",
        )
    limits.check_shape(matrix.shape[0], 0, source)
    block = csr_array(matrix, dtype=np.float64, copy=True)
    block.sum_duplicates()
    return RawTable(source, (), counted_from_one(block.shape[0]), sparse=block, named=False)


def _from_array(table: Any, source: str) -> RawTable:
    array = np.array(table, object) if isinstance(table, list | tuple) else _unmasked(table)
    if array.dtype.names:
        return _named(array.dtype.names, [array[name] for name in array.dtype.names], source)
    if array.ndim == 0:
        raise InputError(f"a value of type {type(table).__name__} is not a table.", _TABLES)
    if array.ndim != 2:
        raise InputError(
            f"{source} should have rows of equal length, but has the shape {array.shape}.",
            "Reshape your data: X.reshape(-1, 1) is one column, and X.reshape(1, -1) one row.",
        )
    limits.check_shape(len(array), array.shape[1], source)
    rows = counted_from_one(len(array))
    if array.dtype.kind not in "iuf":
        columns = tuple(cells_of(f"x{place}", values) for place, values in enumerate(array.T))
        return RawTable(source, columns, rows, named=False)
    own = array.dtype.name
    columns = tuple(Cells(f"x{place}", values, None, own) for place, values in enumerate(array.T))
    return RawTable(source, columns, rows, named=False, matrix=array)


def _from_pandas_series(name: str, series: Any) -> Cells:
    if own := _NUMBERS.get(type(series.dtype).__name__.removesuffix("DType")):
        return Cells(name, series.to_numpy(), None, own)
    if isinstance(series.dtype, np.dtype) and not series.dtype.hasobject:
        return cells_of(name, series.to_numpy())
    if getattr(series.dtype, "tz", None) is not None:
        return _zoned(name, series.dt.tz_localize(None), series.dt.tz_convert(None))
    cells = _from_objects(name, series.tolist())
    if series.dtype.name != "category":
        return cells
    order = declared_order(series)
    return replace(cells, declared=Kind.CATEGORY, order=order, is_ordinal=bool(order))


def _from_polars_series(name: str, series: Any) -> Cells:
    own = _NUMBERS.get(type(series.dtype).__name__)
    if own and (own.startswith("float") or not series.null_count()):
        return Cells(name, series.to_numpy(), None, own)
    series, dtype = series.alias(""), series.dtype  # Polars takes a name like ^a$ for a pattern
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        declared = None if dtype == pl.String else Kind.CATEGORY
        order = given_order(dtype.categories if dtype == pl.Enum else None)
        return Cells(name, series.cast(pl.String), declared, "str", order=order)
    if getattr(dtype, "time_zone", None):
        return _zoned(
            name,
            series.dt.replace_time_zone(None),
            series.cast(pl.Int64).cast(pl.Datetime(dtype.time_unit)),
        )
    if dtype.is_float() or dtype in (pl.Date, pl.Datetime, pl.Duration):
        return cells_of(name, series.to_numpy())
    if dtype == pl.Boolean and not series.null_count():
        return cells_of(name, series.to_numpy())
    return _from_objects(name, series.to_list())


def _zoned(name: str, local: Any, utc: Any) -> Cells:
    clock = local.to_numpy()
    return replace(cells_of(name, clock), utc_offsets=(clock - utc.to_numpy()) / _SECOND)


def _from_objects(name: str, given: Sequence[Any]) -> Cells:
    """Python values of one sort keep their type. A mixture is read as the text it prints as."""
    values: list[Any] = [None if _is_nothing(value) else value for value in given]
    sort = _sort_of(frozenset(map(type, values)))
    if sort == "int64" and any(value is not None and abs(value) >= 2**53 for value in values):
        sort = "int"
    if sort in ("int64", "float64"):
        return Cells(name, np.array(values, np.float64), None, sort)
    if sort.endswith("[us]"):
        local = [v.replace(tzinfo=None) if getattr(v, "tzinfo", None) else v for v in values]
        cells = cells_of(name, np.array(local, sort))
        zones = [v.utcoffset() if getattr(v, "tzinfo", None) else None for v in values]
        if zones.count(None) == len(zones):
            return cells
        return replace(cells, utc_offsets=np.array(zones, "timedelta64[s]") / _SECOND)
    texts = [value if value is None or type(value) is str else spell(value) for value in values]
    return Cells(name, np.array(texts, object), None, sort)


@lru_cache
def _sort_of(types: frozenset[type]) -> str:
    found = types - {type(None)}
    fits = (name for name, sorts in _SORTS.items() if all(issubclass(t, sorts) for t in found))
    return next(fits, "str") if found else "str"


def _is_nothing(value: Any) -> bool:
    if isinstance(value, (float, np.floating)):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")
