"""The printed rules, card and network, read as text and applied by hand."""

import itertools
import math
import re

import numpy as np
import pandas as pd
import pytest

import outsample
from outsample.learners import BayesNet, Rules, Scorecard
from outsample.learners.bayes.network import Diagram
from outsample.report.plots.graph import graph
from outsample.report.plots.model import model as drawn
from outsample.report.plots.panel import Line
from outsample.report.plots.svg import svg
from tests import by_hand
from tests.by_hand import NUMBER

QUICK = {"effort": "quick", "folds": 3, "threads": 1}
pytestmark = pytest.mark.filterwarnings("ignore:.*(far outside|blank in|not seen in)")


def table(classes, size=500, seed=0):
    """Gaps and levels that tell of the target, so that every kind of condition is used."""
    rng = np.random.default_rng(seed)
    age, dose = rng.integers(20, 90, size) * 1.0, rng.normal(size=size)
    ward = rng.choice(np.array([*"abcdefgh", None]), size)
    smoker = rng.choice(np.array(["yes", "no", None]), size)
    dose[rng.random(size) < 0.2] = np.nan
    signal = age / 15 + np.nan_to_num(dose, nan=1.5) + 2 * np.isin(ward, [*"abc"])
    signal += 2 * pd.isna(smoker) + rng.normal(0, 0.5, size)
    y = (
        pd.qcut(signal, classes, ["no", "yes", "maybe"][:classes]).astype(str)
        if classes
        else signal
    )
    return pd.DataFrame({"age": age, "dose $_$": dose, "ward": ward, "smoker": smoker, "y": y})


def new_rows():
    rows = table(0, 150, seed=1).drop(columns="y")
    rows.loc[:7, "age"] = [900, -900, 1e9, np.nan] * 2
    rows.loc[8:15, "ward"] = rows.loc[12:19, "smoker"] = "unheard of"
    return rows


def cleaned(text, row):
    row = by_hand.tamed(text, row)
    for name, levels in re.findall(r"Any (.+) outside \{(.+)\} counts as missing", text):
        row[name] = row[name] if row[name] in levels.split(", ") else None
    return row


def holds(condition, row):
    if between := re.fullmatch(rf"({NUMBER}) < (.+) <= ({NUMBER})", condition):
        return float(between[1]) < row[between[2]] <= float(between[3])
    plain = condition.replace(" != ", " = ").replace(" not in ", " in ")
    return by_hand.holds(plain, row) == (plain == condition)


def by_rules(text, row):
    row = cleaned(text, row)
    for tests, answer in re.findall(r"^(?:(?:else )?if (.+)|else): (.+), from", text, re.M):
        if not tests or all(holds(test.strip("()"), row) for test in tests.split(" and ")):
            return answer
    raise AssertionError(f"no rule covers {row}")


def by_card(text, row):
    row, card = cleaned(text, row), re.findall(r"^ *([-+]\d+) if (.+)", text, re.M)
    total = sum(int(points) for points, condition in card if holds(condition, row))
    label, risks = risk_table(text)
    other = {"yes": "no", "no": "yes"}[label]
    answer = by_hand.decided(text, {label: risks[total], other: 1 - risks[total]})
    return f"{answer} (P({label}) = {risks[total]})"


def risk_table(text):
    totals, labels, risks = zip(*re.findall(r"^total(.+)\nP\((\w+)\)(.+)", text, re.M), strict=True)
    cells = map(int, "".join(totals).split()), map(float, "".join(risks).split())
    return labels[0], dict(zip(*cells, strict=True))


def by_network(text, row):
    row, labels = cleaned(text, row), re.search(r"for y = (.+), in that order", text)[1].split(", ")
    figures = {
        line: np.array(values.split(", "), float)
        for line, values in re.findall(r"^(?:  )?(share|(?<=  ).+): (.+)", text, re.M)
    }
    shares, options = figures.pop("share"), []
    for block in re.findall(r"^P\(.+\n((?:  .+\n)+)", text, re.M):
        states = {re.split(" given |: ", line.strip())[0] for line in block.splitlines()}
        options.append([state for state in states if holds(state, row)] or states)
    products = (
        math.prod(
            (v for line, v in figures.items() if {*line.split(" given ")} <= {*met}), start=shares
        )
        for met in itertools.product(*options)
    )
    scores = np.log(sum(products))
    near, tail = map(float, re.search(r"counts as (\S+) \+ (\S+) × log", text).groups())
    behind = scores.max() - scores
    behind = np.minimum(behind, near) + tail * np.log1p(np.maximum(behind - near, 0) / tail)
    slope, shifts = re.search(r"Multiply each score by (\S+), and add (.+)", text).groups()
    odds = np.exp(np.array(re.findall(r"(\S+) for", shifts), float) - float(slope) * behind)
    kept, spread = re.search(rf"probability by (\S+), and add ({NUMBER})\.$", text, re.M).groups()
    return dict(zip(labels, odds / odds.sum() * float(kept) + float(spread), strict=True))


@pytest.mark.parametrize(
    ("learner", "worked_out", "classes", "options"),
    [
        (Rules(max_conditions=40), by_rules, 3, {"costs": {("yes", "no"): 4}}),
        (Rules(max_conditions=40), by_rules, 2, {"threshold": 0.3}),
        (Scorecard(max_conditions=8), by_card, 2, {"threshold": 0.3}),
        (Scorecard(max_conditions=8), by_card, 2, {"positive": "no"}),
    ],
)
def test_the_printed_answers_are_the_models(learner, worked_out, classes, options):
    study = outsample.compare(
        table(classes), "y", learners=[learner], report=False, **options, **QUICK
    )
    model, rows = study.model, new_rows()
    answers = [worked_out(model.rules(), row) for row in rows.to_dict("records")]
    said = pd.DataFrame([dict(re.findall(r"P\((\w+)\) = ([\d.]+)", each)) for each in answers])
    expected = pd.DataFrame(model.predict_proba(rows), columns=model.target.labels)
    np.testing.assert_allclose(said.astype(float), expected[said.columns], atol=5.01e-4)
    assert [each.split()[0] for each in answers] == model.predict(rows).tolist()
    assert len(set(answers)) > 5


def test_the_printed_rules_give_the_predicted_numbers():
    model = outsample.compare(table(0), "y", learners="rules", report=False, **QUICK).model
    found = [float(by_rules(model.rules(), row)) for row in new_rows().to_dict("records")]
    np.testing.assert_allclose(found, model.predict(new_rows()), rtol=1e-6)


def test_more_points_mean_more_risk_of_whichever_class_is_positive():
    study = outsample.compare(
        table(2), "y", learners="scorecard", positive="no", report=False, **QUICK
    )
    label, by_total = risk_table(study.model.rules())
    risks = [by_total[total] for total in sorted(by_total)]
    assert label == "no"
    assert risks == sorted(risks)
    assert risks[0] < 0.1 < 0.9 < risks[-1]


def test_the_printed_network_gives_the_probabilities():
    model = outsample.compare(table(3), "y", learners=[BayesNet()], report=False, **QUICK).model
    text, rows = model.rules(), new_rows()[:60]
    found = [by_network(text, row) for row in rows.to_dict("records")]
    np.testing.assert_allclose(pd.DataFrame(found), model.predict_proba(rows), atol=1e-5)
    assert [by_hand.decided(text, each) for each in found] == model.predict(rows).tolist()


@pytest.mark.parametrize(
    ("learner", "classes"), [("rules", 0), ("rules", 3), ("scorecard", 2), ("bayes_net", 2)]
)
def test_the_drawing_names_every_column_that_the_model_reads(learner, classes):
    study = outsample.compare(table(classes, 200), "y", learners=learner, **QUICK)
    picture = "".join(map(svg, drawn(study.result)))
    read = study.model.printout().features
    assert len(read) > 2
    assert all(name.split()[0] in picture for name in read)


@pytest.mark.parametrize("learner", ["rules", "scorecard", "bayes_net"])
def test_a_model_that_found_nothing_still_prints_and_has_a_page(learner, tmp_path):
    rows = {"x": np.arange(60) // 30, "y": np.tile(["no", "yes"], 30)}
    study = outsample.compare(
        rows, "y", learners=learner, choose=learner, out=tmp_path / "s", **QUICK
    )
    assert study.model.printout().size == 0
    assert "0.5" in study.model.rules().split("\n\n")[0]
    assert study.model.printout().title in (tmp_path / "s" / "report.html").read_text()


def dated(size=300):
    rng = np.random.default_rng(0)
    sold = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, size), "D")
    late = (sold > "2021-03-01") ^ (rng.random(size) < 0.05)
    return pd.DataFrame({"sold": sold, "y": np.where(late, "yes", "no")})


@pytest.mark.filterwarnings("ignore:The target drifts")
@pytest.mark.parametrize("learner", ["rules", "scorecard", "bayes_net", "cart", "c45", "additive"])
def test_cuts_on_a_date_are_dates_that_give_the_predictions(learner):
    rows = dated()
    model = outsample.compare(rows, "y", learners=learner, report=False, **QUICK).model
    assert "(days)" not in model.rules()
    assert re.search(r"Outliers in sold: below .* counts as 2020-01-0", model.rules())
    assert "wild sold (" not in model.rules()
    date = r"-?\d{4}-\d\d-\d\d(?: \d\d:[\d:.]+)?"
    text = re.sub(date, lambda found: str(days(found[0])), model.rules())
    cycles = {"sold (month)": rows.sold.dt.month, "sold (weekday)": rows.sold.dt.day_of_week}
    records = pd.DataFrame({"sold": rows.sold.map(days), **cycles}).to_dict("records")
    by = {"rules": by_rules, "scorecard": by_card, "bayes_net": by_network}
    reader = (by | {"additive": by_hand.by_curves}).get(learner, by_hand.by_tree)
    said = (reader(text, row) for row in records)
    found = [
        each.get("yes") if isinstance(each, dict) else float(re.search(r"= ([\d.]+)", each)[1])
        for each in said
    ]
    expected = model.predict_proba(rows[["sold"]])[:, 1]
    if model.target.positive == 0 and learner != "bayes_net":
        found = [1 - each for each in found]
    np.testing.assert_allclose(found, expected, atol=5.1e-4)


def days(date):
    return np.datetime64(date, "ms").astype(np.int64) / 86_400_000


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
@pytest.mark.parametrize("learner", ["rules", "scorecard", "bayes_net", "cart"])
def test_odd_levels_are_quoted_and_break_no_line(learner):
    rows = {"a\nb": ["1, 2", "3\n4"] * 30, "y": ["no", "yes"] * 30}
    model = outsample.compare(rows, "y", learners=learner, report=False, **QUICK).model
    assert re.search(r'a\\nb !?= ("1, 2"|"3\\n4")', model.rules())
    assert len(model.rules().split("\n\n")[0].splitlines()) == len(model.printout().lines)


def test_a_rate_says_what_to_multiply_it_by():
    rows = table(0).assign(y=lambda t: t.y.clip(0).round(), years=np.tile([0.5, 3.0], 250))
    options = {"exposure": "years", "task": "regress", "report": False, **QUICK}
    model = outsample.compare(rows, "y", learners="rules", **options).model
    text, rows = model.rules(), rows.head(20)
    assert 'Multiply it by "years" for "y"' in text
    assert "Rows are weighted" in text
    found = [float(by_rules(text, row)) * row["years"] for row in rows.to_dict("records")]
    np.testing.assert_allclose(found, model.predict(rows.drop(columns="y")), rtol=1e-6)


def test_a_risk_says_by_when():
    rows = table(2).assign(y=lambda t: (t.y == "yes") * 1, time=np.arange(500) * 7 % 101 + 1)
    options = {"follow_up": "time", "horizon": 50, "report": False, **QUICK}
    text = outsample.compare(rows, "y", learners="rules", **options).model.rules()
    assert "P(1) is the risk of the event by a follow-up time of 50." in text


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_card_gives_the_total_at_which_its_answer_changes(positive):
    options = {"threshold": 0.3, "positive": positive, "report": False, **QUICK}
    text = outsample.compare(table(2), "y", learners="scorecard", **options).model.rules()
    least = min(total for total, risk in risk_table(text)[1].items() if risk > 0.3)
    assert f'A total of {least} or more predicts "{positive}".' in text


def test_a_card_that_flags_every_row_to_reach_a_recall_says_so():
    rows = {"x": [1] * 40 + [0] * 160, "y": [1] * 40 + [1, 0, 0, 0] * 40}
    with pytest.warns(outsample.FindingWarning, match="flags every row"):
        study = outsample.compare(
            rows, "y", learners="scorecard", recall=0.9, report=False, **QUICK
        )
    assert 'Every total predicts "1"' in study.model.rules()
    study = outsample.compare(rows, "y", learners="scorecard", recall=0.45, report=False, **QUICK)
    assert "flags_every_row" not in [finding.code for finding in study.findings]


def test_a_readable_network_is_as_short_as_its_size_says():
    options = {"choose": "readable", "max_size": 20, "report": False, **QUICK}
    printed = outsample.compare(table(2), "y", learners="bayes_net", **options).model.printout()
    assert 0 < printed.size == sum(line.startswith("  ") for line in printed.lines) <= 20


def test_a_link_across_the_ring_does_not_pass_through_the_target():
    [panel] = graph(Diagram("y", ("a", "b"), (None, 0)))
    link = [mark for mark in panel.marks if isinstance(mark, Line)][-1]
    assert np.hypot(link.x, link.y).min() > 30


def test_a_misspelt_choice_is_put_right():
    with pytest.raises(outsample.InputError, match='Did you mean "readable"'):
        outsample.preview(table(2), "y", choose="redable")
