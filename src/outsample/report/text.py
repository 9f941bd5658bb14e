"""Users' text, made harmless and short."""

import re
import shlex
import sys
from collections.abc import Sequence

# Control codes, the marks that reorder the text around them, and what no file can encode.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_JOINT = re.compile(r"(?<=[^\W\d]{3}[_/])(?=\w{2})")
LONG_WORD = 16


def plain(text: str) -> str:
    """The text with each control code spelled out."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def short(text: str, width: int) -> str:
    """Plain text of at most this width. The middle goes, since names often differ at the end."""
    from rich.cells import cell_len, set_cell_size

    text = plain(text)
    if cell_len(text) <= width:
        return text
    end = set_cell_size(text[::-1], width // 3).rstrip()[::-1]
    return f"{set_cell_size(text, width - 1 - width // 3).rstrip()}…{end}"


def joints(word: str) -> list[str]:
    """A long name in the parts that may go on separate lines.

    >>> joints("probability_new_model"), joints("log_loss")
    (['probability_', 'new_', 'model'], ['log_loss'])
    """
    return _JOINT.split(word) if len(word) > LONG_WORD else [word]


def named(text: str) -> str:
    """A column or a label within a sentence."""
    return f'"{short(text, 40)}"'


def joined(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def sentence(words: str) -> str:
    """With a capital and a full stop."""
    return words[:1].upper() + words[1:].removesuffix(".") + "."


def one_line(prose: str) -> str:
    """Line breaks in prose are only spaces."""
    return " ".join(prose.split())


def command(*words: object) -> str:
    """An outsample command, quoted for the shell."""
    quote = _for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in ("outsample", *words))


def _for_windows(word: str) -> str:
    """Double quotes, the only ones that both cmd and PowerShell know."""
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # Backslashes count as escapes only before a quote.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
