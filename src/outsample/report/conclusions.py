"""What `test` and `score` found, in plain sentences."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

from outsample.data.words import counted
from outsample.measures.base import Measure
from outsample.numerals import with_interval
from outsample.report.performance import flags_few, operating_point, performance
from outsample.report.text import joined, named
from outsample.report.wording import caveats, in_doubt, lowered

if TYPE_CHECKING:
    from outsample.inference.comparisons import Comparison
    from outsample.scoring.scorecard import Scorecard
    from outsample.study.testing import Tested

MOST_NAMED = 4  # columns


def tested_rows(tested: "Tested") -> str:
    rows = len(tested.test_set.predictions)
    if tested.sealed:
        return f"its {counted(rows, 'sealed row')}"
    return f"{counted(rows, 'row')} of {PurePath(tested.test_set.source).name}"


def tested_performance(tested: "Tested") -> str:
    target, rows = tested.test_set.target, tested.test_set.predictions
    if tested.goal and rows.classes == 2:
        gives = " ".join(operating_point(target, tested.assessment))
        return f"{gives} Its threshold was set for {tested.goal}."
    exposed = tested.test_set.exposure is not None
    return " ".join(performance(target, tested.assessment, rows, exposed))


def idle_threshold(tested: "Tested") -> str:
    target, rows = tested.test_set.target, tested.test_set.predictions
    return "" if tested.goal else flags_few(target, tested.assessment, rows)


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
        return words if in_doubt(tested.findings) else f"{words} The intervals overlap."
    return f"{words} The intervals do not overlap, so these rows may differ from the study's."


def scored_title(card: "Scorecard") -> str:
    what = named(*card.models) if len(card.models) == 1 else counted(len(card.models), "model")
    return f"{what} against {named(card.target.name)}, on {counted(card.rows, 'row')}"


def scored(card: "Scorecard") -> list[str]:
    """How one model does or, of several, which leads and whether that could be chance."""
    if len(card.models) == 1:
        [model] = card.models.values()
        judged = card.target, model.assessment, model.predictions
        return [*performance(*judged), *filter(None, [flags_few(*judged)])]
    if not card.measures:
        return ["The models have no measure in common, so they are not compared."]
    first, *others = card.measures
    # Another measure is worth a word if it has another winner, or takes in a model left out.
    second = [
        measure
        for measure in others
        if card.best_on(measure) != card.best
        or set(card.lacking(first)) - set(card.lacking(measure))
    ]
    winners = (sentence for each in (first, *second[:1]) for sentence in _winner(card, each))
    return [*_addition(card), *winners]


def _addition(card: "Scorecard") -> Iterator[str]:
    """Whether one study's extra columns help."""
    if (added := card.addition) is None:
        return
    few = len(added.columns) <= MOST_NAMED
    what = joined([*map(named, added.columns)]) if few else counted(len(added.columns), "column")
    if added.helpful:
        yield f"Adding {what} helps{', taken at face value' * in_doubt(card.findings)}."
    elif card.beyond_chance:
        yield f"Adding {what} makes the predictions worse."
    else:
        yield f"These rows do not show that adding {what} helps."


def _winner(card: "Scorecard", measure: Measure) -> Iterator[str]:
    best, title = card.best_on(measure), lowered(measure.title)
    lacking = card.lacking(measure)
    tied = [*map(named, card.tied_on(measure))]
    figures = with_interval(card.models[best].estimate[measure.name])
    if lacking:
        absent = f"{joined([*map(named, lacking)])} {'has' if len(lacking) == 1 else 'have'}"
        yield f"{absent} no {title}; of the others, {named(best)} has the best, {figures}."
    else:
        yield f"{named(best)} has the best {title}, {figures}."
    yield f"Its lead over {joined(tied)} could be chance." if tied else "Its lead is beyond chance."


def compared_on(card: "Scorecard", comparison: "Comparison") -> str:
    return card.models[comparison.a].assessment.titles[comparison.measure]


def scored_caveats(card: "Scorecard") -> list[str]:
    return [
        f"For {named(name)}: {caveat}" if len(card.models) > 1 else caveat
        for name, model in card.models.items()
        for caveat in caveats(model.assessment)
    ]
