"""Every learner's estimate with its interval."""

from outsample.report.plots.marks import intervals, rows_size
from outsample.report.plots.panel import BLUE, GREY, Axis, Panel
from outsample.report.wording import measure_title
from outsample.study.result import Result


def leaderboard(result: Result) -> list[Panel]:
    """The learners, best first. Those in blue cannot be told from the best."""
    rows = result.leaderboard
    colours = [BLUE if each.tied_with_best else GREY for each in rows]
    marks = [*intervals([each.estimates[result.measure] for each in rows], colours)]
    x = Axis(f"{measure_title(result)}, with 95% interval")
    y = Axis(names=[each.learner + " =" * each.tied_with_best for each in rows])
    title = "Leaderboard (= is tied with the best)"
    return [Panel(title, f"{rows[0].learner} leads.", marks, x, y, rows_size(len(rows)))]
