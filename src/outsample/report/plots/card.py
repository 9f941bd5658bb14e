"""A scorecard: the points for each condition, and the risk at each total."""

from outsample.learners.scorecard import RiskTable
from outsample.report.plots.panel import BLUE, GREY, RED, Axes, Panel, text


def card(table: RiskTable) -> list[Panel]:
    rows = range(len(table.conditions))

    def draw_points(ax: Axes) -> None:
        colours = [RED if points > 0 else BLUE for points in table.points]
        bars = ax.barh(rows, table.points, 0.6, color=colours)
        ax.bar_label(bars, [f"{points:+d}" for points in table.points], padding=3, fontsize=8.5)
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_yticks(rows, [text(words, 44) for words in table.conditions])
        low, high = table.points.min(initial=0), table.points.max(initial=0)
        room = 0.15 * (high - low)
        ax.set(xlim=(low - room, high + room), ylim=(len(rows) - 0.4, -0.6), xticks=[])
        ax.spines["left"].set_visible(False)

    def draw_risks(ax: Axes) -> None:
        ax.plot(table.totals, table.risks, "o-", color=BLUE)
        ax.set_xticks(table.totals[:: len(table.totals) // 9 + 1])
        ax.set_ylim(-0.03, 1.03)

    if not rows:
        return []
    adding = "Add the points of the conditions that a row meets."
    rising = f"It rises from {table.risks[0]:.1%} to {table.risks[-1]:.1%}."
    return [
        Panel("The points", adding, draw_points, "Points", size=(5.6, 0.8 + 0.28 * len(rows))),
        Panel("The risk at each total", rising, draw_risks, "Total", f"P({table.label})"),
    ]
