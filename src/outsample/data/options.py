"""What a user can say about how a table is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from outsample.errors import InputError, listing, suggestion

_KINDS = ("number", "category", "date", "text", "image", "identifier")
_KIND_ALIASES = {"numeric": "number", "factor": "category", "nominal": "category", "string": "text"}


@dataclass(frozen=True)
class ReadOptions:
    """Each field overrules a judgement that is otherwise made from the table itself."""

    kinds: Mapping[str, str] = field(default_factory=dict)  # column name to kind
    missing: Sequence[str] = ()  # words that mean missing in every column
    decimal: str | None = None  # "." or ","
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    encoding: str | None = None
    sheet: str | int | None = None  # a name, or a number from 1
    separator: str | None = None
    header: int | None = None  # the row that holds the names, from 1; 0 if none does
    keep_totals: bool = False  # a last row that looks like totals is data
    order: str | Sequence[object] | None = None  # of the target's classes, lowest first
    embed: Sequence[str] = ()  # the text columns that go through an encoder too
    encoder: Sequence[str] = ()  # hub names or folders: at most one for pictures, and one for text
    threads: int | None = None  # that an encoder may use

    def __post_init__(self) -> None:
        words = [self.missing] if isinstance(self.missing, str) else self.missing
        object.__setattr__(self, "missing", tuple(str(word).strip() for word in words))
        object.__setattr__(self, "kinds", {str(name): kind for name, kind in self.kinds.items()})
        for option in ("embed", "encoder"):
            given = getattr(self, option)
            several = isinstance(given, Iterable) and not isinstance(given, str)
            names = given if several else () if given is None else [given]
            object.__setattr__(self, option, tuple(map(str, names)))
        for kind in self.kinds.values():
            _check("kind of column", kind, _KINDS, _KIND_ALIASES)
        _check("decimal mark", self.decimal, (".", ","))
        _check("date order", self.date_order, ("dmy", "mdy", "ymd"))
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(f'"{mark}" cannot be the separator.', "Give one character, such as ;")
        if self.header is not None and self.header < 0:
            raise InputError("--header cannot be negative.", "Give a row from 1, or 0 for none.")


def _check(
    what: str, given: str | None, known: Sequence[str], aliases: Mapping[str, str] | None = None
) -> None:
    if given is not None and given not in known:
        choices = listing(f'"{choice}"' for choice in known)
        hint = f"{suggestion(str(given), known, aliases)}Choose from {choices}."
        raise InputError(f'"{given}" is not a {what}.', hint)


AS_FOUND = ReadOptions()
ENCODING = ("embed", "encoder", "threads")  # the options that only some commands take
