"""New rows that are unlike any training row: far out of range, or blank where none was."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features, Names
from outsample.data.table import Table
from outsample.finding import Finding, Tally
from outsample.numerals import number
from outsample.storage.layouts import parts_must_agree
from outsample.storage.values import storable
from outsample.views.steps.fences import Fences

FAR = 0.5  # of the way to a fence: with a light tail, 0.7 of the range's length beyond its end
RARELY_BLANK, MOSTLY_BLANK = 0.1, 0.5
FEWEST_ROWS = 20  # to tell that a column is mostly blank
_TOLD_OF_GAPS = ("unseen_level", "unreadable_cells", "numbers_and_words", "mixed_currencies")


@storable("training_ranges")
@dataclass(frozen=True)
class TrainingRanges:
    """What the training rows were like, as far as `predict` needs to know."""

    far: Fences  # nearer than the fences of a fit, since a warning costs less than a change
    # The share of gaps in each number, and then in each category.
    blank: Annotated[Array, "amount _"]

    @classmethod
    def of(cls, features: Features) -> "TrainingRanges":
        return cls(Fences.of(features, FAR), _gaps(features).mean(axis=0))

    @parts_must_agree()
    def findings(self, features: Features, table: Table) -> list[Finding]:
        """What is new about these rows, which are the table's."""
        return [*self._out_of_range(features), *self._newly_blank(features, table)]

    def _out_of_range(self, features: Features) -> list[Finding]:
        rows, places = self.far.beyond(features.numbers)
        names, findings = features.names, []
        for place in np.unique(places):
            name, cells = names.numbers[place], features.numbers[rows[places == place], place]
            low, high = (cell_text(end, name, names) for end in self.far.ends[:, place])
            column = names.column_of(name)
            wording = (
                f'"{column}" is far outside its training range, {low} to {high}, in {{count}}, '
                "such as {examples}. Those predictions are less sure; check for a slip or "
                "another unit."
            )
            examples = dict.fromkeys(cell_text(cell, name, names) for cell in cells[:3])
            tally = Tally(wording, len(cells), "row", tuple(examples))
            findings.append(tally.finding("out_of_range", (column,)))
        return findings

    def _newly_blank(self, features: Features, table: Table) -> list[Finding]:
        counts, names = np.count_nonzero(_gaps(features), axis=0), features.names
        emptied = (counts > MOSTLY_BLANK * len(features)) & (len(features) >= FEWEST_ROWS)
        new = np.flatnonzero(counts * (self.blank == 0) + emptied * (self.blank < RARELY_BLANK))
        told = {name for f in table.findings if f.code in _TOLD_OF_GAPS for name in f.columns}
        findings = {}
        for place in new:
            column = names.columns[place]
            before = "seldom" if self.blank[place] else "never"
            wording = (
                f'"{column}" is blank in {{count}}, and {before} was in training. '
                "Those predictions are less sure than the estimate says."
            )
            findings[column] = Tally(wording, int(counts[place])).finding("newly_blank", (column,))
        return [finding for column, finding in findings.items() if column not in told]


def cell_text(value: float, feature: str, names: Names) -> str:
    if feature in names.dates:
        return str(np.datetime64(int(value // 1), "D"))
    return number(value, 5)


def _gaps(features: Features) -> Array:
    return np.hstack([np.isnan(features.numbers), features.codes < 0])
