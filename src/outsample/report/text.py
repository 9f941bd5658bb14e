"""Users' text, made harmless for a terminal."""

import re

# Control codes, and the marks that reorder the text around them.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text with each control code spelled out."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
