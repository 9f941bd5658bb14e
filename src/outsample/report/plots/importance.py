"""What the model loses when each column is shuffled."""

from outsample.report.plots.marks import intervals, reference, rows_size
from outsample.report.plots.panel import BLUE, Axis, Panel
from outsample.report.text import named
from outsample.report.wording import lowered, measure_title
from outsample.study.result import Result

MOST_COLUMNS = 15


def importance(result: Result) -> list[Panel]:
    """Permutation importance on held-out rows, for the leading columns."""
    found = result.explanation and result.explanation.importance
    if not found:
        return []
    names = list(found.harms)[:MOST_COLUMNS]
    harms = intervals([found.harms[name] for name in names], [BLUE] * len(names))
    marks = [reference([0, 0], [-1, len(names)]), *harms]
    x = Axis(f"Harm to {lowered(measure_title(result))} when shuffled")
    title, description = "Permutation importance", f"{named(names[0])} matters most."
    return [Panel(title, description, marks, x, Axis(names=names), rows_size(len(names)))]
