"""What is said of a linear model's equation, in the terminal and on the page."""

from outsample.data.lazy_polars import pl
from outsample.data.reading import Source
from outsample.errors import InputError
from outsample.explain.coefficients import LinearSummary
from outsample.explain.equation import term_values
from outsample.model.ensemble import BLEND
from outsample.model.model import Model
from outsample.study.result import Result


def whose(result: Result, learner: str) -> str:
    """Nothing, if this learner is the saved model."""
    chosen = result.chosen
    if learner == chosen.learner:
        return ""
    member = chosen.learner == BLEND and learner in chosen.settings
    what = "one part of the blend" if member else "a leading learner that can be read"
    return f"This is {learner}, {what}, not the saved model. --choose {learner} saves it."


def saved_linear(result: Result) -> LinearSummary | None:
    """The coefficients, if they are the saved model's."""
    read = result.explanation.readable if result.explanation else None
    return read.linear if read and read.learner == result.chosen.learner else None


def terms_frame(result: Result, model: Model, rows: Source) -> "pl.DataFrame":
    """A column for each term of the saved model's equation, in the order of its coefficients."""
    if (summary := saved_linear(result)) is None:
        raise InputError(
            "this study has no equation for its saved model.",
            'Run it with its report, and with choose="logistic" or "linear".',
        )
    terms = summary.equation[0]
    values = term_values(model.members[0], model.read(rows).features(), terms[1:])
    # A column of the table may itself be called "intercept".
    first = "(intercept)" if "intercept" in terms[1:] else terms[0]
    return pl.DataFrame(values, [first, *terms[1:]], orient="row")
