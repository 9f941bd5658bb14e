import numpy as np
import pytest

from tests.monitoring.tables import message, monitored, patients
from tests.studies import codes, quick


def unlabelled(rows):
    return {name: values for name, values in rows.items() if name != "y"}


@pytest.mark.parametrize(
    ("fixture", "labelled", "older", "names"),
    [("risk", True, -1.5, ["log_loss", "accuracy", "brier"]), ("cost", "cost", 1, ["mse", "mae"])],
)
def test_the_estimate_follows_the_true_score_of_other_rows(
    request, fixture, labelled, older, names
):
    study, rows = request.getfixturevalue(fixture), patients(4_000, 1, labelled, older)
    expected, real = monitored(study, unlabelled(rows)).expected, monitored(study, rows).estimate
    for name in names:
        own, true = study.estimate[name], real[name].value
        assert not own.low <= true <= own.high
        assert expected[name].low <= true <= expected[name].high
        assert abs(expected[name].value - true) < abs(own.value - true) * 0.6


def test_expected_accuracy_is_the_mean_confidence_and_reads_no_label(risk):
    rows = patients(700, 1, labelled=True)
    confidence = risk.model.predict_proba(unlabelled(rows)).max(axis=1).mean()
    expected = monitored(risk, rows).expected
    assert expected["accuracy"].value == pytest.approx(confidence, abs=0.003)
    assert monitored(risk, rows | {"y": rows["y"][::-1]}).expected == expected


def test_fewer_rows_give_a_wider_interval(risk):
    few, many = (monitored(risk, patients(size, 1)).expected["accuracy"] for size in (50, 2_000))
    assert few.high - few.low > 2 * (many.high - many.low)


def test_labels_add_the_score_that_test_gives_and_may_be_missing_in_some_rows(risk):
    rows = patients(300, 1, labelled=True)
    rows["y"] = np.where(np.arange(300) < 200, rows["y"], None)
    found = monitored(risk, rows)
    assert found.estimate == risk.test(rows).estimate
    assert (found.rows, found.to_json()["labelled_rows"]) == (300, 200)
    assert monitored(risk, rows | {"y": [None] * 300}).estimate is None


def test_only_labels_show_that_the_target_has_come_loose(risk):
    rows = patients(500, 1, labelled=True)
    assert not monitored(risk, rows).changed
    found = monitored(risk, rows | {"y": rows["y"][::-1]})
    assert found.changed
    assert {"score_fell", "no_better_than_guessing"} <= set(codes(found))


def test_the_training_rows_are_known_again(risk):
    assert "test_overlap" in codes(monitored(risk, patients(1_500, 0, labelled=True)))


def test_a_move_in_the_predictions_is_told_with_its_size(risk):
    rows = patients(500, 1, older=1)
    share = risk.model.predict_proba(rows)[:, 0].mean()
    assert f'"ill" is {100 * share:.3g}%' in message(monitored(risk, rows), "prediction_shift")


def test_ordered_classes_get_their_own_measures():
    def graded(size, seed):
        rows = patients(size, seed, "cost")
        return rows | {"y": np.searchsorted([35, 42, 50], rows["y"])}

    found = monitored(quick(graded(600, 0), "logistic", task="ordinal"), graded(1_000, 1))
    for name in ("weighted_kappa", "steps_error"):
        assert found.expected[name].low < found.estimate[name].value < found.expected[name].high


def test_weights_count_in_the_estimate():
    rows = patients(600, 0, labelled=True)
    study, new = (
        quick(rows | {"w": np.ones(600) + rows["noise"] ** 2}, "logistic", weight="w"),
        patients(500, 1),
    )
    confidence = study.model.predict_proba(new).max(axis=1)
    found = monitored(study, new | {"w": np.where(confidence > 0.9, 1.0, 0.0)})
    assert found.expected["accuracy"].value == pytest.approx(
        confidence[confidence > 0.9].mean(), abs=0.005
    )


def test_one_row_has_no_measure_that_compares_rows(risk, cost):
    for study, needs_two, has in ((risk, "auc", "log_loss"), (cost, "r2", "mse")):
        expected = monitored(study, patients(1, 1)).expected
        assert expected[needs_two].value is None
        assert expected[has].value > 0


def test_labels_that_cannot_be_read_are_reported_and_blank_ones_are_not(cost):
    rows = patients(100, 1)
    [finding] = monitored(cost, rows | {"y": ["pending"] * 100}).findings
    assert (finding.code, '"pending"' in finding.message) == ("unusable_labels", True)
    assert not monitored(cost, rows | {"y": np.full(100, np.nan)}).findings
