"""What the model uses, as data for the report."""

from dataclasses import dataclass

from outsample.storable import storable
from outsample.study.contest import Contest
from outsample.study.model import Model


@storable
@dataclass(frozen=True)
class Explanation:
    pass


def explain(contest: Contest, model: Model) -> Explanation:
    return Explanation()
