"""One column of a table as documents, and documents as sentences."""

from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import RawTable
from outsample.data.kinds import read_text
from outsample.data.options import ReadOptions
from outsample.data.reading import Source, read_raw
from outsample.data.roles import is_name
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind
from outsample.errors import InputError, listing


@dataclass(frozen=True)
class Documents:
    """`texts` has one string for each row of `raw`, and `schema` reads those of later tables."""

    raw: RawTable
    texts: Array
    schema: Schema

    @property
    def column(self) -> str:
        return self.schema.columns[0].name


def read_documents(source: Source, text: str | int | None, options: ReadOptions) -> Documents:
    """The column needs no name if it is the only one."""
    raw = read_raw(as_table(source, text), options)
    if not is_name(text) and (text is not None or len(raw.columns) != 1):
        hint = f"Name it with --text. The columns are: {listing(raw.names)}"
        raise InputError(f"which column of {raw.source} holds the text?", hint)
    cells = raw.columns[0 if text is None else raw.position(str(text))]
    column = Column(cells.name, Kind.TEXT)
    texts = read_text(cells, column, options)
    if cells.is_date or not any(character.isalpha() for each in texts for character in each):
        raise InputError(f'"{cells.name}" has no words in it.', "Name a column of text.")
    names = () if raw.named else raw.names
    schema = Schema((column,), has_names=raw.named, missing=(*options.missing,), source_names=names)
    return Documents(raw, texts, schema)


def as_table(source: Source, name: str | int | None) -> Source:
    """A series, or a list of strings, as a table of one column. Any other source as it is."""
    listed = isinstance(source, list | tuple) and any(isinstance(each, str) for each in source)
    if listed or len(getattr(source, "shape", ())) == 1:
        return {name or "text": source}
    return source


def copies_of(texts: Array) -> Array:
    """A code for each text, which its copies share. No split may part them."""
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(text, len(seen)) for text in texts], np.int64)


def sentences_of(text: str) -> list[str]:
    """Verbatim, but for the space around each.

    >>> sentences_of("Dr. Lee paid $4.50. Was it enough?")
    ['Dr. Lee paid $4.50.', 'Was it enough?']
    """
    from sentencex import segment

    return [*filter(None, map(str.strip, segment("en", text)))]
