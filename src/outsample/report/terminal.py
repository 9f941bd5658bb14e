"""Summaries for a terminal."""

from pathlib import Path

from outsample.study.planning.design import Design
from outsample.study.result import Result
from outsample.study.testing import Tested


def study_text(result: Result, folder: Path | None) -> str:
    rows = [(s.learner, s.estimates[result.measure].value, round(s.seconds, 2), s.settings) for s in result.leaderboard]
    return "\n".join(map(str, [result.chosen, result.assessment.estimates[result.measure], *rows, *result.left_out]))


def print_study(result: Result, folder: Path | None) -> None:
    print(study_text(result, folder))


def print_plan(design: Design) -> None:
    print(design.method)


def print_tested(tested: Tested, page: Path | None) -> None:
    print(tested.estimate)
