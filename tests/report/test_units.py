"""People are told a regression's errors in the target's units. Programs still get the MSE."""

import functools
import re

import numpy as np
import pytest

import outsample
from outsample.report.page import study_page
from outsample.report.units import scoreboard_in_units, study_in_units
from tests.report import examples


def dollars(seed=0):
    columns = examples.table(seed=seed)
    return columns | {"y": 50_000 * columns["y"]}


@functools.cache
def study():
    return examples.explained(dollars(), "linear,knn", by="site", choose="blend")


def test_no_summary_speaks_in_squares_or_e_notation():
    texts = [repr(study()), repr(outsample.monitor(study(), dollars(1)))]
    texts += [repr(study().test(dollars(1))), study()._repr_html_()]
    for text in texts:
        assert "RMSE" in text
        assert not re.search(r"\bMSE|\de[-+]\d", text)
    page = re.sub(r"<[^>]*>", " ", study_page(study().result).split("<body>")[1])
    assert len(re.findall(r"\bMSE", page)) == 1  # in the table of every measure


def test_programs_get_what_they_always_got():
    document = study().to_json()
    assert document["measure"] == "mse"
    assert document["learning_curve"][-1]["held_out"]["value"] > 1e9


def test_a_gap_is_the_difference_of_the_two_roots():
    shown = study_in_units(study().result)
    blend, single = (shown.row_of(name) for name in ("blend", shown.chosen.best_single))
    gap = blend.estimates["rmse"].value - single.estimates["rmse"].value
    assert shown.chosen.lead.value == pytest.approx(gap, abs=1e-6)

    y = np.random.default_rng(0).normal(size=50)
    card = outsample.score({"y": y, "a": y / 2, "b": y / 3}, "y", ["a", "b"])
    squared, rooted = card.comparisons[0], scoreboard_in_units(card).comparisons[0]
    assert (squared.measure, rooted.measure, rooted.p) == ("mse", "rmse", squared.p)
    assert rooted.difference.value == pytest.approx(np.sqrt(np.mean(y**2)) * (1 / 2 - 2 / 3))
    assert rooted.difference.high < 0


def test_importance_is_the_rise_in_rmse():
    harms = study_in_units(study().result).explanation.importance.harms
    # Shuffling adds twice the variance of 3 × strong to the noise's variance of 1.
    assert harms["strong"].value == pytest.approx(50_000 * (19**0.5 - 1), rel=0.2)


def test_a_users_function_called_mse_is_left_as_it_is():
    def mse(truth, guess):
        return -np.abs(truth - guess).mean()

    own = examples.quick(examples.table(), "linear", measure=mse)
    assert study_in_units(own.result) is own.result


def test_frames_name_their_measure_and_have_the_figures_of_the_page():
    importance, curve, trials = study().importance, study().learning_curve, study().trials
    assert {*importance["measure"], *curve["measure"], *trials["measure"]} == {"mse"}
    assert importance.columns[:4] == ["column", "value", "low", "high"]
    harms = study_in_units(study().result).explanation.importance.harms
    assert importance["rmse"].to_list() == [harms[name].value for name in importance["column"]]
    assert importance["value"][0] > 1e9 > 1e6 > importance["rmse_high"][0]
    assert np.allclose(curve["rmse"] ** 2, curve["value"])
    assert np.allclose(trials["rmse_training"] ** 2, trials["training"])
    assert examples.tree().importance.columns[-1] == "measure"
