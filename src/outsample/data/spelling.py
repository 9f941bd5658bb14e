"""Cells as a printed model spells them: dates as dates, and levels that cannot be misread."""

import json
import re
from collections.abc import Callable, Iterable

import numpy as np

from outsample.data.features import Names

_AMBIGUOUS = re.compile(r'[,:{}"|\x00-\x1f]| (and|or|given) |^(missing|\s.*|.*\s|)$')


def level_text(label: str) -> str:
    """In quotes where it could be taken for several levels, or for the words around it.

    >>> print(level_text("own"), level_text("1,000 or more"))
    own "1,000 or more"
    """
    return json.dumps(label, ensure_ascii=False) if _AMBIGUOUS.search(label) else label


def levels_text(labels: Iterable[str]) -> str:
    return ", ".join(map(level_text, labels))


def date_text(days: float) -> str:
    """With the time of day, unless that is midnight.

    >>> date_text(-1), date_text(19_000.5)
    ('1969-12-31', '2022-01-08 12:00')
    """
    moment = np.datetime64(round(days * 86_400_000), "ms")
    return str(np.datetime_as_string(moment, "auto")).replace("T", " ")


def spelling(
    feature: str, names: Names, figures: Callable[[float], str]
) -> tuple[str, Callable[[float], str]]:
    """A number's name and how its values are written, both as the table has them."""
    return (names.column_of(feature), date_text) if names.is_days(feature) else (feature, figures)
