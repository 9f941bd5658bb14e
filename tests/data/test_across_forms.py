"""Tables as other programs save them, and a model that is trained on one form and given another."""

import datetime
from dataclasses import replace

import numpy as np
import pytest

from outsample.data.cells import Cells, RawTable
from outsample.data.options import ReadOptions
from outsample.data.reading import read_table
from outsample.data.schema import Schema
from outsample.data.table import Column, Kind
from tests.data.helpers import column, days
from tests.data.test_notations import later


def test_monthly_dates_keep_their_order_across_1969():
    cells = [f"{month:02}/01/{year}" for year in range(67, 72) for month in range(1, 13)]
    assert column(cells)[1][:2].tolist() == days("1967-01-01", "1967-02-01")


def test_a_run_of_births_is_not_parted_at_this_year():
    year = datetime.date.today().year
    born = range(year - 120, year - 65)
    table = read_table({"birth": [f"13/03/{each % 100:02}" for each in born]})
    assert table.values[0].tolist() == days(*(f"{each}-03-13" for each in born))


def test_a_few_very_old_births_move_no_others():
    year = datetime.date.today().year
    born = [year - 97, *range(year - 80, year)]
    table = read_table({"birth": [f"13/03/{each % 100:02}" for each in born]})
    assert table.values[0].tolist() == days(*(f"{each}-03-13" for each in born))


def test_dates_of_sas_and_stata_are_read():
    found = column(["11JAN2011", "3feb2012 10:30:00", "04MAR13:08:00:00"])[1]
    assert found.tolist() == days("2011-01-11", "2012-02-03T10:30", "2013-03-04T08:00")


def test_a_month_with_two_digits_is_named():
    cells = [f"{month}-{year}" for month in ("Jan", "Feb") for year in range(10, 24)]
    assert column(cells)[2] == ["digits_and_marks"]


def test_ticked_boxes_are_not_decimals():
    pairs = [f"{a},{b}" for a in range(1, 7) for b in range(a + 1, 7)]
    assert column([*"123456", *pairs] * 5 + ["1,2,3", "2,4,6"])[0].notation == "tags"
    assert column(pairs * 5 + ["1,2,3"])[0].kind == "number"


def test_a_percent_takes_the_size_of_the_bare_numbers_of_training():
    assert later([12, 40, 75], ["51%", "20", "1%"]) == ([51, 20, 1], ["percent_units"])
    assert later([0, 0, 0.4, 0.9, 1.6], ["51%"]) == ([0.51], ["percent_units"])


@pytest.mark.parametrize(
    ("training", "seconds"),
    [
        (["0:03:20", "0:05:10"], 275),
        (np.array([200, 310], "timedelta64[s]"), 275),
        (["3:03:20", "5:05:10"], 16_500),
        (np.array([9_000, 20_000], "timedelta64[s]"), 16_500),
    ],
)
def test_a_time_of_two_parts_takes_the_size_of_training(training, seconds):
    assert later(training, ["4:35"]) == ([seconds], [])


def test_a_fraction_of_a_second_makes_the_whole_column_minutes():
    assert column(["4:35.5", "4:36"])[1].tolist() == [275.5, 276]


def test_a_time_that_belies_the_guess_of_training_is_named():
    assert later(["3:20", "4:35"], ["0:03:20"])[1] == ["durations"]
    assert later(["36:00", "40:30"], ["38:00:00"])[1] == ["durations"]
    assert later(["3:20", "14:35"], ["14:35:00"]) == ([52_500], [])


def test_bare_numbers_in_place_of_times_are_named():
    typed = np.array([4_000, 9_000], "timedelta64[s]")
    assert later(typed, [0.08])[1] == later(["1:02:03", "2:00:00"], ["0.08"])[1] == ["durations"]
    assert later(typed, typed)[1] == later(typed, ["1:30:00", "0"])[1] == []


def test_a_database_null_is_missing_in_a_category():
    table = read_table({"sex": ["F", "M", "\\N", "F"], "age": ["\\N", "31", "40", "52"]})
    assert table.columns[0].levels == ("F", "M")


def test_a_flag_is_the_same_as_a_number_and_in_any_spelling():
    assert later([0, 1, 1], ["TRUE", "false"]) == ([1, 0], [])
    assert later([False, True], ["true", "FALSE"]) == ([1, 0], [])


def test_an_accountants_dash_is_zero_except_in_an_older_study():
    assert column([" $ 12.00 ", " $ -   ", "$3.50"])[1].tolist() == [12, 0, 3.5]
    older = replace(Schema.of(read_table({"c": [1, 2]})), columns=(Column("c", Kind.NUMBER),))
    assert np.isnan(older.read({"c": ["$ -", "true"]}).values[0]).all()


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "Казань Москва Пермь"),
        ("cp1253", "Αθήνα Βόλος Πάτρα"),
        ("cp1252", "Cádiz España León"),
    ],
)
def test_other_alphabets_are_told_from_western_text(tmp_path, encoding, words):
    rows = "".join(f"{word},{n}\n" for n, word in enumerate(words.split() * 9))
    (path := tmp_path / "t.csv").write_text(f"city,n\n{rows}", encoding)
    assert read_table(path).columns[0].levels == tuple(words.split())


def test_a_value_label_and_its_code_are_one_level():
    labels = np.array(["no", "yes", None, "no"], object)
    cells = Cells("c", labels, Kind.CATEGORY, "str", codes=np.array([1, 2, np.nan, 1]))
    labelled = RawTable("survey.sav", (cells,), np.arange(1, 5))
    exported = Schema.of(read_table(labelled)).read({"c": ["2", "1.0", "yes"]})
    assert (exported.values[0].tolist(), exported.findings) == ([1, 0, 1], ())
    coded = Schema.of(read_table({"c": [1, 2]}, ReadOptions(kinds={"c": "category"})))
    assert coded.read(labelled).values[0].tolist() == [0, 1, -1, 0]


def test_python_says_which_results_belong_to_totals(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,n\na,1\nb,2\nc,4\nTotal,7\n")
    table = Schema.of(read_table(path)).read(path)
    assert len(table) == 4
    assert any("ignore that of the last 1 row" in each.message for each in table.findings)
