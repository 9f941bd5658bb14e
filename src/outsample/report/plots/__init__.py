"""The plots. Each is a function in a file of its name that gives panels, or none if it does not
apply. Matplotlib is imported only when Python asks for a figure."""

from collections.abc import Callable
from functools import partial

from outsample.report.plots.boundaries import boundaries
from outsample.report.plots.calibration import calibration
from outsample.report.plots.coefficients import coefficients
from outsample.report.plots.column_curve import column_curve
from outsample.report.plots.complexity import complexity
from outsample.report.plots.confusion import confusion
from outsample.report.plots.decision_curve import decision_curve
from outsample.report.plots.dependence import dependence
from outsample.report.plots.importance import importance
from outsample.report.plots.judged import Judged
from outsample.report.plots.leaderboard import leaderboard
from outsample.report.plots.learning_curve import learning_curve
from outsample.report.plots.lift import lift
from outsample.report.plots.menu import Plots
from outsample.report.plots.model import model
from outsample.report.plots.panel import Panel
from outsample.report.plots.precision_recall import precision_recall
from outsample.report.plots.predicted import predicted
from outsample.report.plots.relevance import relevance
from outsample.report.plots.residuals import residuals
from outsample.report.plots.roc import roc
from outsample.report.plots.tree import tree
from outsample.study.result import Result

__all__ = ["CURVES", "Judged", "Plots", "StudyPlots", "of_predictions"]

# Every page that judges predictions shows those of these that apply.
CURVES = (roc, precision_recall, calibration, decision_curve, lift, predicted, residuals, relevance)
OF_STUDIES = (
    leaderboard,
    complexity,
    learning_curve,
    column_curve,
    boundaries,
    importance,
    dependence,
    coefficients,
    tree,
    model,
)


def of_predictions(judged: Judged) -> dict[str, Callable[[], list[Panel]]]:
    return {plot.__name__: partial(plot, judged) for plot in (confusion, *CURVES)}


class StudyPlots(Plots):
    __doc__ = Plots.__doc__

    def __init__(self, result: Result) -> None:
        own = {plot.__name__: partial(plot, result) for plot in OF_STUDIES}
        super().__init__({**of_predictions(Judged.of_study(result)), **own})
