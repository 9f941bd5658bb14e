"""One column of a table as documents, and documents as sentences."""

import re
from dataclasses import dataclass
from os import PathLike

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

_LONGEST_NAME = 4  # in words: a longer first line of a lone column may well be a document
_SENTENCE = re.compile(r"\s\S+[.!?]\s*$")
_FRAGMENT = re.compile(r"\s*(\S+\s+){0,2}([A-Z]\.){2,}\s*")  # such as "The U.S."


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
    unnamed_file = text is None and options.header is None and isinstance(source, str | PathLike)
    if unnamed_file and len(cells.name.split()) > _LONGEST_NAME:
        raise InputError(
            f"the first line of {raw.source} may be a document, or the column's name.",
            "Give --header 0 if it is a document, or --header 1 if it is the name.",
        )
    column = Column(cells.name, Kind.TEXT)
    texts = read_text(cells, column, options)
    if cells.is_date or not any(character.isalpha() for each in texts for character in each):
        raise InputError(f'"{cells.name}" has no words in it.', "Name a column of text.")
    names = () if raw.named else raw.names
    schema = Schema((column,), has_names=raw.named, missing=(*options.missing,), source_names=names)
    return Documents(raw, texts, schema)


def as_table(source: Source, name: str | int | None) -> Source:
    """A series, or a list of strings, as a table of one column. Any other source as it is."""
    if isinstance(source, str) and _SENTENCE.search(source):
        raise InputError("a string is taken as a file's name.", "Put a document in a list: [text].")
    listed = isinstance(source, list | tuple) and (
        any(isinstance(each, str) for each in source) or all(each is None for each in source)
    )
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
    >>> sentences_of("The U.S. Has said so.")
    ['The U.S. Has said so.']
    """
    from sentencex import segment

    pieces: list[str] = []
    for piece in segment("en", text):
        if pieces and _FRAGMENT.fullmatch(pieces[-1]) and pieces[-1] + piece in text:
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return [*filter(None, map(str.strip, pieces))]
