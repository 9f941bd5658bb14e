"""The levels of a `--by` column and the gaps between them, as the terminal and page say them."""

from collections.abc import Iterator, Mapping, Sequence

from outsample.explain.breakdowns import RATES, gaps
from outsample.explain.explanation import Breakdown
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.numerals import figure, interval, percent, value_of, with_interval
from outsample.report.text import named

SHARES = ("flagged", "missed", "false_alarms")
BY_CHANCE = ", which could be chance."
HEADLINE = (*SHARES, "observed_expected")


def titles(breakdown: Breakdown, assessment: Assessment) -> dict[str, str]:
    """Of the measures that its levels have."""
    known = {**assessment.titles, **{measure.name: measure.title for measure in RATES}}
    return {name: known[name] for name in breakdown.levels[0].estimates}


def shown(name: str, estimate: Estimate) -> tuple[str, str]:
    """A level's figure, and its interval."""
    if name not in SHARES or estimate.value is None:
        return value_of(estimate), interval(estimate)
    ends = [percent(end, True) for end in (estimate.low, estimate.high) if end is not None]
    return percent(estimate.value, True), " to ".join(ends)


def gap_sentences(breakdown: Breakdown, assessment: Assessment) -> Iterator[str]:
    """For the rates that show unfairness or, where there are none, for the first measure."""
    names, found = titles(breakdown, assessment), gaps(breakdown)
    for name in _told(names):
        if (gap := found.get(name)) is None:
            continue
        size = _points(gap.estimate) if name in SHARES else with_interval(gap.estimate)
        words = f"{names[name]}: {named(gap.highest)} is above {named(gap.lowest)} by {size}"
        if gap.beyond_chance is None:
            yield words + BY_CHANCE
        elif gap.beyond_chance == (gap.highest, gap.lowest):
            yield f"{words}, beyond chance."
        else:
            yield f"{words}; the surest gap is {' above '.join(map(named, gap.beyond_chance))}."


def clear_gaps(breakdowns: Sequence[Breakdown], assessment: Assessment) -> Iterator[str]:
    """For the first screen: the first column whose levels differ beyond chance."""
    for breakdown in breakdowns:
        names, found = titles(breakdown, assessment), gaps(breakdown)
        if any(name in found and found[name].beyond_chance for name in _told(names)):
            yield f"Its results differ by {named(breakdown.column)}, beyond chance."
            return


def _told(names: Mapping[str, str]) -> list[str]:
    return [each for each in HEADLINE if each in names] or [*names][:1]


def _points(gap: Estimate) -> str:
    value, low, high = (figure(100 * (each or 0), 1) for each in (gap.value, gap.low, gap.high))
    return f"{value} points ({low} to {high})"
