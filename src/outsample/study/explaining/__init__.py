"""What the model uses, as data for the report."""

from outsample.study.contest import Contest
from outsample.study.explaining.explanation import Explanation
from outsample.study.model import Model


def explain(contest: Contest, model: Model) -> Explanation:
    return Explanation()
