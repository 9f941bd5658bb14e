"""ROUGE-1 and ROUGE-2: the F score of the words, and pairs of words, shared with a summary."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from outsample.data.grams import words_of

MEASURES = ("rouge1", "rouge2")
_PLAIN_WORD = re.compile("[a-z0-9]+")


class Summary:
    """Words are cut as in `rouge-score`, without stemming.

    That drops all but a to z and digits, so a summary in another script keeps its whole words.
    """

    def __init__(self, text: str) -> None:
        letters = [*filter(str.isalpha, text)]
        self._plain = 2 * sum(map(str.isascii, letters)) >= len(letters)
        words = self.words(text)
        self._single, self._pairs = Counter[Hashable](words), Counter[Hashable](pairwise(words))

    def __len__(self) -> int:
        return self._single.total()

    def words(self, text: str) -> list[str]:
        return _PLAIN_WORD.findall(text.lower()) if self._plain else words_of(text)

    def rouge(self, words: Sequence[str]) -> tuple[float, float]:
        """Of an extract with these words.

        >>> Summary("The cat sat.").rouge(["the", "cat", "ran", "off", "again"])[0]
        0.5
        """
        return _f_score(words, self._single), _f_score([*pairwise(words)], self._pairs)


def _f_score(given: Sequence[Hashable], wanted: Counter[Hashable]) -> float:
    found = Counter(filter(wanted.__contains__, given))
    shared = sum(map(min, found.values(), map(wanted.__getitem__, found)))
    return 2 * shared / max(len(given) + wanted.total(), 1)
