"""Every learner's estimate with its interval."""

from typing import TYPE_CHECKING

from outsample.report.plots.panel import BLUE, GREY, Panel, intervals, name_rows, rows_size
from outsample.report.wording import measure_title
from outsample.study.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def leaderboard(result: Result) -> list[Panel]:
    """The learners, best first. Those in blue cannot be told from the best."""
    rows = result.leaderboard

    def draw(ax: "Axes") -> None:
        colours = [BLUE if each.tied_with_best else GREY for each in rows]
        intervals(ax, [each.estimates[result.measure] for each in rows], colours)
        name_rows(ax, [each.learner + " =" * each.tied_with_best for each in rows])

    description = f"{rows[0].learner} leads."
    x = f"{measure_title(result)}, with 95% interval"
    title = "Leaderboard (= is tied with the best)"
    return [Panel(title, description, draw, x, size=rows_size(len(rows)))]
