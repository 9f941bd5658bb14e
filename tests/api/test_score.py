import json

import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.multitest import multipletests

from outsample.api.score import score
from outsample.errors import InputError
from outsample.measures import ndcg
from tests.predictions import classified, ranked, regressed
from tests.studies import codes


def two_models():
    rows = classified()
    noise = np.random.default_rng(1).random(200)
    return {"y": rows.truth, "good": rows.scores[:, 1], "noise": noise, "guess": rows.predicted}


def values(model):
    return {name: estimate.value for name, estimate in model.estimate.items()}


def test_scores_match_proc_and_caret(shared):
    theirs = json.loads((shared / "reference/saheart_scores.json").read_text())
    columns = [[f"{kind}_full", f"{kind}_small"] for kind in ("predicted", "probability")]
    card = score(shared / "reference/saheart_predictions.csv", "truth", *columns)
    names = {"recall": "Recall", "precision": "Precision", "specificity": "Specificity", "f1": "F1"}
    names |= {"accuracy": "Accuracy", "kappa": "Kappa", "balanced_accuracy": "Balanced Accuracy"}
    for name in ("full", "small"):
        expected, auc = theirs[name], card.models[f"probability_{name}"].estimate["auc"]
        limits = (expected["delong_low"], expected["auc"], expected["delong_high"])
        assert (auc.low, auc.value, auc.high) == pytest.approx(limits, abs=1e-9)
        ours, caret = (
            values(card.models[f"predicted_{name}"]),
            expected["overall"] | expected["by_class"],
        )
        assert [ours[k] for k in names] == pytest.approx(
            [caret[k] for k in names.values()], abs=1e-9
        )
    tests = {(c.test, c.a, c.b): c for c in card.comparisons}
    delong, paired = tests["DeLong", *columns[1]], theirs["delong_paired"]
    assert (delong.p, delong.difference.low) == pytest.approx(
        (paired["p"], paired["difference_low"])
    )
    assert tests["McNemar", *columns[0]].p == pytest.approx(theirs["mcnemar"]["exact_p"])


@pytest.mark.parametrize(
    ("case", "options", "expected"),
    [
        ("label-spelling", {}, {"accuracy": 0.85, "precision": 30 / 35, "kappa": 0.680851}),
        ("positive-class", {}, {"recall": 0.9, "precision": 18 / 38}),
        ("positive-class", {"positive": "0"}, {"recall": 0.75, "precision": 60 / 62}),
        ("undefined-precision", {}, {"precision": None, "f1": 0, "kappa": 0, "mcc": None}),
        ("constant-truth-r2", {"task": "regress"}, {"r2": None, "rmse": 0.0212}),
    ],
)
def test_awkward_predictions(shared, case, options, expected):
    card = score(shared / "inputs" / case / "predictions.csv", "truth", "guess", **options)
    found = values(card.models["guess"])
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_a_backwards_score_is_pointed_out_and_never_flipped():
    table = two_models()
    card = score({**table, "margin": -5 * table["good"]}, "y", score="margin")
    assert values(card.models["margin"]).keys() == {"auc", "average_precision", "ks"}
    assert card.models["margin"].estimate["auc"].value < 0.2
    assert codes(card) == ["reversed_score", "not_probabilities"]


def test_a_column_named_for_the_negative_class_is_read_as_that():
    table = two_models()
    card = score(
        {**table, "probability_0": 1 - table["good"]}, "y", score=["good", "probability_0"]
    )
    assert values(card.models["probability_0"]) == pytest.approx(values(card.models["good"]))


def test_one_positive_row_gives_an_auc_but_no_interval_or_test():
    card = score(
        {"y": [1, 0, 0], "a": [0.5, 0.2, 0.7], "b": [0.5, 0.2, 0.7]}, "y", score=["a", "b"]
    )
    auc = card.models["a"].estimate["auc"]
    assert (auc.value, auc.low, card.comparisons[0].p) == (0.5, None, None)


def test_rows_of_one_class_still_have_a_specificity():
    card = score({"y": [0, 0, 0, 0], "p": [0.1, 0.2, 0.7, 0.3]}, "y", score="p")
    found = values(card.models["p"])
    assert (found["specificity"], found["recall"], found["auc"]) == (0.75, None, None)


def test_a_row_that_one_model_lacks_is_left_out_for_all():
    table = two_models()
    table["noise"][:50] = np.nan
    card = score(table, "y", score=["good", "noise"])
    assert (card.rows, codes(card)[0]) == (150, "missing_prediction")
    expected = metrics.roc_auc_score(table["y"][50:], table["good"][50:])
    assert card.models["good"].estimate["auc"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "cut"), [({}, 0.5), ({"threshold": 0.8}, 0.8), ({"costs": {(1, 0): 3}}, 0.25)]
)
def test_probabilities_become_labels_at_the_threshold_or_by_the_costs(options, cut):
    table = two_models()
    confusion = score(table, "y", score="good", **options).models["good"].assessment.confusion
    assert confusion.tolist() == metrics.confusion_matrix(table["y"], table["good"] > cut).tolist()


def test_costs_are_said_in_words():
    [finding] = score(two_models(), "y", "guess", costs={(1, 0): 3}).findings
    assert 'Predicting "0" when the truth is "1" costs 3.' in finding.message


@pytest.mark.parametrize("present", [3, 4])
def test_columns_for_many_classes_are_matched_by_name(present):
    rows = classified(classes=4)
    rows, labels = rows.take(rows.truth < present), np.array(["1", "11", "b", "c"])
    table = {f"p_{labels[code]}": rows.scores[:, code] for code in (2, 0, 3, 1)}
    card = score({"y": labels[rows.truth], **table}, "y", score="p_*")
    expected = metrics.log_loss(rows.truth, rows.scores, labels=range(4))
    assert card.models["p"].estimate["log_loss"].value == pytest.approx(expected)
    assert list(card.to_json()["models"]["p"]["per_class"]) == list(labels)


def test_p_values_are_also_adjusted_for_the_number_of_pairs():
    rows = regressed()
    table = {f"m{k}": rows.predicted * (1 - k / 12) for k in range(4)}
    tests = [
        c for c in score({"y": rows.truth, **table}, "y", "m*").comparisons if c.measure == "mse"
    ]
    expected = multipletests([c.p for c in tests], method="holm")[1]
    assert [c.p_adjusted for c in tests] == pytest.approx(expected)


def test_weights_and_groups_reach_the_figures_and_the_tests():
    table = two_models() | {"w": np.arange(200) % 3 + 1, "who": np.arange(200) // 4}
    card = score(table, "y", score=["good", "noise"], weight="w", group="who")
    expected = metrics.roc_auc_score(table["y"], table["good"], sample_weight=table["w"])
    assert card.models["good"].estimate["auc"].value == pytest.approx(expected)
    assert "McNemar" not in [comparison.test for comparison in card.comparisons]


def test_a_ranking_is_judged_by_query_at_any_depth():
    rows = ranked()
    table = {"y": rows.truth, "s": rows.predicted, "q": rows.queries}
    card = score(table, "y", score="s", query="q", measure="ndcg@3")
    assert values(card.models["s"])["ndcg@3"] == pytest.approx(ndcg(*table.values(), k=3))


def test_a_users_function_gets_an_interval():
    card = score(two_models(), "y", "guess", measure=metrics.jaccard_score)
    estimate = card.models["guess"].estimate["jaccard_score"]
    assert estimate.low < estimate.value < estimate.high


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no column of predictions"),
        ({"score": "good", "decimals": ","}, 'Did you mean "decimal"'),
        ({"score": "good", "kind": {"good": "numeric"}}, 'Did you mean "number"'),
        ({"predicted": "good"}, 'give --score "good"'),
        ({"predicted": "gues"}, 'Did you mean "guess"'),
        ({"predicted": "guess", "threshold": 0.3}, "needs two classes and a --score"),
        ({"predicted": "guess", "measure": "auc"}, "needs scores"),
        ({"predicted": "guess", "costs": {(1, 2): 5}}, 'no class "2"'),
        ({"score": "good", "task": "rank"}, "query"),
        ({"score": "good", "truth": "three"}, "a column for each"),
    ],
)
def test_bad_usage_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        score(two_models() | {"three": np.arange(200) % 3}, **{"truth": "y", **options})
