"""outsample inspect"""

from typing import Any

from outsample.cli.options import Json, TableArgument
from outsample.cli.output import print_json
from outsample.cli.reading import with_reading_options
from outsample.data.options import ReadOptions
from outsample.numerals import number
from outsample.report.text import short

_MOST_COLUMNS = 200


@with_reading_options()
def inspect(table: TableArgument, json: Json = False, *, options: ReadOptions) -> None:
    """Show how a file is read: its rows, columns, kinds and missing values."""
    from outsample.data.picture_columns import checked
    from outsample.data.reading import read_table
    from outsample.data.summary import summarise

    read, unreadable = checked(read_table(table, options))
    if json:
        print_json(summarise(read) | ({"unreadable_pictures": unreadable} if unreadable else {}))
    else:
        _print_summary(read.source, summarise(read))


def _print_summary(source: str, summary: dict[str, Any]) -> None:
    from outsample.data.words import counted
    from outsample.report.screen import Screen

    columns, sparse = summary["columns"], summary["sparse_columns"]
    shape = f"{counted(summary['rows'], 'row')}, {counted(len(columns), 'column')}"
    screen = Screen()
    screen.say(f"{source}: {shape}" + (f" and {sparse:,} sparse ones" if sparse else ""))
    screen.gap()
    rows = [("column", "kind", "missing", "values")] + [
        (short(c["name"], 24), c["kind"], f"{c['missing']:,}", _values(c))
        for c in columns[:_MOST_COLUMNS]
    ]
    screen.table(rows)
    if len(columns) > _MOST_COLUMNS:
        screen.say(f"... and {len(columns) - _MOST_COLUMNS:,} more. --json lists them all.")
    if summary["findings"]:
        screen.gap()
        screen.item("Notes", [finding["message"] for finding in summary["findings"]])
    screen.print()


def _values(column: dict[str, Any]) -> str:
    if "min" in column:
        low, high = (
            v[:10] if isinstance(v, str) else number(v, 8) for v in (column["min"], column["max"])
        )
        return low if column["distinct"] == 1 else f"{low} to {high}"
    if 0 < column["distinct"] <= 10 and "commonest" in column:
        return ", ".join(column["commonest"])
    return f"{column['distinct']:,} different" if column["distinct"] else ""
