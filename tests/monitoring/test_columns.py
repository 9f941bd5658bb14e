import numpy as np
import pytest

from tests.monitoring.tables import changes, message, monitored, patients
from tests.studies import codes, quick
from tests.tables import frame

ROWS = patients(400, 1)


def test_fresh_rows_seldom_raise_a_change(risk):
    sizes = [1, 5, 30] + [200] * 20 + [3_000] * 2 + [100_000]
    alarms = [monitored(risk, patients(size, seed)).changed for seed, size in enumerate(sizes, 1)]
    assert sum(alarms) <= 1


@pytest.mark.parametrize(
    ("name", "convert", "words"),
    [
        ("weight", lambda kg: np.round(kg * 2.2046), "pounds and kilograms"),
        ("weight", lambda kg: kg * 1000, "1000 times"),
        ("weight", lambda kg: kg / 37, "about 1/3"),
        ("age", lambda years: years * 12, "months and years"),
        ("fever", lambda celsius: celsius * 1.8 + 32, "Celsius and Fahrenheit"),
    ],
)
def test_a_change_of_unit_is_named_and_withholds_the_estimate(risk, name, convert, words):
    found = monitored(risk, ROWS | {name: convert(ROWS[name])})
    assert changes(found) == {name: "unit_change"}
    assert words in message(found, "unit_change")
    assert found.expected is None
    assert name in found.to_json()["withheld"]


def test_a_column_that_pins_every_prediction_hides_no_other(risk):
    found = monitored(risk, ROWS | {"age": ROWS["age"] * 12, "weight": ROWS["weight"] * 2.2046})
    assert changes(found) == {"age": "unit_change", "weight": "unit_change"}


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("age", np.nan, "blank_column"),
        ("ward", None, "blank_column"),
        ("ward", "Annexe", "new_levels"),
        ("left", 0.0, "stuck_column"),
    ],
)
def test_a_column_that_has_lost_its_values_is_broken(risk, name, value, code):
    found = monitored(risk, ROWS | {name: np.array([value] * 400)})
    assert changes(found) == {name: code}
    assert found.expected is None


def test_values_far_from_any_in_training_are_broken(risk):
    found = monitored(risk, ROWS | {"left": ROWS["left"] + 9})
    assert changes(found) == {"left": "outside_range"}
    in_two_units = ROWS["weight"] * np.where(np.arange(400) % 5, 1, 1000)
    assert changes(monitored(risk, ROWS | {"weight": in_two_units})) == {"weight": "outside_range"}


@pytest.mark.parametrize("pair", [("age", "weight"), ("left", "right")])
def test_a_swap_names_both_columns_even_if_they_have_one_distribution(risk, pair):
    first, second = pair
    found = monitored(risk, ROWS | {first: ROWS[second], second: ROWS[first]})
    assert changes(found) == dict.fromkeys(pair, "swapped_columns")
    assert codes(found).count("swapped_columns") == 1
    assert found.expected is None


def test_a_shift_counts_by_how_much_the_model_leans_on_the_column(risk):
    found = monitored(risk, ROWS | {"age": ROWS["age"] + 5, "noise": ROWS["noise"] + 0.5})
    assert changes(found) == {"age": "column_shift"}
    age, noise = found.columns[:2]
    assert (noise.name, noise.change.code) == ("noise", "column_shift")
    assert age.lean > 0.5 > 0.1 > noise.lean
    assert found.expected is not None


def test_the_lean_of_a_linear_model_is_its_standardised_coefficient(cost):
    found = monitored(cost, ROWS | {"age": ROWS["age"] + 5})
    # The signal's variance: age, weight, left, fever and ward.
    spread = np.sqrt(1.5**2 + 1 + 1 + 0.6**2 + 1.5**2 * 0.21)
    assert found.columns[0].lean == pytest.approx(1.5 / spread, abs=0.08)


def test_some_new_gaps_or_another_mix_of_levels_is_a_change_but_no_fault(risk):
    ward = np.where(np.arange(400) % 2, "north", ROWS["ward"])
    age = np.where(np.arange(400) % 7, ROWS["age"], np.nan)
    found = monitored(risk, ROWS | {"ward": ward, "age": age})
    assert changes(found) == {"ward": "column_shift", "age": "new_gaps"}
    assert message(found, "column_shift").startswith('"ward" is "north" in 6')
    assert found.expected is not None


def test_other_rows_of_a_skewed_column_are_no_change_of_unit():
    def table(size, seed, larger=0.0):
        base, *noise = np.random.default_rng(seed).normal(size=(4, size))
        base += larger
        staff = np.exp(base + 0.3 * noise[0])
        return {"sales": np.exp(base), "staff": staff, "age": base + noise[1], "y": base + noise[2]}

    study, new = quick(table(1_500, 0), "cart"), table(500, 1, larger=np.log(2.54))
    assert set(changes(monitored(study, new)).values()) == {"column_shift"}
    new = table(500, 1)
    assert changes(monitored(study, new | {"sales": new["sales"] * 2.54}))["sales"] == "unit_change"


def flags(size, seed, shares=(0.3, 0.6)):
    rng = np.random.default_rng(seed)
    first, second = (rng.random((size, 2)) < shares).T * 1.0
    debt = np.round(rng.lognormal(8, 1, size)) * (rng.random(size) < 0.15)
    age = 2 * first + rng.normal(size=size)
    y = 2 * first + second + 2 * (debt > 0) + age / 2 + rng.normal(size=size)
    return {"first": first, "second": second, "debt": debt, "age": age, "y": y}


def test_flags_and_columns_that_are_mostly_zero_hide_no_change():
    study, new = quick(flags(1_000, 0), "cart"), flags(400, 1)
    del new["y"]
    for name in ("first", "debt"):
        assert changes(monitored(study, new | {name: new[name] / 1000})) == {name: "unit_change"}
        assert changes(monitored(study, new | {name: new[name] - 0.25})).keys() == {name}
    swapped = new | {"first": new["second"], "second": new["first"]}
    assert set(changes(monitored(study, swapped)).values()) == {"swapped_columns"}
    traded = monitored(study, flags(400, 1, shares=(0.6, 0.3)))
    assert set(changes(traded).values()) == {"column_shift"}


def test_new_levels_are_expected_of_a_column_with_many_rare_ones():
    def table(seed):
        rng = np.random.default_rng(seed)
        shop = rng.zipf(1.3, 600)
        return {"shop": [f"s{n}" for n in shop], "y": (shop % 2) + rng.normal(0, 0.3, 600)}

    found = monitored(quick(table(0), "ridge"), table(1))
    assert "unseen_level" in codes(found)
    assert not any(each.change for each in found.columns)


def test_rows_of_a_group_count_as_fewer():
    def table(seed):
        rng = np.random.default_rng(seed)
        who = np.repeat(np.arange(30), 20)
        x = rng.normal(size=(3, 30))[:, who] + 0.1 * rng.normal(size=(3, 600))
        return {"who": who, "a": x[0], "b": x[1], "c": x[2], "y": x.sum(0) + rng.normal(size=600)}

    study = quick(table(0), "ridge", group="who")
    assert sum(monitored(study, table(seed)).changed for seed in range(1, 9)) <= 1
    new = table(1)
    assert changes(monitored(study, new | {"a": new["a"] * 100})) == {"a": "unit_change"}


def test_later_dates_are_no_change_but_blank_ones_and_blank_text_are():
    def table(seed, start):
        columns = frame(300, 0, seed)
        note = np.where(columns["y"] > 1.1, "very quick and kind", "slow and dear as ever")
        day = np.datetime64(start) + np.arange(300)
        y = columns["y"] + 0.3 * (day.astype(int) % 7 > 4)
        return {"day": day, "note": [f"{n}, on visit {i}" for i, n in enumerate(note)], "y": y}

    study = quick(table(0, "2023-01-01"), "ridge", kind={"note": "text"})
    later = table(1, "2024-01-01")
    del later["y"]
    assert changes(monitored(study, later)) == {}
    assert changes(monitored(study, later | {"note": [""] * 300})) == {"note": "blank_column"}
    no_days = later | {"day": np.full(300, np.datetime64("NaT", "D"))}
    assert changes(monitored(study, no_days)) == {"day": "blank_column"}


@pytest.mark.parametrize("code", [0, -1])
def test_gaps_that_were_filled_in_with_a_code_are_broken(code):
    def table(size, seed):
        area = np.round(np.random.default_rng(seed).lognormal(7, 0.5, size))
        return {"area": area, "y": area + np.random.default_rng(9).normal(0, 200, size)}

    study, area = quick(table(400, 0), "ridge"), table(300, 1)["area"]
    found = monitored(study, {"area": np.where(np.arange(300) % 3, area, code)})
    assert f'"area" is {code} in 33% of its cells' in message(found, "stuck_column")
    assert found.expected is None


def test_a_broken_column_is_not_blamed_on_the_model_or_the_labels(cost):
    rows = patients(400, 1, labelled="cost")
    found = monitored(cost, rows | {"fever": rows["fever"] * 1.8 + 32})
    assert {"unit_change", "score_fell"} <= set(codes(found))
    assert not {"biased_predictions", "no_better_than_guessing"} & set(codes(found))


def test_gaps_are_not_called_new_levels_nor_rare_levels_gaps():
    rows = patients(300, 0, labelled="cost")
    rows["ward"][:3] = "a", "b", "c"
    ward = np.array(["Annexe", "Annexe", None, "east"] * 100)
    said = message(monitored(quick(rows, "ridge"), ROWS | {"ward": ward}), "new_levels")
    assert "is blank or has levels that training never saw in 75% of rows" in said
    assert said.endswith("blank or rare in training.")
