"""What the model uses, as data for the report."""

from collections.abc import Sequence

from outsample.explain.boundaries import boundaries
from outsample.explain.breakdowns import breakdowns
from outsample.explain.context import Context
from outsample.explain.dependence import dependences
from outsample.explain.explanation import Explanation
from outsample.explain.importance import MOST_COLUMNS, importance
from outsample.explain.misses import misses
from outsample.explain.readable import readable
from outsample.explain.reasons import reason_summary
from outsample.inference.estimates import Evidence
from outsample.model.columns import columns_of
from outsample.model.model import Model

__all__ = ["Explanation", "explain"]


def explain(context: Context, model: Model, evidence: Sequence[Evidence]) -> Explanation:
    """The same study always gives the same explanation: its size follows from learners' costs."""
    columns = columns_of(context.dataset.table)
    found = importance(context, columns)
    by_name = {column.name: column for column in columns}
    leading = [by_name[name] for name in found.leading] if found else columns
    return Explanation(
        found,
        dependences(context, model, leading) if found else (),
        boundaries(context, leading if len(columns) <= MOST_COLUMNS else []),
        readable(context, model),
        misses(context.dataset, evidence[0], [column.name for column in leading]),
        breakdowns(context, evidence),
        reasons=reason_summary(context, model, leading) if found and context.reporting else None,
    )
