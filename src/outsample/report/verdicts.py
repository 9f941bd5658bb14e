"""What `test` and `score` found, in plain sentences."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from outsample.data.words import counted
from outsample.measures.catalogue import find_measure
from outsample.report.numbers import with_interval
from outsample.report.performance import performance
from outsample.report.text import joined, named
from outsample.report.wording import caveats, lowered

if TYPE_CHECKING:
    from outsample.inference.comparisons import Comparison
    from outsample.study.scoring.scorecard import Scorecard
    from outsample.study.testing import Tested


def tested_rows(tested: "Tested") -> str:
    rows = len(tested.exam.predictions)
    if tested.sealed:
        return f"its {counted(rows, 'sealed row')}"
    return f"{counted(rows, 'row')} of {PurePath(tested.exam.source).name}"


def as_expected(tested: "Tested") -> str:
    """How a test compares with the study's estimate."""
    name = tested.measure
    found, expected = tested.estimate.get(name), tested.expected.estimates[name]
    if found is None or found.value is None or expected.value is None:
        return ""
    words = (
        f"Its {lowered(tested.expected.titles[name])} here is {with_interval(found)}, "
        f"and the study expected {with_interval(expected)}."
    )
    lows, highs = [found.low, expected.low], [found.high, expected.high]
    if None in lows or None in highs:
        return words
    if max(low or 0 for low in lows) <= min(high or 0 for high in highs):
        return f"{words} The intervals overlap."
    return f"{words} The intervals do not overlap, so these rows may differ from the study's."


def scored_title(card: "Scorecard") -> str:
    what = named(*card.models) if len(card.models) == 1 else counted(len(card.models), "model")
    return f"{what} against {named(card.target.name)}, on {counted(card.rows, 'row')}"


def scored(card: "Scorecard") -> list[str]:
    """How one model does or, of several, which leads and whether that could be chance."""
    if len(card.models) == 1:
        return performance(card.target, next(iter(card.models.values())).assessment)
    if not card.comparisons:
        return ["The models have no measure in common, so they are not compared."]
    first = card.comparisons[0]
    known = {name: model.estimate.get(first.measure) for name, model in card.models.items()}
    values = {name: e.value for name, e in known.items() if e and e.value is not None}
    if not values:
        return []
    higher = find_measure(first.measure, card.target.task).greater_is_better
    best = (max if higher else min)(values, key=values.__getitem__)
    tied = [
        named(each.a if each.b == best else each.b)
        for each in card.comparisons
        if each.measure == first.measure and best in (each.a, each.b)
        if each.p_adjusted is None or each.p_adjusted >= 0.05
    ]
    figures = with_interval(card.models[best].estimate[first.measure])
    return [
        f"{named(best)} has the best {lowered(compared_on(card, first))}, {figures}.",
        f"Its lead over {joined(tied)} could be chance." if tied else "Its lead is beyond chance.",
    ]


def compared_on(card: "Scorecard", comparison: "Comparison") -> str:
    return card.models[comparison.a].assessment.titles[comparison.measure]


def scored_caveats(card: "Scorecard") -> list[str]:
    return [
        f"For {named(name)}: {caveat}" if len(card.models) > 1 else caveat
        for name, model in card.models.items()
        for caveat in caveats(model.assessment)
    ]
