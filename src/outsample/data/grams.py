"""Word and character n-grams of a text column, counted once for the whole table.

A row's counts depend on that row alone, so nothing is learned here: a training set picks its own
vocabulary from them.
"""

import functools
import itertools
import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.codes import positions

TERM = np.dtype("S32")  # UTF-8; longer terms that start alike count as one
WHOLE_WORD = np.dtype("S96")  # for words that are shown: 32 letters of an Indian script
RUN_LENGTHS = (2, 3, 4)
MOST_CHARACTERS = 10_000_000  # with more text than this, words are enough and far smaller
MOST_SHARED = 20_000_000  # characters; beyond it, runs are counted only for the rows that ask

_WORD = re.compile(r"\w+")
_ASCII_WORDS = "".join(c.lower() if _WORD.match(c) else " " for c in map(chr, range(128)))
_counting = threading.Lock()


class Counts(NamedTuple):
    terms: Array  # sorted
    matrix: Sparse  # rows × terms, and one empty column for terms that the table lacks


class Grams:
    """A text column. Any selection of its rows reads the counts of the whole."""

    def __init__(self, text: Array, source: "tuple[Grams, Array] | None" = None) -> None:
        self.text = text
        self._source = source
        self._counts: dict[str, Counts] = {}
        self._sought: dict[str, tuple[Array, Array]] = {}  # the last terms, and their columns

    @functools.cached_property
    def characters(self) -> int:
        return sum(map(len, self.text))

    @property
    def units(self) -> tuple[str, ...]:
        """Those worth counting."""
        return ("words",) if self.characters > MOST_CHARACTERS else ("words", "characters")

    @property
    def nonzeros(self) -> float:
        """About how many distinct terms a row has, from its length alone."""
        length = self.characters / max(len(self.text), 1)
        return float((3.6 if "characters" in self.units else 0.5) * length**0.84)

    @property
    def is_counted(self) -> bool:
        return bool(self._counts)

    def take(self, rows: Array) -> "Grams":
        return Grams(self.text[rows], (self, rows))

    def counts(self, unit: str) -> Counts:
        """Of "words" (single and in pairs) or "characters" (runs within a word)."""
        whole, rows = self._counted_in(unit)
        if rows is not None:
            terms, matrix = whole.counts(unit)
            return Counts(terms, matrix[rows])
        with _counting:
            if unit not in self._counts:
                count = _count_words if unit == "words" else _count_characters
                self._counts[unit] = count(map(str.lower, self.text))
        return self._counts[unit]

    def counts_of(self, unit: str, terms: Array) -> Sparse:
        """Rows × these sorted terms."""
        whole, (known, matrix) = self._counted_in(unit)[0], self.counts(unit)
        if len(known) < len(terms):  # a few new rows: look up theirs, and not the whole vocabulary
            places = positions(known, terms).astype(np.int32)
            found = np.flatnonzero(places < len(terms))
            kept = matrix[:, found]
            entries = kept.data, places[found][kept.indices], kept.indptr
            return type(kept)(entries, shape=(kept.shape[0], len(terms)))
        sought, columns = whole._sought.get(unit, (None, terms))
        if sought is not terms:
            columns = positions(terms, known)
            whole._sought[unit] = terms, columns
        return matrix[:, columns]

    def _counted_in(self, unit: str) -> "tuple[Grams, Array | None]":
        """The column that holds the counts, and where these rows are in it unless it is this."""
        if self._source is None:
            return self, None
        source, rows = self._source
        whole, among = source._counted_in(unit)
        if unit != "words" and whole.characters > MOST_SHARED:
            return self, None
        return whole, rows if among is None else among[rows]


def words_of(text: str) -> list[str]:
    """In lower case. A word keeps its combining marks, such as the vowels of Hindi.

    >>> words_of("Don't say हिन्दी!")
    ['don', 't', 'say', 'हिन्दी']
    """
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    return _marked_word().findall(unicodedata.normalize("NFC", text).lower())


def count_single_words(texts: Iterable[str]) -> Counts:
    """The `words_of` each text."""
    return _sorted(*_tally(map(words_of, texts)), WHOLE_WORD)


@functools.cache
def _marked_word() -> re.Pattern[str]:
    marks = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M")
    return re.compile(rf"\w[\w{marks}\u200c\u200d]*")


def _count_words(texts: Iterable[str]) -> Counts:
    split = map(_WORD.findall, texts)
    return _sorted(*_tally([*words, *map(" ".join, itertools.pairwise(words))] for words in split))


def _count_characters(texts: Iterable[str]) -> Counts:
    # Words repeat, so each distinct one is cut into runs only once.
    words, in_rows = _tally(map(str.split, texts))
    terms, in_words = _sorted(*_tally(_runs(f" {word} ") for word in words))
    return Counts(terms, (in_rows @ in_words).sorted_indices())


def _runs(word: str) -> list[str]:
    return [word[start : start + n] for n in RUN_LENGTHS for start in range(len(word) - n + 1)]


def _tally(rows: Iterable[list[str]]) -> tuple[list[str], Sparse]:
    """The distinct terms as first met, and a matrix with an entry of 1 for each occurrence."""
    from scipy.sparse import csr_array

    columns: dict[str, int] = defaultdict(itertools.count().__next__)
    found: list[int] = []
    ends = [0]
    for terms in rows:
        found.extend(map(columns.__getitem__, terms))
        ends.append(len(found))
    entries = np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends, np.int32)
    return list(columns), csr_array(entries, shape=(len(ends) - 1, len(columns)))


def _sorted(terms: list[str], matrix: Sparse, width: "np.dtype[np.bytes_]" = TERM) -> Counts:
    """In the order of the terms, so that sums along a row do not depend on other rows."""
    spelled = np.array([term.encode(errors="replace") for term in terms], width)
    distinct, columns = np.unique(spelled, return_inverse=True)
    entries = matrix.data, columns.astype(np.int32)[matrix.indices], matrix.indptr
    merged = type(matrix)(entries, shape=(matrix.shape[0], len(distinct) + 1))
    merged.sum_duplicates()
    return Counts(distinct, merged)
