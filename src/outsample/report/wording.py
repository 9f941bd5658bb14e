"""The answer in plain sentences, which the terminal and the page share."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from outsample.arrays import Array
from outsample.data.schema import Schema
from outsample.data.target import WHOLE_NUMBERS, Target
from outsample.data.words import counted
from outsample.explain.explanation import Breakdown
from outsample.finding import Finding
from outsample.inference.assessment import Assessment
from outsample.inference.gains import rare_class
from outsample.inference.paired import baseline_measure
from outsample.learners.catalogue import BASELINE
from outsample.learners.settings import describe
from outsample.measures.confusion import Confusion
from outsample.measures.costs import costs_in_words
from outsample.measures.losses import spoken
from outsample.measures.predictions import Predictions
from outsample.model.ensemble import BLEND
from outsample.numerals import decimals_for, figure, number, percent, value_of
from outsample.report import levels
from outsample.report.baseline import Standing
from outsample.report.opening import NEW_PICTURES, NEW_ROWS, Opening, settle, using
from outsample.report.performance import flags_few, operating_point, performance
from outsample.report.risks import miscalibration
from outsample.report.text import joined, named, sentence
from outsample.study.result import SIMPLEST, LeftOut, Method, Result
from outsample.tasks import task_of
from outsample.tasks.classification import COUNTERPARTS
from outsample.tasks.goals import Goal

_EPONYMS = ("Brier", "Poisson")
_ROLES = {
    "group": "rows of one {} stay together",
    "query": "ranked within {}",
    "time": "trained only on earlier {}",
    "weight": "weighted by {}",
    "fold": "split by {}",
    "exposure": "counted over the exposure {}",
    "follow_up": "the follow-up time is {}",
    "id": "linked by {}",
}


def leading_measures(
    rows: Predictions, measure: str | None, known: Mapping[str, object], goal: Goal | None = None
) -> list[str]:
    """The measure that was chosen on, then those that people know best."""
    familiar = task_of(rows).familiar_measures
    if rare_class(rows) is not None:  # doing nothing is accurate
        familiar = ("auc", "average_precision") if "auc" in known else ("recall", "precision")
    if goal:
        familiar = ("recall", "precision")
    other = COUNTERPARTS.get(measure or "") if rows.classes == 2 and not goal else None
    names = dict.fromkeys(
        [spoken(measure or ""), *([other.name, familiar[0]] if other else familiar)]
    )
    return [name for name in names if name in known]


def lowered(title: str) -> str:
    """A measure's title within a sentence."""
    return title.lower() if title[1:2].islower() and not title.startswith(_EPONYMS) else title


def measure_title(result: Result) -> str:
    return result.assessment.titles[result.measure]


def saved_model(result: Result) -> str:
    chosen = result.chosen
    if chosen.learner == BLEND:
        return f"a blend of {counted(len(chosen.settings), 'learner')}"
    return chosen.learner


def in_doubt(findings: Sequence[Finding]) -> bool:
    return any(finding.serious for finding in findings)


def study_opening(result: Result, folder: Path | None) -> Opening:
    advice = settle(result.findings, "compare again")
    if not advice and not result.beats_baseline:
        advice = "Add rows or more telling columns, then compare again."
    sealed = result.method.sealed_rows
    return Opening(
        headline(result),
        _evidence(result),
        result.findings,
        [*_cautions(result)],
        advice,
        using(folder, "test", "") if sealed else _predicting(result, folder),
        sound=result.beats_baseline,
    )


def headline(result: Result) -> str:
    """Which model to use, if any."""
    model, target = saved_model(result), named(result.target.name)
    if result.target.horizon is not None:
        target += f" by time {number(result.target.horizon)}"
    if result.beats_baseline:
        but = ", but heed the warning" * in_doubt(result.findings)
        return f"To predict {target}, use {model}{but}"
    use = "predict" if result.held_out.costs is None else "save cost on"
    return f"The saved model, {model}, is not shown to {use} {target}"


def _predicting(result: Result, folder: Path | None) -> str:
    """A new row needs its links too."""
    if result.links is None:
        return using(folder, rows=NEW_PICTURES if result.schema.only_picture else NEW_ROWS)
    if folder is None:
        return "study.model.predict(new_rows, links=new_links)"
    return f"{using(folder)} --links NEW_LINKS.csv"


def _evidence(result: Result) -> list[str]:
    exposed = "exposure" in result.schema.role_names
    if result.tested is not None and not exposed:  # the test rows' exposure is not kept
        standing = Standing(result.target, result.assessment, result.tested)
        where = "on the test table"
    else:
        assessment, baseline = result.resampled or result.headline, result.row_of(BASELINE)
        standing = Standing(result.target, assessment, result.held_out, baseline.estimates, exposed)
        where = "in resampling" if result.resampled else _where(result).lower()
    return standing.sentences(where, result.measure, bool(result.chosen.goal))


def _cautions(result: Result) -> Iterator[str]:
    rows = result.tested or result.held_out
    if {row.learner for row in result.leaderboard} <= {BASELINE, BLEND}:
        why = ": all were left out" * bool(result.left_out)
        yield f"No other learner was compared with the baseline{why}."
    elif not result.beats_baseline:
        tied = result.row_of(BASELINE).tied_with_best
        yield f"{'Nothing clearly beats' if tied else 'It does not clearly beat'} the baseline."
    elif _trails_the_baseline(result):
        yield f"On {lowered(measure_title(result))}, it is no better than the baseline."
    yield from cautions(result.assessment, rows, result.breakdowns, idle_threshold(result))


def _trails_the_baseline(result: Result) -> bool:
    """On the leaderboard's measure, which need not be the one that the headline rests on."""
    ours, theirs = (
        result.row_of(learner).estimates[result.measure].value
        for learner in (result.chosen.learner, BASELINE)
    )
    if ours is None or theirs is None:
        return False
    return ours <= theirs if result.greater_is_better else ours >= theirs


def cautions(
    assessment: Assessment, rows: Predictions, breakdowns: Sequence[Breakdown], idle: str
) -> Iterator[str]:
    """What the figures themselves warn of. `idle` is what `flags_few` said."""
    if idle:
        yield "Its threshold flags almost no one; see below."
    yield from levels.clear_gaps(breakdowns, assessment)
    if rows.classes == 2:
        yield miscalibration(assessment)


def _where(result: Result) -> str:
    if result.tested is not None:
        return "On the test table"
    doubts = [each for each in result.findings if each.code != "goal_not_met"]
    return "At face value" if in_doubt(doubts) else f"On {estimated_rows(result)}"


def estimated_rows(result: Result) -> str:
    """What the estimate is for."""
    if result.links and result.links.estimate_rows:
        return f"this graph's {result.links.estimate_rows:,} unlabelled rows"
    return "rows like this graph's" if result.links else f"new {task_of(result.target).units}"


def own_luck(result: Result) -> str:
    """Why the estimate's intervals are wider than the rest, where they are."""
    if not result.on_unlabelled:
        return ""
    return (
        f"The estimate is for just {estimated_rows(result)}, so its intervals include their luck. "
        "Those of the leaderboard, and of other comparisons and checks, do not."
    )


def outlook(result: Result) -> list[str]:
    """How well the saved model will do."""
    where = _where(result)
    rows, exposed = result.tested or result.held_out, "exposure" in result.schema.role_names
    sentences = performance(result.target, result.headline, rows, exposed)
    if result.chosen.goal:
        sentences = operating_point(result.target, result.headline)
    return [f"{where}, {text[0].lower()}{text[1:]}" for text in sentences[:1]] + sentences[1:]


def idle_threshold(result: Result) -> str:
    if result.chosen.goal:
        return ""
    return flags_few(result.target, result.assessment, result.tested or result.held_out)


def recipe(result: Result) -> Iterator[str]:
    """What the saved model consists of, and why it need not head the leaderboard."""
    chosen = result.chosen
    if chosen.learner == BLEND:
        members = [f"{name} {percent(share)}" for name, share in chosen.settings.items()]
        yield f"The blend averages {joined(members)}."
        yield _blend_lead(result)
    elif chosen.settings:
        yield f"The saved model is {chosen.learner} with {describe(chosen.settings)}."
        if chosen.settings != result.row_of(chosen.learner).settings:
            yield "It averages more fits than were tuned."
    yield from filter(None, [directions(result.schema)])
    if chosen.asked == SIMPLEST:
        yield "As asked, it is the simplest learner that cannot be told from the best."
    elif chosen.asked == chosen.learner != result.leaderboard[0].learner:
        yield f"It was saved because you asked; the leader is {result.leaderboard[0].learner}."


def unlike_its_row(result: Result) -> str:
    """Why the first screen and the leaderboard seem to disagree, where they do."""
    if result.resampled:
        source = "The leaderboard is from resampling, not from the test table."
        return f"{source} {_why_not_the_leader(result)}".strip()
    own, ours = result.row_of(result.chosen.learner).estimates, result.assessment.estimates
    judged = spoken(baseline_measure(result.held_out).name)
    differs = any(
        value_of(ours[name]) != figure(own[name].value, decimals_for([ours[name]]))
        for name in {result.measure, judged} & {*own}
    )
    tied = result.beats_baseline and result.row_of(BASELINE).tied_with_best
    sentences = [
        _why_not_the_leader(result),
        "The estimate at the top differs from the saved row, because it also judges the choosing, "
        "and some splits chose another learner." * differs,
        _why_the_baseline_ties(result) * tied,
        own_luck(result),
    ]
    return " ".join(filter(None, sentences))


def _why_not_the_leader(result: Result) -> str:
    leader, saved = result.leaderboard[0].learner, result.chosen.learner
    if leader == saved or result.chosen.asked:
        return ""
    chance = f"; {leader}'s lead here could be chance" * result.row_of(saved).tied_with_best
    return f"The saved model won the final choice, made on all the rows{chance}."


def _why_the_baseline_ties(result: Result) -> str:
    exposed = "exposure" in result.schema.role_names
    judged = spoken(baseline_measure(result.held_out, exposed).name)
    if judged == spoken(result.measure):
        return "The baseline is tied only because ties allow for how many learners were compared."
    title = lowered(result.assessment.titles[judged])
    return f"The baseline is tied on {lowered(measure_title(result))}, but beaten on {title}."


def task(target: Target, fixed: bool = False) -> str:
    """The task and the positive class and, unless they are `fixed`, how to overrule each."""
    words = f"{task_of(target).title} {named(target.name)}"
    if target.horizon is not None:
        words += f" by a follow-up time of {number(target.horizon)}"
    if target.reason == "as asked" and not fixed:
        words += ", as asked"
    elif target.labels and target.reason.endswith(WHOLE_NUMBERS) and not fixed:
        words += f", because {target.reason} (--task ordinal for ratings, regress for amounts)"
    elif target.reason and not fixed:
        words += f", because {target.reason} (--task overrules)"
    if target.positive is not None:
        words += f". The positive class is {named(target.labels[target.positive])}"
        words += "" if fixed else " (--positive overrules)"
    return f"{words}."


def plan(method: Method) -> str:
    return sentence(f"{method.description}, because {method.reason}")


def directions(schema: Schema) -> str:
    """What the model was made to keep to, if anything."""
    clauses = [
        f"never {moves} as {' or '.join(map(named, names))} rises"
        for moves, sign in (("falls", 1), ("rises", -1))
        if (names := schema.directed(sign))
    ]
    target = schema.target
    if not clauses or target is None:
        return ""
    what = "The prediction"
    if target.positive is not None:
        what = f"The probability of {named(target.labels[target.positive])}"
    return f"{what} {', and '.join(clauses)}."


def rows_used(result: Result) -> str:
    sealed, tested = result.method.sealed_rows, result.tested
    parts = [f"{result.rows:,} used, in {result.method.description}"]
    parts += [f"{sealed:,} more sealed"] * bool(sealed)
    parts += [] if tested is None else [f"{len(tested):,} more in the test table"]
    roles = (_ROLES[role].format(named(name)) for role, name in result.schema.role_names.items())
    return "; ".join([*parts, *roles]) + "."


def costs(target: Target, matrix: Array | None) -> list[str]:
    """In words, since they are easy to reverse."""
    return [] if matrix is None else [costs_in_words(target.labels, matrix)]


def decision(result: Result) -> Iterator[str]:
    """The costs, and any threshold other than one half."""
    target, threshold, goal = result.target, result.chosen.threshold, result.chosen.goal
    yield from costs(target, result.held_out.costs)
    yield from filter(None, [task_of(target).decision_in_words(result.measure, result.held_out)])
    if target.positive is not None and (threshold not in (None, 0.5) or goal):
        positive = named(target.labels[target.positive])
        yield f"It predicts {positive} above a probability threshold of {figure(threshold)}."
    if goal:
        yield f"That was set for {goal}, anew in each split, so the figures allow for it."


def counting(confusion: Confusion, rows: Predictions) -> str:
    """What the counts are, where they are not simply rows."""
    if rows.weights is not None:
        return "Counts are sums of weights."
    return "Counts are means over repeats." * bool((confusion.counts % 1).any())


def caveats(assessment: Assessment) -> list[str]:
    """Why any figure is undefined, has no interval, or left something out."""
    by_reason: dict[tuple[bool, str], list[str]] = {}
    for name, estimate in assessment.estimates.items():
        if estimate.reason:
            key = estimate.value is None, estimate.reason.removesuffix(".")
            by_reason.setdefault(key, []).append(assessment.titles[name])
    return [
        f"{joined(titles)}{(' is', ' are')[len(titles) > 1] + ' undefined' if undefined else ''}: "
        f"{reason}."
        for (undefined, reason), titles in sorted(by_reason.items(), key=lambda it: not it[0][0])
    ]


def absences(left_out: Sequence[LeftOut]) -> list[str]:
    """What took no part and why, with those of one reason together. Whole learners come first."""
    by_reason: dict[str, dict[str, list[LeftOut]]] = {}
    for each in sorted(left_out, key=lambda each: bool(each.settings)):
        by_reason.setdefault(each.reason, {}).setdefault(each.learner, []).append(each)

    def which(learner: str, parts: list[LeftOut]) -> str:
        if not (settings := parts[0].settings):
            return learner
        if len(parts) > 1:
            return f"{len(parts)} settings of {learner}"
        return f"{learner} with {describe(settings)}"

    def together(reason: str, learners: dict[str, list[LeftOut]]) -> str:
        if len(learners) > 1 and reason.startswith("it "):
            reason = f"each {reason.removeprefix('it ')}".replace("each cannot", "they cannot", 1)
        return f"{joined([which(*item) for item in learners.items()])}: {reason.removesuffix('.')}."

    return [together(*item) for item in by_reason.items()]


def _blend_lead(result: Result) -> str:
    single, lead = result.chosen.best_single, result.chosen.lead
    leader = next(row.learner for row in result.leaderboard if row.learner != BLEND)
    opening = f"The best single learner{' in the final choice' * (single != leader)} is {single}"
    if lead is None or not lead.value:
        return f"{opening}, which does as well."
    ahead = (lead.value > 0) == result.greater_is_better
    gap = f"{figure(abs(lead.value), decimals_for([lead]))} {'behind' if ahead else 'ahead'}"
    chance = "" if lead.excludes_zero else f", which could be chance (--choose {single} saves it)"
    return f"{opening}, {gap} in {lowered(measure_title(result))}{chance}."
