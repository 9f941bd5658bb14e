"""A table's columns as they lie among the features, so that each can be changed as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from outsample.data.features import Features
from outsample.data.table import Column, Kind, Table
from outsample.data.words import quoted
from outsample.numerals import typed

SPARSE_BLOCK = "(the sparse columns)"
LINKS = "(the links)"
MISSING = "(missing)"
LONGEST = 200  # characters


@dataclass(frozen=True)
class Placed:
    """A column's positions in the block for its kind. A date has several."""

    name: str
    kind: Kind | None  # None for the sparse block, and for the links
    places: tuple[int, ...] = ()
    embedding: int | None = None  # its position among the embeddings


def columns_of(table: Table) -> list[Placed]:
    """The columns that learners see, in the table's order."""
    columns, used = [], dict.fromkeys((Kind.NUMBER, Kind.CATEGORY, Kind.TEXT, Kind.IMAGE), 0)
    embeddings = count()
    for position, column in enumerate(table.columns):
        if not column.is_feature:
            continue
        block, width = column.kind, 1
        if column.kind is Kind.DATE:
            parts = table.select([position]).take(np.arange(0)).features().names.numbers
            block, width = Kind.NUMBER, len(parts)
        places = tuple(range(used[block], used[block] + width))
        embedding = next(embeddings) if column.encoder else None
        columns.append(Placed(column.name, column.kind, places, embedding))
        used[block] += width
    blocks = {SPARSE_BLOCK: table.sparse, LINKS: table.nodes}
    return columns + [Placed(name, None) for name, block in blocks.items() if block is not None]


def swapped(features: Features, columns: Sequence[Placed], donor: Features) -> Features:
    """The features, with these columns taken from as many other rows."""

    def places(*kinds: Kind) -> list[int]:
        return [place for column in columns if column.kind in kinds for place in column.places]

    numbers, codes, grams = features.numbers.copy(), features.codes.copy(), list(features.grams)
    numeric, coded = places(Kind.NUMBER, Kind.DATE), places(Kind.CATEGORY)
    numbers[:, numeric], codes[:, coded] = donor.numbers[:, numeric], donor.codes[:, coded]
    for place in places(Kind.TEXT):
        grams[place] = donor.grams[place]
    sparse = (donor if Placed(SPARSE_BLOCK, None) in columns else features).sparse
    nodes = (donor if Placed(LINKS, None) in columns else features).nodes
    texts, moved = tuple(each.text for each in grams), {column.embedding for column in columns}
    pairs = enumerate(zip(features.embeddings, donor.embeddings, strict=True))
    embeddings = tuple(pair[at in moved] for at, pair in pairs)
    features = replace(features, embeddings=embeddings, sparse=sparse, nodes=nodes)
    return replace(features, numbers=numbers, codes=codes, texts=texts, grams=tuple(grams))


def spelled(column: Column, value: float | int | str) -> str:
    if isinstance(value, str):
        return value[:LONGEST] or MISSING
    if isinstance(value, int):
        return column.levels[value][:LONGEST] if value >= 0 else MISSING
    if np.isnan(value):
        return MISSING
    if column.kind is not Kind.DATE:
        return typed(value, 10)
    moment = np.datetime64(round(value * 1440), "m")
    return str(moment if column.timed else moment.astype("datetime64[D]")).replace("T", " ")


def objection_to_export(columns: Sequence[Column], sparse: bool) -> tuple[str, str] | None:
    """The error and the hint, if a model of these columns could not run outside outsample."""
    typed = (Kind.NUMBER, Kind.DATE, Kind.CATEGORY)
    if others := [column for column in columns if column.is_feature and column.kind not in typed]:
        names = [column.name for column in others if column.kind is others[0].kind]
        what = "pictures" if others[0].kind is Kind.IMAGE else others[0].kind
        return (
            f"a model that reads {what} cannot be exported: {quoted(names)}.",
            "Leave out each such column with --drop, or predict with outsample itself.",
        )
    if sparse:
        hint = "Give the study a dense table, or predict with outsample itself."
        return "a model of a sparse table cannot be exported.", hint
    return None
