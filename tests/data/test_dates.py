import datetime

import numpy as np
import pytest

from outsample.data.reading import read_table
from tests.data.helpers import column, days

MOMENTS = [datetime.datetime(2024, 1, 31, 15, 4), datetime.datetime(1999, 12, 2, 0, 30)]


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m/%d/%y", "%d %b %Y",
     "%d-%b-%y", "%B %d, %Y", "%A, %d %B %Y", "%Y年%m月%d日"],
)  # fmt: skip
@pytest.mark.parametrize(
    "clock", ["", " %H:%M", " %H:%M:%S", "T%H:%M:%S.000Z", " %I:%M %p", " %H:%M:%S+02:00"]
)
def test_the_usual_spellings_give_the_same_dates(form, clock):
    found, values, findings = column([moment.strftime(form + clock) for moment in MOMENTS])
    assert (found.kind, found.timed, findings) == ("date", bool(clock), [])
    expected = days(*(moment if clock else moment.date() for moment in MOMENTS))
    assert values.tolist() == expected


def test_an_ambiguous_order_is_reported_and_an_option_settles_it():
    cells = ["01/02/2024", "01/03/2024", "01/04/2025"]
    assert column(cells)[2] == ["ambiguous_date"]
    _, values, findings = column(cells, date_order="mdy")
    assert (values[0], findings) == (*days("2024-01-02"), [])


@pytest.mark.parametrize("form", ["01/{:02}/{}", "{:02}/01/{}"])
def test_the_first_of_each_month_is_read_as_monthly(form):
    cells = [form.format(month, year) for year in (2020, 2021) for month in range(1, 13)]
    assert column(cells)[1][:2].tolist() == days("2020-01-01", "2020-02-01")


def test_a_month_alone_is_its_first_day():
    assert column(["2020-03", "Apr 2021"])[1].tolist() == days("2020-03-01", "2021-04-01")


def test_an_impossible_date_is_missing_and_reported():
    _, values, findings = column(["2023-02-28", "2023-02-29", "2024-02-29", "NA", "2024-03-01"])
    assert np.isnan(values).tolist() == [False, True, False, True, False]
    assert findings == ["unreadable_cells"]


@pytest.mark.parametrize("cells", [["10-12", "13-15"], ["1.2.10", "1.3.11"], ["may", "june"]])
def test_ranges_versions_and_month_names_are_not_dates(cells):
    assert column(cells * 3)[0].kind == "category"


@pytest.mark.parametrize("number", [45322, 20240131, 1706659200, 1706659200000])
def test_numbers_said_to_be_dates_are_decoded(number):
    assert column([number, None], kinds={"c": "date"})[1][0] == days("2024-01-31")[0]


def test_spreadsheet_serials_under_a_dates_name_are_dates():
    table = read_table({"Order date": [45322, 45323], "salary": [45322, 45323]})
    assert [c.kind for c in table.columns] == ["date", "number"]


def test_a_date_becomes_a_trend_and_its_cycles():
    features = read_table({"d": [*MOMENTS, datetime.datetime(1969, 12, 31, 23), None]}).features()
    assert features.names.numbers == ("d (days)", "d (month)", "d (weekday)", "d (hour)")
    expected = [[1, 2, 15 + 4 / 60], [12, 3, 0.5], [12, 2, 23], [np.nan] * 3]
    np.testing.assert_allclose(features.numbers[:, 1:], expected)
