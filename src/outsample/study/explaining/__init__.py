"""What the model uses, as data for the report."""

from outsample.study.contest import Contest
from outsample.study.explaining.boundaries import boundaries
from outsample.study.explaining.breakdowns import breakdowns
from outsample.study.explaining.columns import columns_of
from outsample.study.explaining.dependence import dependences
from outsample.study.explaining.explanation import Explanation
from outsample.study.explaining.importance import MOST_COLUMNS, importance
from outsample.study.explaining.misses import misses
from outsample.study.explaining.readable import readable
from outsample.study.model import Model

__all__ = ["Explanation", "explain"]


def explain(contest: Contest, model: Model) -> Explanation:
    """The same study always gives the same explanation: its size follows from learners' costs."""
    columns = columns_of(contest.design.dataset.table)
    found = importance(contest, columns)
    by_name = {column.name: column for column in columns}
    leading = [by_name[name] for name in found.harms] if found else columns
    evidence = contest.evidence()
    return Explanation(
        found,
        dependences(contest, model, leading) if found else (),
        boundaries(contest, leading if len(columns) <= MOST_COLUMNS else []),
        readable(contest, model),
        misses(contest.design.dataset, evidence[0], [column.name for column in leading]),
        breakdowns(contest.design, evidence),
    )
