"""What is said of a model that was held to a requirement, or to a few columns."""

from outsample.data.words import counted
from outsample.errors import listing
from outsample.inference.estimates import Estimate
from outsample.learners.settings import describe
from outsample.model.ensemble import BLEND
from outsample.numerals import decimals_for, figure, interval
from outsample.report.text import named
from outsample.report.wording import lowered, measure_title
from outsample.study.result import Result

MOST_NAMED = 12


def tradeoff(result: Result) -> str:
    """The best model that meets the requirement, and what it gives up against the winner."""
    if (found := result.tradeoff) is None or not result.beats_baseline:
        return ""
    asked, kind = result.chosen.asked == found.requirement, f"best {found.kind}"
    if not asked and found.learner == result.chosen.learner and found.same:
        return f"It is also the {kind}."
    settings = f" ({describe(found.settings)})" * bool(found.settings)
    which = "As asked, it is the " + kind if asked else f"The {kind} is {found.learner}{settings}"
    rival = "the blend" if found.rival == BLEND else found.rival
    rival = f"{rival} at its best" if found.rival == found.learner else rival
    how = "" if asked else f" --choose {found.requirement} saves such a model."
    if found.same:
        return f"{which}, and no other would have been chosen.{how}"
    return f"{which}. {_gap(found.gives_up, rival, lowered(measure_title(result)))}{how}"


def columns_used(result: Result) -> str:
    if not (columns := result.chosen.columns):
        return ""
    names = listing([*map(named, columns)], MOST_NAMED)
    return f"New rows need only {counted(len(columns), 'column')}: {names}."


def _gap(gap: Estimate, rival: str, measure: str) -> str:
    if not gap.value:
        return f"It does as well as {rival}."
    places = decimals_for([gap])
    way = "worse" if gap.value > 0 else "better"
    if gap.value < 0:
        gap = Estimate(-gap.value, gap.high and -gap.high, gap.low and -gap.low)
    limits = f" (95% interval {span})" if (span := interval(gap, places)) else ""
    chance = "" if gap.excludes_zero else ", which could be chance"
    size = f"{figure(gap.value, places)}{limits}"
    return f"Its {measure} is {way} than that of {rival} by {size}{chance}."
