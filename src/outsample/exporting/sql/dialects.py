"""What differs between the databases. In a template, {} is the argument."""

import math
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import SqlglotError

from outsample.errors import InputError, listing, suggestion


@dataclass(frozen=True)
class Dialect:
    name: str  # as SQLGlot has it
    title: str
    number: str = "CAST({} AS DOUBLE PRECISION)"  # a cell as a double
    seconds: str = "CAST(EXTRACT(EPOCH FROM CAST({} AS TIMESTAMP)) AS DOUBLE PRECISION)"
    padding: str = "' ' || CHR(9) || CHR(10) || CHR(13)"  # that is trimmed from a level
    least: str = "LEAST"
    greatest: str = "GREATEST"
    literal: str = "{!r}"
    double: str = "{}"  # a literal that makes a CASE one of doubles
    array: str | None = None  # with ... for its numbers
    most_cases: float = math.inf  # splits, past which trees are written as arrays
    longest_in: float = math.inf  # DuckDB makes a join of each longer IN
    # Thresholds, past which they are made to look variable. SQLite compares each constant with
    # every other as it plans, which takes minutes for a forest of extra trees.
    most_constants: float = math.inf
    # Ends each step. Without it the planner pastes a step into every use, which multiplies.
    barrier: str = ""
    advice: str = ""

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def text(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.name)

    def table(self, name: str) -> str:
        """A dot parts a schema from its table, unless it is within double quotes."""
        if '"' not in name and all(parts := name.split(".")):
            return ".".join(map(self.identifier, parts))
        try:
            parsed = exp.to_table(name, dialect=self.name)
            return ".".join(self.identifier(part.name) for part in parsed.parts)
        except (SqlglotError, ValueError):
            raise InputError(
                f"--table {name!r} is not a table's name.", "Give one like loans or sales.loans."
            ) from None


DUCKDB = Dialect(
    "duckdb",
    "DuckDB",
    padding=f"{Dialect.padding} || CHR(160)",
    array="CAST('[...]' AS DOUBLE[])",
    most_cases=300,
    longest_in=4,
)
POSTGRES = Dialect(
    "postgres",
    "PostgreSQL",
    double="{}::float8",
    array="('{...}'::float8[])",
    barrier="OFFSET 0",
    advice="Run SET jit = off first: compiling a large model takes longer than running it.",
)
SQLITE = Dialect(
    "sqlite",
    "SQLite",
    number="CASE WHEN CAST({} AS NUMERIC) = {} THEN CAST({} AS REAL) END",  # '' would cast to 0
    seconds="(ROUND((JULIANDAY({}) - 2440587.5) * 86400000) / 1000)",
    padding="CHAR(32, 9, 10, 13, 160)",
    least="MIN",
    greatest="MAX",
    literal="{:.17g}",  # it can misread the last bit of a shorter one
    most_constants=1_000,
    barrier="LIMIT -1 OFFSET 0",
)
DIALECTS = {"duckdb": DUCKDB, "sqlite": SQLITE, "postgres": POSTGRES}


def dialect_named(name: str) -> Dialect:
    for dialect in DIALECTS.values():
        if name.casefold() in (dialect.name, dialect.title.casefold()):
            return dialect
    hint = f"{suggestion(name, DIALECTS)}The dialects are: {listing(DIALECTS)}"
    raise InputError(f'there is no dialect "{name}".', hint)
