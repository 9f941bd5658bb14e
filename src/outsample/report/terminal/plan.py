"""What a study is about to do."""

from typing import TYPE_CHECKING

from outsample.data.words import counted
from outsample.measures.losses import MSE, RMSE
from outsample.numerals import roughly
from outsample.report import wording
from outsample.report.screen import Screen
from outsample.report.terminal import parts

if TYPE_CHECKING:
    from outsample.study.planning.plan import Plan


def print_plan(plan: "Plan") -> None:
    """What `--dry-run` prints."""
    screen = plan_screen(plan)
    screen.item("Next", ["Run the same command without --dry-run."])
    screen.print()


def plan_screen(plan: "Plan", with_table: bool = True) -> Screen:
    """What is about to be done and, `with_table`, what was made of the table."""
    screen, method, dataset = Screen(), plan.method, plan.dataset
    if with_table:
        parts.warnings(screen, dataset.findings)
        screen.item("Task", [wording.task(dataset.target), wording.directions(dataset.schema)])
        sealed = f"; {method.sealed_rows:,} more sealed" * bool(method.sealed_rows)
        screen.item("Rows", [f"{len(dataset):,} used{sealed}."])
        screen.item("Costs", wording.costs(dataset.target, plan.objective.truth.costs))
        if goal := plan.objective.goal:
            screen.item("Decision", [f"The threshold will be set for {goal}."])
        screen.item("Notes", [each.message for each in dataset.findings if not each.serious])
    screen.item("Plan", [wording.plan(method), *method.remarks])
    tuned = f"{counted(sum(method.learners.values()), 'setting')} of {', '.join(method.learners)}"
    title = wording.lowered(
        (RMSE if plan.objective.measure is MSE else plan.objective.measure).title
    )
    screen.item("Learners", [f"{tuned}, chosen on {title}."])
    screen.item("Left out", parts.first(wording.absences(plan.left_out), 6))
    screen.item("Time", [f"About {roughly(method.expected_seconds)} in all."])
    return screen
