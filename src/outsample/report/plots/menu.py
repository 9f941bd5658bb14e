"""Plots as methods that give Matplotlib figures."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from outsample.errors import InputError, listing, suggestion
from outsample.report.plots.panel import Panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plots:
    """Each plot is a method, such as `roc()`, that gives a figure. Printing this lists them.

    A plot of several panels takes the name of one, as in `complexity("knn")` or
    `dependence("age")`. `ax` is an Axes for the first panel, or several for as many panels.
    """

    def __init__(self, plots: Mapping[str, Callable[[], list[Panel]]]) -> None:
        self._plots = plots

    def __dir__(self) -> list[str]:
        return list(self._plots)

    def __repr__(self) -> str:
        return f"Plots: {', '.join(name for name, panels in self._plots.items() if panels())}"

    def __getattr__(self, name: str) -> Callable[..., "Figure"]:
        known = vars(self).get("_plots", {})
        if name not in known:
            raise AttributeError(f'there is no plot "{name}". {suggestion(name, known)}'.strip())

        def plot(panel: str | None = None, *, ax: Any = None) -> "Figure":
            from outsample.report.plots.figures import figure_of

            return figure_of(self._chosen(name, panel), ax)

        plot.__name__, plot.__doc__ = name, getattr(known[name], "func", known[name]).__doc__
        return plot

    def _chosen(self, name: str, title: str | None) -> list[Panel]:
        if not (panels := self._plots[name]()):
            raise InputError(f"there is nothing here for the {name} plot to show.", repr(self))
        if chosen := [panel for panel in panels if title in (None, panel.title)]:
            return chosen
        titles = listing(panel.title for panel in panels)
        raise InputError(f'the {name} plot has no panel "{title}".', f"It has: {titles}")
