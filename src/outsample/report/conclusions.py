"""What `test` and `score` found, in plain sentences."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from outsample.data.words import counted
from outsample.measures.base import Measure
from outsample.numerals import with_interval
from outsample.report.baseline import Standing
from outsample.report.opening import Opening, settle, using
from outsample.report.performance import flags_few, operating_point, performance
from outsample.report.text import joined, named, short
from outsample.report.wording import cautions, caveats, in_doubt, lowered

if TYPE_CHECKING:
    from outsample.inference.comparisons import Comparison
    from outsample.scoring.scoreboard import Scoreboard
    from outsample.study.testing import Tested

MOST_NAMED = 2  # columns
SEEN_BEFORE = ("test_overlap", "test_pictures")


def tested_opening(tested: "Tested", folder: Path | None) -> Opening:
    test_set, codes = tested.test_set, {each.code for each in tested.findings}
    rows, exposure = test_set.predictions, test_set.exposure
    standing = Standing(
        test_set.target, tested.assessment, rows, None, exposure is not None, exposure
    )
    first, *others = standing.sentences("", tested.measure, bool(tested.goal))
    useless = "no_better_than_guessing" in codes
    verdict = "is no better than guessing" if useless else _against_the_study(tested)
    return Opening(
        f"On {tested_rows(tested)}, the saved model {verdict}",
        [first, as_expected(tested, standing.judged_on), *others],
        tested.findings,
        [*cautions(tested.assessment, rows, test_set.breakdowns, idle_threshold(tested))],
        settle(tested.findings, "test on fresh rows"),
        using(folder),
        sound="worse" not in verdict,
    )


def tested_rows(tested: "Tested") -> str:
    rows = len(tested.test_set.predictions)
    if tested.sealed:
        return f"its {counted(rows, 'sealed row')}"
    return f"{counted(rows, 'row')} of {short(PurePath(tested.test_set.source).name, 40)}"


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


def as_expected(tested: "Tested", name: str | None) -> str:
    """What the study estimated for the measure that has just been given."""
    expected = tested.expected.estimates.get(name or "")
    known = expected is not None and expected.value is not None
    where = " in the long run, without the luck of its unlabelled rows" * tested.narrower
    return f"The study expected {with_interval(expected)}{where}." if expected and known else ""


def _against_the_study(tested: "Tested") -> str:
    """By whether the intervals overlap, in the measure that the first screen gives."""
    test_set = tested.test_set
    rows, exposed = test_set.predictions, test_set.exposure is not None
    standing = Standing(test_set.target, tested.assessment, rows, exposed=exposed)
    name = standing.judged_on or ""
    found, expected = tested.estimate.get(name), tested.expected.estimates.get(name)
    if found is None or expected is None or found.low is None or found.high is None:
        return "cannot be judged against the study"
    if expected.low is None or expected.high is None:
        return "cannot be judged against the study"
    seen = any(each.code in SEEN_BEFORE and each.serious for each in tested.findings)
    worse = found.high < expected.low if standing.higher_is_better else found.low > expected.high
    if seen and not worse:
        return "is flattered by rows that it was trained on"
    if found.low <= expected.high and expected.low <= found.high:
        return f"{'seems to do' if in_doubt(tested.findings) else 'does'} about as expected"
    return f"does {'worse' if worse else 'better'} than expected"


def scored_title(board: "Scoreboard") -> str:
    what = named(*board.models) if len(board.models) == 1 else counted(len(board.models), "model")
    return f"{what} against {named(board.target.name)}, on {counted(board.rows, 'row')}"


def scoreboard_opening(board: "Scoreboard", next_command: str = "") -> Opening:
    """How one model does or, of several, which leads and whether that could be chance."""
    name = board.best or next(iter(board.models))
    model, several = board.models[name], len(board.models) > 1
    standing = Standing(board.target, model.assessment, model.predictions)
    idle = flags_few(board.target, model.assessment, model.predictions)
    warned = [
        standing.doubt,
        *cautions(model.assessment, model.predictions, model.breakdowns, idle),
    ]
    advice = "" if next_command else "To see if a tuned model does better, use compare."
    if not several:
        headline, evidence = scored_title(board), standing.sentences("")
    elif not board.measures:
        headline, evidence, warned = "The models have no measure in common", [], []
    else:
        deciding = board.measures[0]
        headline = next(_addition(board), "").removesuffix(".")
        lead = "Its lead is beyond chance." if board.beyond_chance else "Its lead could be chance."
        evidence = [f"{named(name)}: " * bool(headline) + standing.against(deciding.name, ""), lead]
        title = lowered(deciding.title)
        if not headline and (level := _level_with(board, name)):
            others = named(*level) if len(level) == 1 else counted(len(level), "other")
            headline, evidence = f"{named(name)} and {others} have the same {title}", evidence[:1]
        headline = headline or f"{named(name)} has the best {title}"
        warned = [warned[0], *_reservations(board), *warned[1:]]
        use = (
            "To look for a better model, use compare." if standing.doubt else f"Use {named(name)}."
        )
        advice = (
            use
            if board.beyond_chance
            else "Score more rows to tell them apart, or use the simpler."
        )
    advice = settle(board.findings, "score again") or advice
    return Opening(headline, evidence, board.findings, warned, advice, next_command)


def _level_with(board: "Scoreboard", name: str) -> list[str]:
    """The other models that have exactly this one's value of the deciding measure."""
    deciding = board.measures[0].name
    values = {
        k: m.estimate[deciding].value for k, m in board.models.items() if deciding in m.estimate
    }
    own = values.pop(name, None)
    return [other for other, value in values.items() if own is not None and value == own]


def _reservations(board: "Scoreboard") -> Iterator[str]:
    first, *others = board.measures
    if lacking := board.lacking(first):
        who = named(lacking[0]) if len(lacking) == 1 else counted(len(lacking), "model")
        yield f"{who} took no part, having no {lowered(first.title)}."
    for measure in others[:1]:
        if (best := board.best_on(measure)) != board.best:
            yield f"On {lowered(measure.title)}, {named(best)} leads instead."


def scored(board: "Scoreboard") -> list[str]:
    """At more length: how one model does, or which of several leads on what."""
    if len(board.models) == 1:
        [model] = board.models.values()
        judged = board.target, model.assessment, model.predictions
        return [*performance(*judged), *filter(None, [flags_few(*judged)])]
    if not board.measures:
        return []
    first, *others = board.measures
    # Another measure is worth a word if it has another winner, or takes in a model left out.
    second = [
        measure
        for measure in others
        if board.best_on(measure) != board.best
        or set(board.lacking(first)) - set(board.lacking(measure))
    ]
    if len(board.models) == 2 and not second:  # the first screen has said it all
        return []
    return [sentence for each in (first, *second[:1]) for sentence in _winner(board, each)]


def _addition(board: "Scoreboard") -> Iterator[str]:
    """Whether one study's extra columns help."""
    if (added := board.addition) is None:
        return
    few = len(added.columns) <= MOST_NAMED
    what = joined([*map(named, added.columns)]) if few else counted(len(added.columns), "column")
    if added.helpful:
        yield f"Adding {what} helps{', taken at face value' * in_doubt(board.findings)}."
    elif board.beyond_chance:
        yield f"Adding {what} makes the predictions worse."
    else:
        yield f"These rows do not show that adding {what} helps."


def _winner(board: "Scoreboard", measure: Measure) -> Iterator[str]:
    best, title = board.best_on(measure), lowered(measure.title)
    lacking = board.lacking(measure)
    tied = [*map(named, board.tied_on(measure))]
    figures = with_interval(board.models[best].estimate[measure.name])
    if lacking:
        absent = f"{joined([*map(named, lacking)])} {'has' if len(lacking) == 1 else 'have'}"
        yield f"{absent} no {title}; of the others, {named(best)} has the best, {figures}."
    else:
        yield f"{named(best)} has the best {title}, {figures}."
    yield f"Its lead over {joined(tied)} could be chance." if tied else "Its lead is beyond chance."


def compared_on(board: "Scoreboard", comparison: "Comparison") -> str:
    return board.models[comparison.a].assessment.titles[comparison.measure]


def scored_caveats(board: "Scoreboard") -> list[str]:
    return [
        f"For {named(name)}: {caveat}" if len(board.models) > 1 else caveat
        for name, model in board.models.items()
        for caveat in caveats(model.assessment)
    ]
