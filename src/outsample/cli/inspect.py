"""outsample inspect"""

from typing import Any

from outsample.cli import reading
from outsample.cli.options import Json, TableArgument
from outsample.cli.output import print_json
from outsample.report.text import plain

_MOST_COLUMNS = 200


def inspect(
    table: TableArgument,
    json: Json = False,
    kind: reading.Kinds = None,
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    date_order: reading.DateOrder = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    separator: reading.Separator = None,
    header: reading.Header = None,
    keep_totals: reading.KeepTotals = False,
) -> None:
    """Show how a file is read: its rows, columns, kinds and missing values."""
    from outsample.data.reading import read_table
    from outsample.data.summary import summarise

    options = reading.read_options(
        kind, missing, decimal, date_order, encoding, sheet, separator, header, keep_totals
    )
    read = read_table(table, options)
    if json:
        print_json(summarise(read))
    else:
        print("\n".join(_lines(read.source, summarise(read))))


def _lines(source: str, summary: dict[str, Any]) -> list[str]:
    from rich.cells import cell_len

    from outsample.data.words import counted

    columns, sparse = summary["columns"], summary["sparse_columns"]
    shape = f"{counted(summary['rows'], 'row')}, {counted(len(columns), 'column')}"
    lines = [plain(f"{source}: {shape}") + (f" and {sparse:,} sparse ones" if sparse else ""), ""]
    rows = [("column", "kind", "missing", "distinct", "values")] + [
        (plain(c["name"]), c["kind"], f"{c['missing']:,}", f"{c['distinct']:,}", plain(_values(c)))
        for c in columns[:_MOST_COLUMNS]
    ]
    width = min(40, max(cell_len(row[0]) for row in rows))
    for name, kind, missing, distinct, values in rows:
        padding = " " * (width - cell_len(name))
        lines.append(f"{name}{padding}  {kind:<10} {missing:>8} {distinct:>9}  {values}".rstrip())
    if len(columns) > _MOST_COLUMNS:
        lines.append(f"... and {len(columns) - _MOST_COLUMNS:,} more. --json lists them all.")
    notes = [plain(f"note: {finding['message']}") for finding in summary["findings"]]
    return [*lines, "", *notes] if notes else lines


def _values(column: dict[str, Any]) -> str:
    if "min" in column:
        low, high = (
            v if isinstance(v, str) else f"{v:.10g}" for v in (column["min"], column["max"])
        )
        return low if column["distinct"] == 1 else f"{low} to {high}"
    levels = (f"{level} ({count:,})" for level, count in column.get("commonest", {}).items())
    text = ", ".join(levels) or column.get("example", "")
    return text if len(text) <= 50 else f"{text[:47]}..."
