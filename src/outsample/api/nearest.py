"""Which rows are most like this one?"""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from outsample.api.keywords import read_options
from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.names import match_column
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source, label_columns, read_raw, read_table, with_encoders
from outsample.data.schema import Schema
from outsample.data.table import Kind, Table
from outsample.data.words import counted, quoted
from outsample.engine.threads import single_threaded_blas, thread_count
from outsample.errors import InputError, listing, suggestion, whole_number
from outsample.finding import Finding, warn_of
from outsample.findings import identifiers
from outsample.numerals import number
from outsample.views import neighbours
from outsample.views.embeddings import centred, without_embeddings
from outsample.views.rows import without_labels
from outsample.views.standard import MOST_LEVELS, standard
from outsample.views.steps.condensing import TOPICS, condensed

LARGEST_VALUE = 1e290  # beside larger ones, the squares of ordinary gaps would vanish
SAFE_EXPONENTS = range(-100, 481)  # of two: squares neither overflow nor underflow
LARGEST_ANSWER = 200_000_000  # neighbours in all, at 16 bytes each


def nearest(
    table: Source,
    to: Source | None = None,
    k: int = 5,
    *,
    distance: str = "euclidean",
    drop: str | Sequence[str] = (),
    embed: str | Sequence[str] = (),
    encoder: str | Sequence[str] = (),
    threads: int | None = None,
    **reading: Any,
) -> tuple[Array, Array]:
    """The exact k nearest rows of `table` to each row of `to`, or else to each of its own rows.

    Returns distances and positions in `table` (from 0), both queries × k and nearest first. Ties go
    to the earlier row. With no `to`, a row is not its own neighbour. An array of numbers is taken
    as it is. The columns of a file or frame are encoded and standardised, and further keywords say
    how it is read, as in `compare`.

    >>> distances, indices = nearest(np.array([[0, 0], [3, 4], [9, 9]]), np.array([[3, 3]]), k=2)
    >>> indices.tolist(), distances.round(2).tolist()
    ([[1, 0]], [[1.0, 4.24]])
    """
    dropped = [drop] if isinstance(drop, str) else list(drop)
    if not _is_array(table):
        options = read_options(nearest, reading, embed=embed, encoder=encoder, threads=threads)
        encoded = encode(table, to, dropped, options)
        warn_of(encoded.findings)
        return search(encoded.points, encoded.queries, k, distance, threads)
    if dropped or reading or embed or encoder:
        raise InputError("an array is taken as it is.", "To drop or reread columns, give a frame.")
    queries = None if to is None else _matrix(to, "queries")
    return search(_matrix(table, "points"), queries, k, distance, threads)


def search(
    points: Array, queries: Array | None, k: int, metric: str, threads: int | None
) -> tuple[Array, Array]:
    """The neighbour search, for arguments that a user gave."""
    if metric not in neighbours.METRICS:
        hint = f"{suggestion(str(metric), neighbours.METRICS)}Choose from "
        raise InputError(f'there is no distance "{metric}".', hint + listing(neighbours.METRICS))
    if queries is not None and queries.shape[1] != points.shape[1]:
        widths = f"{counted(points.shape[1], 'column')}, but the queries have {queries.shape[1]}"
        raise InputError(f"the points have {widths}.", "Give both the same columns.")
    _check_k(k, len(points) - (queries is None), len(points if queries is None else queries))
    for rows, name in ((points, "the rows searched"), (queries, "the queries")):
        if rows is not None:
            _check_values(rows, name)
    if exponent := _excess(points, queries):
        points = np.ldexp(points, -exponent)
        queries = None if queries is None else np.ldexp(queries, -exponent)
    with single_threaded_blas():
        distances, found = neighbours.nearest(
            points, queries, int(k), metric, thread_count(threads)
        )
    return np.ldexp(distances, exponent) if exponent and metric != "cosine" else distances, found


def _excess(points: Array, queries: Array | None) -> int:
    """The power of two to divide by, which is exact, so that distances can be squared."""
    given = (rows for rows in (points, queries) if rows is not None)
    exponent = math.frexp(max(max(rows.max(initial=0), -rows.min(initial=0)) for rows in given))[1]
    return 0 if exponent in SAFE_EXPONENTS else exponent - SAFE_EXPONENTS[-1]


@dataclass(frozen=True)
class Encoded:
    """Two tables as points that can be compared. With no `queries`, the points are the queries."""

    points: Array
    queries: Array | None
    point_rows: Array  # data rows in the file, from 1
    query_rows: Array
    columns: tuple[str, ...]  # those that count
    findings: tuple[Finding, ...]
    pictures: tuple[Array, Array] | None = None  # the paths of the points and of the queries


def encode(
    source: Source, to: Source | None, drop: Sequence[str], options: ReadOptions = AS_FOUND
) -> Encoded:
    """Read both tables, and encode them with what is learned from the first."""
    whole = read_table(source, options)
    dropped = {whole.position(name) for name in (*drop, *label_columns(source))}
    table = whole.select(place for place in range(len(whole.columns)) if place not in dropped)
    offered, table = table.names, identifiers.without_counters(table)
    kept = set(table.names)
    counters = [name for name in offered if name not in kept]
    used = tuple(column.name for column in table.columns if column.is_feature)
    if not used and table.sparse is None:
        raise InputError(
            f"{table.source} has no column to measure distance by.",
            "Constant and identifier columns do not count. `outsample inspect` shows the kinds.",
        )
    table = with_encoders(table, options)
    other = None if to is None else _read_alike(to, whole, table, options)
    features = table.features()
    embeddings = centred(without_labels(features))
    train = without_labels(without_embeddings(features))
    step, train = condensed(train) or (None, train)
    view, queries = standard(train), None

    def points(rows: Features, dense: Features) -> Array:
        blocks = [view.apply(dense), *(each.apply(rows) for each in embeddings)]
        return np.hstack(blocks) if embeddings else blocks[0]

    if other is not None:
        asked = other.features()
        queries = points(asked, step.apply(asked).features if step else asked)
    findings = (
        *table.findings,
        *(other.findings if other else ()),
        *(_counter_left_out(name) for name in counters),
        *_simplifications(without_embeddings(features)),
    )
    rows = table.row_numbers, (other or table).row_numbers
    shown = (at for at, column in enumerate(table.columns) if column.kind is Kind.IMAGE)
    pictures = next(((table.values[at], (other or table).values[at]) for at in shown), None)
    return Encoded(points(features, train.features), queries, *rows, used, findings, pictures)


def _read_alike(source: Source, whole: Table, table: Table, options: ReadOptions) -> Table:
    """The second table. It may lack the columns of the first that do not count, but add none."""
    schema = Schema.of(table)
    raw = read_raw(source, schema.reading(options))
    if table.sparse is None and raw.sparse is None and not label_columns(source):
        if not (raw.named and whole.named) and len(raw.names) == len(whole.names):
            raw = Schema.of(whole).named(raw)
        shared = set(raw.names) & set(whole.names)
        sought = (c.name for c in table.columns if c.is_feature and c.name not in shared)
        lacking = [name for name in sought if not schema.find(name, raw)]
        extra = [n for n in raw.names if n not in shared and match_column(n, whole.names) is None]
        if lacking or extra:
            sides = ((f"lacks {quoted(lacking)}", lacking), (f"adds {quoted(extra)}", extra))
            differences = " and ".join(words for words, names in sides if names)
            raise InputError(
                f"the columns differ: the second table {differences}.",
                "Give both tables the same columns. --drop leaves out a column of the first.",
            )
    return schema.read(raw, options)


def _counter_left_out(name: str) -> Finding:
    return Finding("identifier", f"Left out {quoted([name])}, which only names the rows.", (name,))


def _simplifications(features: Features) -> list[Finding]:
    names = features.names
    findings = [
        Finding(
            "many_levels",
            f'"{name}" has {len(levels):,} values; only the {MOST_LEVELS} commonest count.',
            (name,),
        )
        for name, levels in zip(names.categories, names.levels, strict=True)
        if len(levels) > MOST_LEVELS
    ]
    if features.is_sparse:
        message = f"Text and sparse columns are compared by their {TOPICS} main topics."
        findings.append(Finding("topics", message, names.texts))
    return findings


def _is_array(table: Source) -> bool:
    if isinstance(table, list | tuple):
        return all(isinstance(cell, numbers.Real) for cell in np.array(table, object).flat)
    if isinstance(table, np.ndarray):
        return table.dtype.kind in "biuf"
    return hasattr(table, "tocsr")


def _matrix(given: Source, name: str) -> Array:
    try:
        matrix: Array = np.ma.filled(np.asanyarray(given, np.float64), np.nan)
    except (TypeError, ValueError):
        hint = "Give two dense arrays of numbers, or two tables."
        raise InputError(f"the {name} are not a dense array of numbers.", hint) from None
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(
            f"the {name} should have rows and columns, not the shape {matrix.shape}.",
            "X.reshape(-1, 1) is one column, and X.reshape(1, -1) one row.",
        )
    return np.asarray(matrix)


def _check_k(k: int, available: int, queries: int) -> None:
    if whole_number("k", k, 1) > available:
        raise InputError(
            f"k is {k}, but each row has only {counted(max(available, 0), 'row')} to choose from.",
            "Give a smaller k, or a table with more rows.",
        )
    if int(k) * queries > LARGEST_ANSWER:
        raise InputError(
            f"{k:,} neighbours for each of {queries:,} rows is over {LARGEST_ANSWER:,} in all.",
            "Give a smaller k, or ask about fewer rows at a time.",
        )


def _check_values(rows: Array, name: str) -> None:
    if rows.min(initial=0) > -LARGEST_VALUE and rows.max(initial=0) < LARGEST_VALUE:
        return
    row, column = np.argwhere(~(np.abs(rows) < LARGEST_VALUE))[0]
    raise InputError(
        f"{name} hold {number(rows[row, column])} at position [{row}, {column}].",
        f"Values must be smaller than {number(LARGEST_VALUE)}. Only a file or frame may have gaps.",
    )
