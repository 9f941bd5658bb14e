"""Cells that list tags in any order, such as pool|gym or ["pool", "gym"]."""

import re
from collections.abc import Sequence

_SEPARATOR = re.compile(r"[|;,]")


def tags_in(cell: str) -> list[str]:
    tags = (tag.strip(" \t[]{}\"'") for tag in _SEPARATOR.split(cell))
    return [tag for tag in tags if tag]


def in_order(cell: str) -> str:
    """The same for every cell that lists the same tags."""
    return " | ".join(sorted(set(tags_in(cell))))


def are_lists(levels: Sequence[str]) -> bool:
    """Whether these distinct cells combine fewer tags, none of which has a fixed place.

    The parts of "Smith, John" or "Austin, TX" do have their places.
    """
    some = levels[:: max(1, len(levels) // 1_000)]
    if 3 * sum(_SEPARATOR.search(cell) is not None for cell in some) < len(some):
        return False
    lists = [tags_in(cell) for cell in some]
    leading = {tags[0] for tags in lists if tags}
    later = [tag for tags in lists for tag in tags[1:]]
    if not later or len(leading.union(later)) > 0.7 * len(lists):
        return False
    return sum(tag in leading for tag in later) >= 0.5 * len(later)
