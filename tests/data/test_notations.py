"""One value has one meaning, however it is written, and what we cannot read is named."""

import datetime
from dataclasses import replace

import numpy as np
import pytest

from outsample.data.loading import load_dataset, read_labelled
from outsample.data.options import ReadOptions
from outsample.data.reading import read_raw, read_table
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind
from tests.data.helpers import column, contents, days
from tests.studies import codes


def later(training, new, **options):
    """The values and findings of new cells, read as a column was in training."""
    table = Schema.of(read_table({"c": training}, ReadOptions(**options))).read({"c": new})
    return table.values[0].tolist(), codes(table)


def test_a_percent_is_the_fraction_that_a_workbook_holds():
    assert column(["1.1%", "51 %", "(7%)"])[1].tolist() == [0.011, 0.51, -0.07]
    assert later(["10%", "40%"], [0.35]) == ([0.35], [])
    assert later([0.1, 0.4], ["35%"]) == ([0.35], ["percent_units"])


def test_a_percent_that_has_lost_its_sign_is_named():
    assert later(["10%", "40%"], [35])[1] == ["percent_unsigned"]
    assert later(["10%", "40%"], ["35", "350%"])[1] == ["percent_unsigned"]


def test_a_sign_that_was_typed_only_here_and_there_changes_nothing():
    _, values, findings = column(["12", "15", "5%", "40"])
    assert (values.tolist(), findings) == ([12, 15, 5, 40], ["percent_units"])
    assert later(["12", "15", "5%", "40"], ["7", "8%"]) == ([7, 8], [])


def test_an_older_study_keeps_its_units_and_says_that_it_cannot_know_them():
    older = Schema((Column("c", Kind.NUMBER),))
    table = older.read({"c": ["35%"]})
    assert (table.values[0].tolist(), codes(table)) == ([35], ["percent_units"])
    workbook = replace(read_raw({"c": [0.35, 0.2]}), from_workbook=True)
    assert [finding.columns for finding in older.read(workbook).findings] == [("c",)]
    assert not Schema.of(read_table({"c": [0.1, 0.4]})).read(workbook).findings


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["1:02:03", "26:00:00.5", "-0:00:30"], [3723, 93600.5, -30]),
        (["0 days 01:02:03", "1 day, 0:00:01", "-1 days +23:00:00"], [3723, 86401, -3600]),
        (["PT1H2M3S", "PT90.5S", "P1DT1S", "P0D"], [3723, 90.5, 86401, 0]),
        (["1h 30m", "45m", "2 h"], [5400, 2700, 7200]),
        (["45 min"] * 9 + ["1 h 5 min"], [2700] * 9 + [3900]),
        (["12:58", "00:05", "1:05 PM", "12:10 a.m."], [46680, 300, 47100, 600]),
        (["47:10", "4:35"], [2830, 275]),
        (["19:10", "22:35", "1:02:03"], [1150, 1355, 3723]),
        (["1:23.5", "2:00.25"], [83.5, 120.25]),
    ],
)
def test_durations_and_times_of_day_are_seconds(cells, seconds):
    found, values, findings = column(cells)
    assert (found.kind, values.tolist(), findings) == ("number", seconds, ["durations"])
    assert later(cells, cells[1:2]) == (seconds[1:2], [])


def test_a_typed_duration_or_time_equals_its_text():
    typed = [datetime.timedelta(minutes=5), datetime.timedelta(hours=2)]
    assert later(typed, ["0:05:00"])[0] == later(["1:00:00", "2:00:00"], typed[:1])[0] == [300]
    assert later([datetime.time(9), datetime.time(17)], ["9:30"]) == ([34200], [])


def test_magnitudes_are_applied():
    assert column(["850", "1.1K", "3.4M", "$2bn"])[1].tolist() == [850, 1100, 3.4e6, 2e9]
    assert column(["850", "1,2k", "3,4 M"])[1].tolist() == [850, 1200, 3.4e6]
    assert later([850, 1200], ["1.2K"]) == ([1200], ["magnitudes"])


@pytest.mark.parametrize(
    "cells",
    [["1B", "2B", "3B"], ["12A", "12B", "14K"], ["20s", "30s"], ["2D", "3D"], ["3:1", "2:2"],
     ["1.5m", "1.8m"], ["5k", "marathon"], ["P1M", "P3M"]],
)  # fmt: skip
def test_labels_that_resemble_quantities_stay_labels(cells):
    found, _, findings = column(cells * 5)
    assert (found.kind, findings) == ("category", [])


def test_amounts_in_another_currency_are_missing_and_named():
    _, values, findings = column(["$5", "USD 6", "¥700", "8"])
    np.testing.assert_array_equal(values, [5, 6, np.nan, 8])
    assert findings == later(["$5", "$6"], ["¥700"])[1] == ["mixed_currencies"]


def test_points_between_thousands_are_proved_by_millions():
    assert column(["2.635.469", "5.472", "243"])[1].tolist() == [2635469, 5472, 243]


def test_tags_are_read_in_any_order_and_with_any_separator():
    rng = np.random.default_rng(0)
    names = ["pool", "gym", "lift", "roof garden", "cellar"]
    cells = ["|".join(rng.permutation(names)[: rng.integers(1, 5)]) for _ in range(100)]
    assert column(cells)[0].kind == "text"
    assert later(cells, ["pool|gym", "gym; pool", '["gym", "pool"]'])[0] == ["gym | pool"] * 3


def test_parts_that_have_their_places_are_not_tags():
    cells = [f"Town {town}, {state}" for town in "ABCDEFGH" for state in ("TX", "OH", "NY")]
    assert column(cells * 3)[0].kind == "category"


@pytest.mark.parametrize(
    ("form", "looks"),
    [("{}/{}", "several numbers"), ("{}-{}", "ranges"), ("5'{}.{}\"", "digits and marks")],
)
@pytest.mark.parametrize("repeats", [1, 3])
def test_other_digits_and_marks_are_described(form, looks, repeats):
    table = read_table({"c": [form.format(100 + n, 60 + n) for n in range(80)] * repeats})
    [finding] = table.findings
    assert looks in finding.message
    assert '--kind "c" text' in finding.message


def test_postcodes_are_a_category_and_ids_with_letters_are_not_numbers():
    table = read_table({"zip_code": [61008, 22049] * 5, "zipper": [61008, 22049] * 5})
    assert [c.kind for c in table.columns] == ["category", "number"]
    families = [*map(str, range(1, 200)), "136A"] * 3
    assert "136A" in column(families)[0].levels
    assert column([*map(str, range(1, 90)), "45y"] * 3)[0].kind == "number"


@pytest.mark.parametrize("word", ["NA", "?"])
def test_a_word_that_marks_gaps_in_numbers_marks_them_in_categories(word):
    table = {"sex": ["f", "m", word, "f", "m", "f"], "mass": ["1", "2", "3", "4", "5.5", word]}
    assert read_table(table).columns[0].levels == ("f", "m")
    assert load_dataset(table, "mass").table.columns[0].levels == ("f", "m")
    assert word in read_table(table, ReadOptions(missing=[""])).columns[0].levels
    assert word in read_table(table | {"mass": list("123456")}).columns[0].levels


def test_na_among_two_letter_codes_stays_a_level_and_is_named():
    table = read_table({"region": ["EU", "NA", "AS"], "mass": ["1", "2", "NA"]})
    assert (table.columns[0].levels, codes(table)) == (("AS", "EU", "NA"), ["missing_word"])


@pytest.mark.parametrize("unit", [1, 10**3, 10**6, 10**9])
def test_unix_times_are_read_in_any_unit_and_before_1973(unit):
    dates = ["1965-05-05", "1971-02-03", "1999-12-31", "2024-01-31"]
    counts = [round(day * 86_400) * unit for day in days(*dates)]
    _, values, findings = column(counts, kinds={"c": "date"})
    assert (values.tolist(), findings) == (days(*dates), [])
    assert later(counts, counts[1:2], kinds={"c": "date"}) == (days(dates[1]), [])


def test_a_number_that_is_no_date_is_counted():
    assert column([20240131, 20241399, 20240201], kinds={"c": "date"})[2] == ["unreadable_cells"]


def test_one_instant_is_one_value_in_any_zone():
    training = ["2024-01-01T09:00:00+09:00", "2024-01-02T23:30:00+09:00"]
    new = ["2024-01-01T00:00:00Z", "2023-12-31 18:30 -05:30", "2024-01-01 09:00"]
    assert later(training, new) == (days("2024-01-01T09:00") * 3, ["time_zone"])
    assert later(training, new[:2])[1] == []
    instant = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    assert later(training, [instant] * 2) == (days("2024-01-01T09:00") * 2, [])
    assert later([cell[:19] for cell in training], new)[1] == ["time_zone"]


def test_a_column_that_mixes_day_first_and_month_first_says_so():
    _, values, findings = column(["25/01/2024", "26/01/2024", "01/27/2024", "02/03/2024"])
    assert (values[2], findings) == (*days("2024-01-27"), ["mixed_dates"])


def test_two_digit_years_are_not_parted_and_births_are_not_in_the_future():
    _, values, findings = column([f"15/06/{year}" for year in range(45, 100)])
    assert values[[0, -1]].tolist() == days("1945-06-15", "1999-06-15")
    assert findings == ["two_digit_years"]
    births = contents(read_table({"dob": ["15/06/50", "15/06/60"]}))["dob"][1]
    assert births == days("1950-06-15", "1960-06-15")
    assert later(["1945-06-15", "1999-06-15"], ["15/06/50"])[0] == days("1950-06-15")


def test_rows_whose_target_is_below_a_limit_are_kept():
    y = ["<0.5"] * 10 + [f"{0.6 + n / 10:.1f}" for n in range(30)]
    dataset = load_dataset({"x": range(40), "y": y}, "y")
    assert (len(dataset), dataset.y[0], codes(dataset)) == (40, 0.5, ["censored_target"])
    assert len(read_labelled(dataset.schema, {"x": range(40), "y": y})) == 40
    bands = load_dataset({"x": range(40), "y": ["<5", "5", "6", ">6"] * 10}, "y")
    assert len(bands.target.labels) == 4


@pytest.mark.parametrize(
    ("labels", "positive"), [([1, 2, 2], "2"), ([1, 1, 2], "2"), ([-1, 1, 1], "1")]
)
def test_of_two_numbers_the_larger_is_positive(labels, positive):
    target = load_dataset({"x": range(6), "y": labels * 2}, "y").target
    assert target.labels[target.positive] == positive


def test_a_target_of_label_lists_has_one_class_for_each_set():
    y = ["rust", "dent", "crack", "rust;dent", "dent;rust", "crack;dent", "rust;crack"] * 3
    dataset = load_dataset({"x": range(21), "y": y}, "y")
    assert (len(dataset.target.labels), codes(dataset)) == (6, ["label_lists"])
    new = read_labelled(dataset.schema, {"x": [1, 2], "y": ["dent;crack", "crack;dent"]})
    assert new.y.tolist() == [dataset.target.code("crack;dent")] * 2
