"""The answer in plain sentences, which the terminal and the page share."""

from collections.abc import Iterator, Mapping, Sequence

from outsample.arrays import Array
from outsample.data.target import Target
from outsample.data.words import counted
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.learners.settings import describe
from outsample.measures.costs import costs_in_words
from outsample.report.numbers import (
    decimals_for,
    figure,
    interval,
    percent,
    value_of,
    with_interval,
)
from outsample.report.text import joined, named, sentence
from outsample.study.result import LeftOut, Method, Result

BASELINE, BLEND = "baseline", "blend"

_INTERVAL = "95% interval "
_TASKS = {"classify": "Classification of", "regress": "Regression of", "rank": "Ranking by"}
_FAMILIAR = {
    "classify": ("auc", "accuracy"),
    "regress": ("rmse", "mae", "r2"),
    "rank": ("ndcg", "map", "mrr"),
}


def leading_measures(target: Target, measure: str | None, known: Mapping[str, object]) -> list[str]:
    """The measure that was chosen on, then those that people know best."""
    names = dict.fromkeys([measure or "", *_FAMILIAR[target.task]])
    return [name for name in names if name in known]


def lowered(title: str) -> str:
    """A measure's title within a sentence."""
    return title.lower() if title[1:2].islower() and not title.startswith("Brier") else title


def measure_title(result: Result) -> str:
    return result.assessment.titles[result.measure]


def saved_model(result: Result) -> str:
    chosen = result.chosen
    if chosen.learner == BLEND:
        return f"a blend of {counted(len(chosen.settings), 'learner')}"
    return chosen.learner


def headline(result: Result) -> str:
    """Which model to use, if any."""
    model, target = saved_model(result), named(result.target.name)
    if result.beats_baseline:
        return f"To predict {target}, use {model}"
    return f"The saved model, {model}, is not shown to predict {target}"


def outlook(result: Result) -> list[str]:
    """How well the saved model will do."""
    where = "On new rows" if result.tested is None else "On the test table"
    sentences = performance(result.target, result.assessment)
    return [f"{where}, {text[0].lower()}{text[1:]}" for text in sentences[:1]] + sentences[1:]


def recipe(result: Result) -> Iterator[str]:
    """What the saved model consists of, and why it need not head the leaderboard."""
    chosen = result.chosen
    if chosen.learner == BLEND:
        members = [f"{name} {share:.0%}" for name, share in chosen.settings.items()]
        yield f"The blend averages {joined(members)}."
        yield _blend_lead(result)
    elif chosen.settings:
        yield f"The saved model is {chosen.learner} with {describe(chosen.settings)}."
    if chosen.asked == "simplest":
        yield "As asked, it is the simplest learner that cannot be told from the best."
    elif chosen.asked:
        yield f"It was saved because you asked; the leader is {result.leaderboard[0].learner}."


def performance(target: Target, assessment: Assessment) -> list[str]:
    """How well a model does, in words that need no statistics. The first names its interval."""
    known = {name: e for name, e in assessment.estimates.items() if e.value is not None}
    tell = {"classify": _of_classes, "regress": _of_numbers, "rank": _of_rankings}[target.task]
    first, *others = [*tell(target, known)] or [""]
    return [first, *(text.replace(_INTERVAL, "") for text in others)] if first else []


def against_baseline(result: Result) -> str:
    """Whether the model is any use, on the measure that it was chosen on."""
    ours = (result.resampled or result.assessment).estimates[result.measure]
    baseline = result.standing(BASELINE).estimates
    figures = (
        f"{lowered(measure_title(result))} {with_interval(ours)} "
        f"against {figure(baseline[result.measure].value, decimals_for([ours]))}"
    )
    accuracy = baseline.get("accuracy", Estimate(None)).value
    rule = "ignores the features"
    if result.held_out.costs is not None:
        rule = "always makes the cheapest single decision"
    elif accuracy is not None:
        rule += f" and is right for {percent(accuracy)} of rows"
    elif result.target.task == "regress":
        rule = "always predicts the mean"
    figures = sentence(f"in resampling, {figures}" if result.resampled else figures)
    if result.beats_baseline:
        return f"It beats the baseline, which {rule}. {figures}"
    rivalled = not result.standing(BASELINE).tied_with_best
    verdict = "It does not clearly beat" if rivalled else "Nothing clearly beats"
    return f"{verdict} the baseline, which {rule}. {figures}"


def task(target: Target, fixed: bool = False) -> str:
    """The task and the positive class and, unless they are `fixed`, how to overrule each."""
    words = f"{_TASKS[target.task]} {named(target.name)}"
    if target.reason == "as asked" and not fixed:
        words += ", as asked"
    elif target.reason and not fixed:
        words += f", because {target.reason} (--task overrules)"
    if target.positive is not None:
        words += f". The positive class is {named(target.labels[target.positive])}"
        words += "" if fixed else " (--positive overrules)"
    return f"{words}."


def plan(method: Method) -> str:
    return sentence(f"{method.description}, because {method.reason}")


def rows_used(result: Result) -> str:
    sealed, tested = result.method.sealed_rows, result.tested
    parts = [f"{result.rows:,} used, in {result.method.description}"]
    parts += [f"{sealed:,} more sealed"] * bool(sealed)
    parts += [] if tested is None else [f"{len(tested):,} more in the test table"]
    return "; ".join(parts) + "."


def costs(target: Target, matrix: Array | None) -> list[str]:
    """In words, since they are easy to reverse."""
    return [] if matrix is None else [costs_in_words(target.labels, matrix)]


def decision(result: Result) -> Iterator[str]:
    """The costs, and any threshold other than one half."""
    target, threshold = result.target, result.chosen.threshold
    yield from costs(target, result.held_out.costs)
    if target.positive is not None and threshold not in (None, 0.5):
        positive = named(target.labels[target.positive])
        yield f"It predicts {positive} above a probability threshold of {figure(threshold)}."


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

    def which(learner: str, entries: list[LeftOut]) -> str:
        if not (settings := entries[0].settings):
            return learner
        many = len(entries) > 1
        return (
            f"{len(entries)} settings of {learner}"
            if many
            else f"{learner} with {describe(settings)}"
        )

    return [
        f"{joined([which(*item) for item in learners.items()])}: {reason.removesuffix('.')}."
        for reason, learners in by_reason.items()
    ]


def _blend_lead(result: Result) -> str:
    single, lead = result.chosen.best_single, result.chosen.lead
    leader = next(row.learner for row in result.leaderboard if row.learner != BLEND)
    opening = f"The best single learner{' in the final choice' * (single != leader)} is {single}"
    if lead is None or not lead.value:
        return f"{opening}, which does as well."
    ahead = (lead.value > 0) == result.greater_is_better
    clear = lead.low is not None and lead.high is not None and lead.low * lead.high > 0
    gap = f"{figure(abs(lead.value), decimals_for([lead]))} {'behind' if ahead else 'ahead'}"
    chance = "" if clear else f", which could be chance (--choose {single} saves it)"
    return f"{opening}, {gap} in {lowered(measure_title(result))}{chance}."


def _of_classes(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "cost" in known:
        yield f"Its mistakes cost {_amount(known['cost'], ' a row')}."
    if "accuracy" in known:
        yield f"It predicts the right class for {_share(known['accuracy'], ' of rows')}."
    if target.positive is None:
        return
    positive = named(target.labels[target.positive])
    if "recall" in known and "specificity" in known:
        yield (
            f"It finds {_share(known['recall'], f' of the {positive} rows')} "
            f"and clears {_share(known['specificity'], ' of the others')}."
        )
    if "auc" in known:
        yield (
            f"Given one row of each class, it scores the {positive} row higher "
            f"{_share(known['auc'], ' of the time')}; that is its AUC."
        )


def _of_numbers(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "mae" in known:
        yield f"It misses {named(target.name)} by {_amount(known['mae'], ' on average')}."
    if "r2" in known and (known["r2"].value or 0) > 0:
        yield f"It explains {_share(known['r2'], ' of the variation')}; that is its R²."
    elif "r2" in known:
        yield f"It explains none of the variation: its R² is {_amount(known['r2'], '')}."


def _of_rankings(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "ndcg" in known:
        worth = _share(known["ndcg"], " of the best possible ten")
        yield f"Its top ten rows of a query are worth {worth}; that is its NDCG@10."


def _share(estimate: Estimate, of: str) -> str:
    assert estimate.value is not None
    if estimate.low is None or estimate.high is None:
        return percent(estimate.value) + of
    fine = estimate.high - estimate.low < 0.04
    limits = f"{percent(estimate.low, fine)} to {percent(estimate.high, fine)}"
    return f"{percent(estimate.value, fine)}{of} ({_INTERVAL}{limits})"


def _amount(estimate: Estimate, of: str) -> str:
    limits = interval(estimate)
    return value_of(estimate) + of + (f" ({_INTERVAL}{limits})" if limits else "")
