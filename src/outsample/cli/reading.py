"""The options that overrule how a table is read, shared by every command that reads one."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from outsample.data.options import ENCODING, ReadOptions

Command = Callable[..., None]


def _option(name: str, metavar: str | None, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=meaning)


Kinds = Annotated[
    list[tuple[str, str]] | None,
    _option(
        "--kind", "COL KIND", "Read a column as number, category, date, text, image or identifier."
    ),
]
Missing = Annotated[
    list[str] | None, _option("--missing", "WORD", "A cell that means missing. Repeatable.")
]
Decimal = Annotated[str | None, _option("--decimal", "MARK", 'The decimal mark: "." or ",".')]
DateOrder = Annotated[str | None, _option("--date-order", "ORDER", "dmy, mdy or ymd.")]
Encoding = Annotated[str | None, _option("--encoding", "NAME", "Such as utf-8 or cp1252.")]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "A workbook's sheet, by name or number.")]
Separator = Annotated[str | None, _option("--separator", "MARK", 'One character, or "tab".')]
Header = Annotated[
    int | None, _option("--header", "ROW", "The row that holds the column names; 0 if none does.")
]
KeepTotals = Annotated[
    bool, _option("--keep-totals", None, "Keep a last row that looks like totals.")
]


def read_options(
    kind: Kinds = None,
    missing: Missing = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    separator: Separator = None,
    header: Header = None,
    keep_totals: KeepTotals = False,
) -> ReadOptions:
    return ReadOptions(
        kinds=dict(kind or ()),
        missing=missing or (),
        decimal=decimal,
        date_order=date_order,
        encoding=encoding,
        sheet=sheet,
        separator="\t" if separator in ("tab", r"\t") else separator,
        header=header,
        keep_totals=keep_totals,
    )


def with_reading_options(*without: str) -> Callable[[Command], Command]:
    """Give a command the options above. It receives them as its keyword `options`."""
    offered = [p for p in signature(read_options).parameters.values() if p.name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            options = read_options(**{p.name: given.pop(p.name) for p in offered})
            command(**given, options=options)

        own = [p for p in signature(command).parameters.values() if p.name != "options"]
        return offering(run, own + offered)

    return decorate


def offering(command: Command, parameters: Sequence[Parameter]) -> Command:
    """The command, with the signature from which Typer makes its options."""
    by_name = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    command.__signature__ = Signature(by_name)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def as_keywords(options: ReadOptions) -> dict[str, Any]:
    """The options as the Python functions take them."""
    given = {name: value for name, value in vars(options).items() if name not in ENCODING}
    return {"kind" if name == "kinds" else name: value for name, value in given.items()}
