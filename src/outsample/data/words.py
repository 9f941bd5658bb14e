"""Words that have a meaning of their own in a cell."""

from collections.abc import Sequence
from contextlib import suppress

from outsample.errors import listing

# In a number or date column these are missing values. In a category they are levels.
_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "<na>", "null", "(null)", "none", "nil"}
    | {"missing", "?", ".", "..", "...", "-", "--", "---", "–", "—", "\\n", "#n/a", "#na"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# What R, Weka, databases and spreadsheets write for a missing label. "None" is a label.
MISSING_LABELS = frozenset(
    {"NA", "N/A", "n/a", "NaN", "nan", "?", "<NA>", "NULL", "null", "\\N", "#N/A", "#NULL!"}
)
# What people write for a target that is yet to be found. The second kind can also be a class.
UNLABELLED = frozenset(
    {"unlabelled", "unlabeled", "not labelled", "not labeled", "tbd", "??", "???"}
)
UNKNOWN = frozenset({"unknown", "unk", "not known", "missing", "pending", "unclassified"})
YES = frozenset({"true", "yes", "t", "y"})
NO = frozenset({"false", "no", "f", "n"})


def means_missing(cell: str, extra: Sequence[str] = ()) -> bool:
    cell = cell.strip()
    return cell.casefold() in _MISSING or cell in extra


def missing_codes(words: Sequence[str]) -> list[float]:
    """The numbers, such as -999, among the words that the user said mean missing."""
    codes = []
    for word in words:
        with suppress(ValueError):
            codes.append(float(word))
    return codes


def quoted(cells: Sequence[str], most: int = 5) -> str:
    """Cells for a message, each cut to a readable length."""
    return listing((f'"{c}"' if len(c) <= 40 else f'"{c[:37]}..."' for c in cells), most)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
