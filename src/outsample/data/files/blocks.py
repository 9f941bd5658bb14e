"""A file's bytes, unpacked and in UTF-8, a block at a time."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from outsample.data import limits
from outsample.errors import InputError, listing, suggestion
from outsample.finding import Finding

_STRETCH = 65_536
_PACKED_BLOCK = 16_000_000
_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
# A table has too few words to tell Latin code pages apart: a guess turns £ into Ł and ñ into ń.
_GUESSED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "cp949", "gb18030"),
)
_OTHER_ALPHABETS = ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256")  # no word of them is ASCII
DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def read_blocks(path: str, size: int | None) -> Iterator[bytes]:
    """At least one block. With no `size`, a plain file comes in one, which saves copying it."""
    source = name_of(path)
    try:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer if path == "-" else stack.enter_context(_open(path))
            packed = Path(path).expanduser().stat().st_size if path != "-" else 0
            stream = _unpacked(file, source)
            if size is None:
                limits.check_size(packed, source)
            size = size or (packed if stream is file and packed else _PACKED_BLOCK)
            block, total = stream.read(size), 0
            yield block
            while block := stream.read(size):
                total += len(block)
                if stream is not file:
                    limits.check_unpacked(total, packed or limits.UNPACKED_BYTES, source)
                yield block
    except DAMAGED as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(
            f"{source} cannot be read: {reason}.", "Check the file and its permissions."
        ) from error


def with_last(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Each block, and whether it is the last."""
    for block, following in pairwise(chain(blocks, [None])):
        yield block or b"", following is None


class Decoder:
    """Turns blocks into UTF-8 with a line feed at the end of each line."""

    def __init__(self, source: str, encoding: str | None) -> None:
        self._source, self._encoding, self._guessed = source, encoding, encoding is None

    def utf8(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        decoder, bare_returns = None, None
        for block, last in with_last(blocks):
            # Blocks of plain ASCII say nothing about the ones that follow.
            encoding = self._encoding or _detect(block)
            if encoding != "ascii" or self._encoding:
                self._encoding = encoding
                try:
                    if decoder is None:
                        "".encode(encoding)  # refuses codecs that are not for text, such as zip
                        decoder = codecs.getincrementaldecoder(encoding)()
                    block = decoder.decode(block, last).encode()
                except (UnicodeError, LookupError) as error:
                    raise self._undecodable(error) from error
            if bare_returns is None:
                block = block.removeprefix(codecs.BOM_UTF8)
                bare_returns = re.match(rb'(?:[^"\r\n]++|"[^"]*+")*+\r+[^\r\n]', block) is not None
            yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if bare_returns else block

    def findings(self) -> list[Finding]:
        if not (self._guessed and self._encoding) or self._encoding.lower().startswith("utf"):
            return []
        message = (
            f"The text was read as {self._encoding}. If letters look wrong, use --encoding, "
            "such as cp1250 (Central European), cp1254 (Turkish) or mac-roman."
        )
        return [Finding("encoding", message)]

    def _undecodable(self, error: Exception) -> InputError:
        if isinstance(error, LookupError):
            return InputError(f'"{self._encoding}" is not an encoding.', "Try utf-8 or cp1252.")
        return InputError(
            f"{self._source} is not a table in a known format, or not text in {self._encoding}.",
            "If it is text, name its encoding with --encoding. Otherwise save it as CSV.",
        )


def _detect(block: bytes) -> str:
    """The guess is made from the first stretch that is not all ASCII, wherever that is."""
    if (plain := block.isascii()) and b"\0" not in block[:_STRETCH]:  # UTF-16 has zeros
        return "ascii"
    stretches = () if plain else range(0, len(block), _STRETCH)
    start = next((at for at in stretches if not block[at : at + _STRETCH].isascii()), 0)
    sample = block[start : start + 4 * _STRETCH]
    possible = _GUESSED + (_OTHER_ALPHABETS if re.search(rb"[\xc0-\xff]{3}", sample) else ())
    import chardet  # slow to import, and rarely needed

    return chardet.detect(sample, include_encodings=possible)["encoding"] or "utf-8"


def _open(path: str) -> io.BufferedReader:
    file = Path(path).expanduser()
    if "://" in path:
        raise InputError(f"{path} is an address, not a file.", "Download it first.")
    if file.is_dir():
        raise InputError(f"{path} is a folder, not a table.", "Name a file inside it.")
    if not file.exists():
        beside = [other.name for other in file.parent.glob("*.*")]
        hint = suggestion(file.name, beside).strip() or "Check the path."
        raise InputError(f"there is no file {path}.", hint)
    return file.open("rb")


def _unpacked(file: Any, source: str) -> Any:
    start = file.peek(8)
    for signature, module in _UNPACKERS.items():
        if re.match(signature, start):
            return module.open(file)
    if not start.startswith(b"PK\x03\x04") or not file.seekable():
        return file
    archive = zipfile.ZipFile(file)
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if {"[Content_Types].xml", "content.xml"} & set(names):  # a workbook
        file.seek(0)
        return file
    if len(names) != 1:
        raise InputError(f"{source} holds several files: {listing(names)}.", "Unpack it first.")
    return archive.open(names[0])
