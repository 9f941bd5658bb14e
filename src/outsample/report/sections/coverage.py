"""How well the prediction intervals or sets hold the truth."""

from collections.abc import Iterator

from outsample.data.target import Target
from outsample.model.coverage import Coverage
from outsample.numerals import decimals_for, figure, percent, typed
from outsample.report.blocks import Block, Heading, Paragraph, long_table
from outsample.report.text import short

MOST_PARTS = 300


def coverage(found: Coverage | None, target: Target, tested: bool) -> Iterator[Block]:
    """Rows that are `tested` had no part in setting the limits."""
    if found is None:
        return
    level = percent(found.level)
    if target.labels:
        head = ["True class", "Rows", "Covered", "Classes in a set"]
        yield Heading("Prediction sets")
        words = (
            f"With --level {typed(found.level)}, predict gives each row a set of classes that "
            f"holds the true one for at least {level} of all rows. A rare class may get less."
        )
    else:
        head = ["Predictions", "Rows", "Covered", "Mean width"]
        yield Heading("Prediction intervals")
        words = (
            f"Each prediction comes with limits that should hold the true value for {level} of "
            "rows. Give predict --level for another share."
        )
    own = " The table counts the rows that set the limits, so new rows are the real check."
    yield Paragraph(words + own * (not tested))
    parts = found.overall, *found.parts[:MOST_PARTS]
    places = decimals_for(part.size for part in parts)
    rows = [
        [short(p.name, 80), f"{p.rows:,}", percent(p.covered, True), figure(p.size, places)]
        for p in parts
    ]
    yield from long_table(head, rows)
