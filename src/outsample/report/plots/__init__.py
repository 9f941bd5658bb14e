"""The plots. Each is a function in a file of its name that gives panels, or none if it does not
apply. Matplotlib is imported only when a panel is drawn."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from outsample.errors import InputError, listing, suggestion
from outsample.report.plots.boundaries import boundaries
from outsample.report.plots.calibration import calibration
from outsample.report.plots.coefficients import coefficients
from outsample.report.plots.complexity import complexity
from outsample.report.plots.confusion import confusion
from outsample.report.plots.dependence import dependence
from outsample.report.plots.importance import importance
from outsample.report.plots.judged import Judged
from outsample.report.plots.leaderboard import leaderboard
from outsample.report.plots.learning_curve import learning_curve
from outsample.report.plots.lift import lift
from outsample.report.plots.panel import Panel
from outsample.report.plots.precision_recall import precision_recall
from outsample.report.plots.predicted import predicted
from outsample.report.plots.relevance import relevance
from outsample.report.plots.residuals import residuals
from outsample.report.plots.roc import roc
from outsample.report.plots.tree import tree
from outsample.study.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Every page that judges predictions shows those of these that apply.
CURVES = (roc, precision_recall, calibration, lift, predicted, residuals, relevance)
OF_PREDICTIONS = {plot.__name__: plot for plot in (confusion, *CURVES)}
OF_STUDIES = {
    plot.__name__: plot
    for plot in (
        leaderboard,
        complexity,
        learning_curve,
        boundaries,
        importance,
        dependence,
        coefficients,
        tree,
    )
}


class StudyPlots:
    """`study.plot.roc()` and the rest: `dir` lists them. Each gives a Matplotlib figure.

    A plot of several panels takes the name of one, as in `complexity("knn")` or
    `dependence("age")`. `ax` is an Axes for the first panel, or several for as many panels.
    """

    def __init__(self, result: Result) -> None:
        self._result = result

    def __dir__(self) -> list[str]:
        return [*OF_PREDICTIONS, *OF_STUDIES]

    def __repr__(self) -> str:
        return f"Plots of this study: {', '.join(filter(self._panels, dir(self)))}"

    def __getattr__(self, name: str) -> Callable[..., "Figure"]:
        if name not in dir(self):
            raise AttributeError(
                f'there is no plot "{name}". {suggestion(name, dir(self))}'.strip()
            )

        def plot(panel: str | None = None, *, ax: Any = None) -> "Figure":
            from outsample.report.plots.drawing import figure_of

            return figure_of(self._chosen(name, panel), ax)

        plot.__name__, plot.__doc__ = name, {**OF_PREDICTIONS, **OF_STUDIES}[name].__doc__
        return plot

    @cached_property
    def _judged(self) -> Judged:
        return Judged.of_study(self._result)

    def _panels(self, name: str) -> list[Panel]:
        if name in OF_STUDIES:
            return OF_STUDIES[name](self._result)
        return OF_PREDICTIONS[name](self._judged)

    def _chosen(self, name: str, title: str | None) -> list[Panel]:
        if not (panels := self._panels(name)):
            more = " Others need report=True." * (self._result.explanation is None)
            raise InputError(f"this study has no {name} plot.", f"{self!r}.{more}")
        if chosen := [panel for panel in panels if title in (None, panel.title)]:
            return chosen
        titles = listing(panel.title for panel in panels)
        raise InputError(f'the {name} plot has no panel "{title}".', f"It has: {titles}")
