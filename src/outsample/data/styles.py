"""One decimal mark and one order of day and month for each column, in every batch of a file."""

from dataclasses import dataclass, field, replace

from outsample.data.cells import Cells, RawTable
from outsample.data.dates import ambiguous_date, orders_shown, read_dates
from outsample.data.numbers import ambiguous_number, marks_shown
from outsample.data.options import ReadOptions
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind


@dataclass
class _Clues:
    column: Column
    possible: set[str]
    doubtful: str = ""  # a cell that depends on the style
    chosen: str = ""


@dataclass
class Styles:
    """What the batches so far have shown about how the file writes 1,250 and 01/12/2021."""

    schema: Schema
    options: ReadOptions
    _seen: dict[int, _Clues] = field(default_factory=dict)  # by position in the file

    def learn(self, raw: RawTable) -> None:
        for place, column in self._columns(raw).items():
            known, cells = self._seen.get(place), raw.columns[place]
            if known and known.doubtful and len(known.possible) == 1:
                continue
            if column.kind is Kind.DATE:
                possible, doubtful = orders_shown(cells, self.options)
            elif known and len(known.possible) == 1 and column.decimal in known.possible:
                continue
            else:
                possible, doubtful = marks_shown(cells, column)
            known = self._seen.setdefault(place, _Clues(column, possible))
            known.possible = known.possible & possible or known.possible
            known.doubtful = known.doubtful or doubtful

    @property
    def in_doubt(self) -> bool:
        """Whether a later batch could change the meaning of a cell that has been seen."""
        return any(each.doubtful and len(each.possible) > 1 for each in self._seen.values())

    def stated(self, raw: RawTable) -> RawTable:
        """The table with each column's style fixed, and a note where that departs from training."""
        columns, findings = list(raw.columns), []
        for place, known in self._seen.items():
            if not (known.doubtful or len(known.possible) == 1):
                continue
            column = known.column
            if column.kind is Kind.DATE:
                known.chosen = known.chosen or self._order(known, columns[place])
                columns[place] = replace(columns[place], date_order=known.chosen)
                guessed = column.date_order or known.possible >= {"dmy", "mdy"}
                if known.doubtful and guessed and known.chosen != column.date_order:
                    findings.append(ambiguous_date(column.name, known.doubtful, known.chosen))
            else:
                known.chosen = known.chosen or self._mark(known)
                columns[place] = replace(columns[place], decimal=known.chosen)
                expected = known.chosen == column.decimal and raw.likely_decimal in (
                    ".",
                    known.chosen,
                )
                if known.doubtful and not expected:
                    findings.append(ambiguous_number(column.name, known.doubtful, known.chosen))
        return replace(raw, columns=tuple(columns)).noting(*findings)

    def _columns(self, raw: RawTable) -> dict[int, Column]:
        """The columns of text whose style no option gives."""
        given = {Kind.NUMBER: self.options.decimal, Kind.DATE: self.options.date_order}
        named = self.schema.named(raw)
        places = {id(cells): place for place, cells in enumerate(named.columns)}
        wanted = (c for c in self.schema.columns if c.kind in given and not given[c.kind])
        found = ((self.schema.find(column.name, named), column) for column in wanted)
        return {places[id(cells)]: column for cells, column in found if cells and cells.is_text}

    def _order(self, known: _Clues, cells: Cells) -> str:
        if known.column.date_order in known.possible:
            return known.column.date_order
        likely = read_dates(cells, known.column, self.options, trained=True).style.date_order
        return likely if likely in known.possible else min(known.possible)

    def _mark(self, known: _Clues) -> str:
        """The column's own, else the one that the other columns agree on, else as in training."""
        proved = [each.possible for each in self._seen.values() if each.possible < {".", ","}]
        for marks in (known.possible, set().union(*proved)):
            if len(marks) == 1:
                return min(marks)
        return known.column.decimal
