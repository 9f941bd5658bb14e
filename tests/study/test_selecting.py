import numpy as np
import pytest
from scipy.optimize import minimize

from outsample.measures.predictions import Predictions
from outsample.study.blending import CAUTION, MOST_MEMBERS, blend_weights
from outsample.tasks.decision import Decision, cheapest
from outsample.tasks.objective import first_best
from tests.studies import quick
from tests.tables import frame

NOISES = {"good": 0.3, "fair": 0.8, "poor": 1.5}


def rare(size=900, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    y = rng.choice(classes, size, p=[1 - 0.07 * (classes - 1), *[0.07] * (classes - 1)])
    return {
        "a": rng.normal(size=size) + 1.2 * (y == 1),
        "b": rng.normal(size=size) + 1.2 * (y == 2),
        "y": y,
    }


def test_ties_go_to_the_earlier_and_simpler():
    assert first_best([0.5, 0.3, 0.3 - 1e-12, 0.4]) == 1
    assert first_best([np.inf, np.inf]) == 0


@pytest.mark.parametrize("positive", [0, 1])
def test_the_threshold_for_costs_is_the_bayes_rule(positive):
    costs = np.array([[0.0, 1], [5, 0]])
    p = np.random.default_rng(0).dirichlet([1, 1], 200)
    assert cheapest(costs, positive).threshold == pytest.approx([5 / 6, 1 / 6][positive])
    np.testing.assert_array_equal(
        cheapest(costs, positive).apply(p), Decision(costs=costs).apply(p)
    )


def test_costs_decide_the_measure_the_predictions_and_the_baseline():
    table = rare()
    study = quick(table, "logistic", costs={(1, 0): 20})
    assert study.result.measure == "cost"
    expected = study.model.predict_proba(table)[:, 1] > 1 / 21
    np.testing.assert_array_equal(study.model.predict(table), expected)
    always_alarm = np.mean(table["y"] == 0)
    assert study.result.row_of("baseline").estimates["cost"].value == pytest.approx(always_alarm)
    assert study.estimate["cost"].value < always_alarm


def test_costs_work_for_many_classes():
    table = rare(classes=3)
    study = quick(table, "logistic", costs={(2, 0): 30})
    costs = 1 - np.eye(3) + 29 * np.outer(np.eye(3)[2], np.eye(3)[0])
    expected = (study.model.predict_proba(table) @ costs).argmin(axis=1)
    np.testing.assert_array_equal(study.model.predict(table), expected)


@pytest.mark.parametrize(
    ("measure", "classes"), [("f1", 2), ("balanced_accuracy", 2), ("balanced_accuracy", 3)]
)
def test_tuning_the_decision_helps_a_rare_class(measure, classes):
    table = rare(classes=classes)
    tuned, plain = quick(table, "logistic", measure=measure), quick(table, "logistic")
    assert tuned.estimate[measure].value > plain.estimate[measure].value + 0.05


def test_a_threshold_of_ones_own_is_used_and_saved():
    table = rare()
    study = quick(table, "logistic", threshold=0.2)
    assert study.chosen.threshold == 0.2
    np.testing.assert_array_equal(
        study.model.predict(table), study.model.predict_proba(table)[:, 1] > 0.2
    )


def test_a_function_can_be_chosen_on_and_gets_an_interval():
    def f1(truth, predicted):
        return (
            2
            * np.sum((truth == "yes") & (predicted == "yes"))
            / (np.sum(truth == "yes") + np.sum(predicted == "yes"))
        )

    estimate = quick(frame(), "lda", measure=f1).result
    figure = estimate.assessment.estimates[estimate.measure]
    assert figure.value == pytest.approx(estimate.assessment.estimates["f1"].value)
    assert figure.low < figure.value < figure.high


def test_a_blend_averages_independent_errors_and_ignores_a_useless_member():
    rng = np.random.default_rng(0)
    y = rng.normal(size=4000)
    noise = {**dict.fromkeys("abcdefg", 1), "useless": 30}
    outputs = {name: (y + size * rng.normal(size=4000))[:, None] for name, size in noise.items()}
    weights = blend_weights(outputs, Predictions(y), dict.fromkeys(noise, 1))
    assert "useless" not in weights
    assert list(weights.values()) == pytest.approx([1 / MOST_MEMBERS] * MOST_MEMBERS, abs=0.06)


def rivals(size, classes):
    """Three learners that see the same signal through more and more noise."""
    rng = np.random.default_rng(0)
    signal = 2 * rng.normal(size=size)
    seen = {name: signal + noise * rng.normal(size=size) for name, noise in NOISES.items()}
    if not classes:
        return {n: s[:, None] for n, s in seen.items()}, signal + rng.normal(size=size)
    outputs = {name: 1 / (1 + np.exp(np.outer(s, [1, -1]))) for name, s in seen.items()}
    return outputs, (signal > rng.logistic(size=size)).astype(int)


def weights_of(outputs, y, promise=(1, 1, 1), **options):
    truth = Predictions(y, classes=2 * (y.dtype.kind == "i"))
    weights = blend_weights(outputs, truth, dict(zip(NOISES, promise, strict=True)), **options)
    return np.array([weights.get(name, 0) for name in NOISES])


@pytest.mark.parametrize("classes", [2, 0])
@pytest.mark.parametrize("size", [60, 3000])
def test_a_blends_weights_are_near_the_optimum_of_the_penalised_likelihood(size, classes):
    (outputs, y), promise = rivals(size, classes), np.array([1, 4, 1])
    variance = min(np.mean((each[:, 0] - y) ** 2) for each in outputs.values())

    def loss(weights):
        average = np.tensordot(weights, list(outputs.values()), 1)
        if classes:
            misfit = -np.log(average[np.arange(size), y]).sum()
        else:
            misfit = np.sum((average[:, 0] - y) ** 2) / (2 * variance)
        return (misfit + CAUTION * np.sum(weights**2 / promise)) / size

    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(loss, np.full(3, 1 / 3), bounds=[(1e-9, 1)] * 3, constraints=whole, tol=1e-12)
    np.testing.assert_allclose(weights_of(outputs, y, promise), best.x, atol=0.03)


@pytest.mark.parametrize("classes", [2, 0])
def test_repeats_of_the_same_rows_do_not_make_a_blend_bolder(classes):
    outputs, y = rivals(300, classes)
    repeated = {name: np.tile(each, (9, 1)) for name, each in outputs.items()}
    once = weights_of(outputs, y)
    np.testing.assert_allclose(weights_of(repeated, np.tile(y, 9), copies=9), once)
    assert np.square(weights_of(repeated, np.tile(y, 9))).sum() > np.square(once).sum() + 0.05


def test_a_blend_wins_only_where_it_is_better():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 6))
    table = {f"x{at}": column for at, column in enumerate(X.T)}
    line = X.sum(axis=1) + rng.normal(size=600)
    assert quick(table | {"y": line}, "ridge,cart,blend").chosen.learner == "ridge"
    study = quick(table | {"y": line + 4 * (np.abs(X[:, 0]) > 0.7)}, "ridge,cart,blend")
    assert study.chosen.learner == "blend"
    assert study.chosen.lead.high < 0
    assert {member.learner for member in study.model.members} == {"ridge", "cart"}


def test_choosing_a_named_learner_reports_that_learners_own_estimate():
    study = quick(frame(), choose="knn")
    assert [member.learner for member in study.model.members] == ["knn"]
    assert study.estimate.items() >= study.result.row_of("knn").estimates.items()
    assert study.estimate["log_loss"] != study.result.row_of("logistic").estimates["log_loss"]


def test_simplest_takes_the_baseline_on_noise_and_not_on_a_signal():
    table = frame()
    assert quick(table, "baseline,lda,knn", choose="simplest").chosen.learner == "lda"
    noise = table | {"y": np.random.default_rng(1).permutation(table["y"])}
    assert quick(noise, "baseline,lda,knn", choose="simplest").chosen.learner == "baseline"
