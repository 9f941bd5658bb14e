"""The HTML page."""

from outsample.study.result import Result
from outsample.study.testing import Tested


def study_page(result: Result) -> str:
    return ""


def study_notebook(result: Result) -> str:
    return ""


def tested_page(tested: Tested) -> str:
    return ""
