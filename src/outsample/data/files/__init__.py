"""Files to cells. A format is known by its content, so standard input can be any of them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from outsample.data import limits
from outsample.data.cells import RawTable
from outsample.data.files import arff, delimited, excel, labelled, libsvm, pictures, typed
from outsample.data.files.blocks import Decoder, name_of, read_blocks
from outsample.data.files.margins import empty_rows, with_closing_rows, without_margins
from outsample.data.lazy_polars import require_polars
from outsample.data.options import ReadOptions
from outsample.errors import InputError

__all__ = ["content_of", "delimited_text", "name_of", "read_batches", "read_file", "table_in"]

BATCH_BYTES = 16_000_000

_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"')
_ARFF = re.compile(rb"(?:\s++|%.*+)*+@relation\b", re.IGNORECASE)
_LIBSVM = re.compile(
    rb"(?:\s++|#.*+|[-+.\d]++ *+\r?\n)*+[-+.\deE]++"
    rb"([ \t]++(qid|\d++):[-+.\deE]++)++[ \t]*+(#|\r?\n|$)"
)


def read_file(
    path: str, options: ReadOptions, as_text: Collection[str] | None, every_row: bool
) -> RawTable:
    """The whole file. Unless `every_row` is wanted, totals and empty rows are left out."""
    if pictures.is_source(path):
        return pictures.read(path)
    return _located(table_in(content_of(path), name_of(path), options, as_text, every_row), path)


def _located(raw: RawTable, path: str) -> RawTable:
    file = Path(path).expanduser()
    in_a_folder = path != "-" and file.is_file() and file.parent not in (Path(), Path("/dev"))
    return replace(raw, directory=str(file.parent)) if in_a_folder else raw


def content_of(path: str) -> bytes:
    """The file's bytes, unpacked."""
    require_polars("reading a file")
    blocks, size = [], 0
    for block in read_blocks(path, None):
        blocks.append(block)
        size += len(block)
        limits.check_size(size, name_of(path))
    return b"".join(blocks)


def table_in(
    content: bytes,
    source: str,
    options: ReadOptions,
    as_text: Collection[str] | None = None,
    every_row: bool = False,
) -> RawTable:
    [raw] = _batches(iter([content]), source, options, as_text)
    limits.check_shape(len(raw), len(raw.columns), raw.source)
    return with_closing_rows([raw], options)[0] if every_row else without_margins(raw, options)


def delimited_text(content: bytes, source: str, options: ReadOptions) -> str | None:
    """The text, unless it is empty or in a format of its own."""
    if content.startswith((*excel.SIGNATURES, *typed.SIGNATURES)) or labelled.format_of(content):
        return None
    text = b"".join(Decoder(source, options.encoding).utf8(iter([content])))
    other = any(form.match(text) for form in (_ARFF, _LIBSVM, _JSON))
    return None if other or not re.search(rb"\S", text) else text.decode()


def read_batches(path: str, options: ReadOptions) -> Iterator[RawTable]:
    """Every row, in batches of about `BATCH_BYTES` of the file where its format allows that."""
    require_polars("reading a file")
    if pictures.is_source(path):
        return iter([pictures.read(path)])
    return (_located(raw, path) for raw in _file_batches(path, options))


def _file_batches(path: str, options: ReadOptions) -> Iterator[RawTable]:
    blocks = read_blocks(path, BATCH_BYTES)
    first = next(blocks)
    if Path(path).is_file() and typed.is_columnar_file(Path(path)):
        return typed.scan(Path(path), path, BATCH_BYTES)
    return _closed(_batches(chain([first], blocks), name_of(path), options, None), options)


def _closed(batches: Iterator[RawTable], options: ReadOptions) -> Iterator[RawTable]:
    """A batch is held back until a later one shows that the table goes on."""
    held: list[RawTable] = []
    for raw in batches:
        if not (raw.has_margins and empty_rows(raw).all()):
            yield from held
            held = []
        held.append(raw)
    if held:
        yield from with_closing_rows(held, options)


def _batches(
    blocks: Iterator[bytes], source: str, options: ReadOptions, as_text: Collection[str] | None
) -> Iterator[RawTable]:
    first = next(blocks)
    if first.startswith(excel.SIGNATURES):
        yield excel.read(b"".join([first, *blocks]), source, options)
    elif options.sheet is not None:
        raise InputError(f"{source} is not a workbook, so it has no sheets.", "Leave out --sheet.")
    elif first.startswith(typed.SIGNATURES):
        yield typed.read(b"".join([first, *blocks]), source)
    elif form := labelled.format_of(first):
        yield labelled.read(b"".join([first, *blocks]), form, source, options)
    else:
        decoder = Decoder(source, options.encoding)
        for raw in _text_batches(decoder.utf8(chain([first], blocks)), source, options, as_text):
            yield raw.noting(*decoder.findings())


def _text_batches(
    blocks: Iterator[bytes], source: str, options: ReadOptions, as_text: Collection[str] | None
) -> Iterator[RawTable]:
    first = next(blocks)
    blocks = chain([first], blocks)
    if not re.search(rb"\S", first):
        raise InputError(f"{source} is empty.", "Check that the table was written to it.")
    if re.match(rb"\s*<(\?xml|!doctype|html|table)", first, re.IGNORECASE):
        raise InputError(f"{source} is a web page or XML, not a table.", "Save it as CSV or .xlsx.")
    if _ARFF.match(first):
        return iter([arff.read(b"".join(blocks).decode(), source)])
    if _LIBSVM.match(first):
        return iter([libsvm.read(b"".join(blocks), source)])
    if found := _JSON.match(first):
        return typed.read_json(blocks, source, one_array=bool(found[1]))
    return delimited.read(blocks, source, options, as_text)
