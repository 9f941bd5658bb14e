import numpy as np
import pytest

from outsample.data.options import ReadOptions
from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import column
from tests.studies import codes, quick


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "2,25", "3"], [1.5, 2.25, 3]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u00a0234,5", "2 000", "3"], [1234.5, 2000, 3]),
        (["1'234.5", "12,34,567", "3"], [1234.5, 1234567, 3]),
        (["$12.50", "-$3", "$ 1,000.25"], [12.5, -3, 1000.25]),
        (["12,50 €", "3 EUR", "1 €"], [12.5, 3, 1]),
        (["12%", "0.5 %", "100%"], [0.12, 0.005, 1]),
        (["(0.24)", "5-", "−3", "($2)"], [-0.24, -5, -3, -2]),
        ([" 1 ", "+2", ".5", "1e3", "\uff11\uff12"], [1, 2, 0.5, 1000, 12]),
        (["12 kg", "3.5 kg", "7 kg"], [12, 3.5, 7]),
        (["1", "NA", "?", "n/a", "#DIV/0!", "", None, "2"], [1, *[np.nan] * 6, 2]),
    ],
)
def test_numbers_are_read_in_the_styles_that_people_write(cells, expected):
    found, values, findings = column(cells)
    assert (found.kind, findings) == ("number", [])
    np.testing.assert_array_equal(values, expected)


def test_an_ambiguous_mark_is_reported_and_an_option_settles_it():
    cells = ["1,234", "5,678", "12"]
    table = read_table({"c": cells})
    assert table.values[0].tolist() == [1234, 5678, 12]
    assert table.findings[0].serious
    assert "--decimal" in table.findings[0].message
    _, values, findings = column(cells, decimal=",")
    assert (values.tolist(), findings) == ([1.234, 5.678, 12], [])


@pytest.mark.parametrize(
    ("cells", "witness", "expected"),
    [
        (["1,234", "2,500"], ["0,5", "1,25"], [1.234, 2.5]),
        (["1,234", "2,500"], ["0.5", "1.25"], [1234, 2500]),
        (["1.234", "2.500"], ["0,5", "1,25"], [1234, 2500]),
    ],
)
def test_another_column_settles_an_ambiguous_mark(cells, witness, expected):
    table = read_table({"c": cells, "witness": witness})
    assert (table.values[0].tolist(), codes(table)) == (expected, [])


def test_one_slip_does_not_change_the_mark_of_a_whole_column():
    _, values, findings = column([f"{n},500" for n in range(1, 100)] + ["1,50"])
    assert values[0] == 1500
    assert findings == ["unreadable_cells", "ambiguous_number"]


def test_thousands_points_are_noticed_without_any_comma():
    _, values, findings = column([f"{n}.200" for n in range(1, 12)] + ["850"])
    assert (values[0], values[-1], findings) == (1200, 850, ["ambiguous_number"])


def test_a_few_stray_words_leave_a_column_numeric_and_are_named():
    table = read_table({"c": [*map(str, range(50)), "see note", "<5"]})
    assert table.columns[0].kind == "number"
    assert table.missing(0).sum() == 2
    assert '"see note", "<5"' in table.findings[0].message


def test_a_word_in_real_use_makes_a_category_but_never_silently():
    found, _, findings = column(["0", "1", "2", "3+"] * 10)
    assert (found.kind, findings) == ("category", ["numbers_and_words"])
    assert column(["0", "1", "2", "3+"] * 10, kinds={"c": "number"})[0].kind == "number"


def test_a_mostly_missing_column_is_still_numeric():
    assert column(["NA"] * 500 + ["1.5", "2.5"])[0].kind == "number"


@pytest.mark.parametrize("cells", [["1", "-999.0", "2"], [1, -999, 2]])
def test_a_named_code_is_missing(cells):
    assert np.isnan(column(cells, missing=["-999"])[1]).tolist() == [False, True, False]


def test_infinities_are_missing_and_the_callers_array_is_untouched():
    matrix = np.array([[1.0], [np.inf], [2.0]])
    table = read_table(matrix)
    assert (table.missing(0).tolist(), codes(table)) == ([False, True, False], ["unreadable_cells"])
    assert matrix[1, 0] == np.inf


def test_asking_for_numbers_where_there_are_none_is_an_error():
    with pytest.raises(InputError, match='no cell of "c" is a number'):
        read_table({"c": ["a", "b"]}, ReadOptions(kinds={"c": "number"}))


@pytest.mark.parametrize("sign", ["$", "£", "US$"])
def test_a_comma_in_dollars_or_pounds_separates_thousands(sign):
    _, values, findings = column([f"{sign}{n},500" for n in range(1, 40)])
    assert (values[0], findings) == (1500, [])


@pytest.mark.parametrize("cell", ["€{},459", "${}.459"])
def test_a_price_of_fuel_is_still_read_two_ways(cell):
    assert column([cell.format(n) for n in range(1, 40)])[2] == ["ambiguous_number"]


@pytest.mark.parametrize(("witness", "expected"), [("{}.5", 1500), ("{},5", 1.5)])
def test_another_column_settles_the_mark_of_the_target_too(witness, expected):
    rows = range(1, 61)
    study = quick(
        {"x": [witness.format(n % 17) for n in rows], "y": [f"{n},500" for n in rows]}, "ridge"
    )
    assert study.result.held_out.truth.min() == expected
    assert "ambiguous_number" not in codes(study)


def test_one_label_that_starts_with_a_digit_is_no_number_with_a_unit():
    read, _, findings = column(["1Fam"] * 90 + ["Duplex", "Twnhs"] * 5)
    assert (read.levels, findings) == (("1Fam", "Duplex", "Twnhs"), [])
