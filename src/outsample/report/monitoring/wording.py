"""The sentences that the terminal and the page of `monitor` share."""

from collections.abc import Mapping

from outsample.data.words import counted
from outsample.inference.estimates import Estimate
from outsample.monitoring.result import ASSUMPTION, Check, Monitored
from outsample.numerals import decimals_for, figure, percent, with_interval
from outsample.report.opening import Opening, settle
from outsample.report.text import named
from outsample.report.wording import leading_measures, lowered


def opening(result: Monitored) -> Opening:
    checks = (result.whole, *result.periods)
    if any(each.is_broken for each in result.whole.columns):
        advice = "Mend the broken columns, then monitor again."
    elif any(each.score_fell for each in checks):
        advice = "Refit with compare, on rows like these."
    elif result.changed and not result.whole.real:
        advice = "Get labels for some of these rows, and monitor again."
    elif warned := settle(result.findings, "monitor again"):
        advice = warned
    elif not result.beats_baseline:
        advice = "The study did not show that this model predicts. Compare again, with more rows."
    else:
        advice = "Keep the model, and check it again later."
    first = next((each for each in result.periods if each.changed), None)
    since = [f"The first change is in {first.period}."] if first else []
    return Opening(
        headline(result),
        [*outlook(result), _doing_nothing(result)],
        result.findings,
        since,
        advice,
        sound=not result.changed,
    )


def headline(result: Monitored) -> str:
    rows = counted(result.rows, "row")
    if any(each.is_broken for each in result.whole.columns):
        return f"Something seems broken in these {rows}"
    if result.changed:
        return f"These {rows} have changed in a way that matters to the model"
    return f"No change that matters to the model in {rows}"


def outlook(result: Monitored) -> list[str]:
    """The study's measure on these rows: the real one if there are labels, else the expected."""
    whole, name = result.whole, result.measure
    title = lowered(result.study.titles[name])
    before = f"the study estimated {with_interval(result.study.estimates[name])}"
    if whole.real and name in whole.real.estimates:
        rows, real = counted(whole.labelled_rows, "row"), with_interval(whole.real.estimates[name])
        return [f"On the {rows} with a label, its {title} is {real}; {before}."]
    if whole.expected and name in whole.expected:
        return [
            f"The model's {title} here should be {with_interval(whole.expected[name])}; {before}."
        ]
    return [f"The model's {title} here cannot be told; {before}."]


def _doing_nothing(result: Monitored) -> str:
    value = result.baseline[result.measure].value if result.measure in result.baseline else None
    places = decimals_for([result.study.estimates[result.measure]])
    return "" if value is None else f"In the study, doing nothing got {figure(value, places)}."


def assumption(result: Monitored) -> str:
    return ASSUMPTION if any(each.expected for each in (result.whole, *result.periods)) else ""


def scores(result: Monitored) -> dict[str, Mapping[str, Estimate]]:
    """The columns of the table of measures, by their titles."""
    whole = result.whole
    found = {"expected": whole.expected, "real": whole.real and whole.real.estimates}
    return {**{k: v for k, v in found.items() if v}, "the study's": result.study.estimates}


def leading(result: Monitored) -> list[str]:
    return leading_measures(result.held_out, result.measure, result.study.estimates, result.goal)


def columns_checked(result: Monitored) -> str:
    if not (columns := result.whole.columns):
        return "No column could be checked."
    slight = [each.name for each in columns if each.change and not each.changed]
    words = f"{counted(len(columns), 'column')} checked"
    words += f", of which {sum(each.changed for each in columns) or 'none'} changed"
    if not slight:
        return f"{words}."
    others = f" and {len(slight) - 3} more" if len(slight) > 3 else ""
    names = ", ".join(map(named, slight[:3]))
    return f"{words}. Differing, but too little to matter to this model: {names}{others}."


def mean_title(result: Monitored) -> str:
    label = result.whole.prediction.label
    return "Mean prediction" if label is None else f"Mean probability of {named(label)}"


def mean(result: Monitored, value: float) -> str:
    return figure(value, None) if not result.target.labels else percent(value, fine=True)


def mean_prediction(result: Monitored) -> str:
    found = result.whole.prediction
    now, before = mean(result, found.value), mean(result, found.training)
    return f"{mean_title(result)}: {now}, against {before} in training."


def what_changed(check: Check) -> str:
    """A few words for a period's row."""
    names = [each.name for each in check.columns if each.changed]
    words = [*names[:2], *[f"+{len(names) - 2}"] * (len(names) > 2)]
    words += ["predictions"] * (check.prediction.changed and not names)
    return ", ".join([*words, *["real score"] * check.score_fell])
