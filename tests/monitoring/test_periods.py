import numpy as np
import pytest

from outsample import InputError
from tests.monitoring.tables import changes, message, monitored, patients

DAYS = np.datetime64("2025-01-01") + np.arange(1_200) * 181 // 1_200
ROWS = patients(1_200, 1, labelled=True) | {"seen": DAYS}


def test_a_fault_in_the_last_month_is_found_there_and_withholds_the_whole_estimate(risk):
    june = np.datetime64("2025-06-01") <= DAYS
    found = monitored(risk, ROWS | {"weight": ROWS["weight"] * np.where(june, 2.2046, 1)}, "seen")
    assert [each.period for each in found.periods] == [f"2025-0{month}" for month in range(1, 7)]
    assert [each.changed for each in found.periods] == [False] * 5 + [True]
    assert [each.expected is None for each in found.periods] == [False] * 5 + [True]
    assert found.periods[-1].rows == found.periods[-1].labelled_rows == june.sum()
    assert changes(found) == {"weight": "unit_change"}
    assert message(found, "unit_change").startswith('In 2025-06, "weight"')
    assert found.expected is None


def test_a_periods_real_score_is_that_of_its_rows(risk):
    first = monitored(risk, ROWS, "seen", period="quarter").periods[0]
    rows = {name: values[np.datetime64("2025-04-01") > DAYS] for name, values in ROWS.items()}
    assert (first.period, first.changed) == ("2025-Q1", False)
    assert first.real.estimates["auc"] == risk.test(rows).estimate["auc"]


@pytest.mark.parametrize(
    ("times", "period", "names"),
    [
        (["2025-01-05", "2025-01-06"], "week", ["week of 2024-12-30", "week of 2025-01-06"]),
        (["31/12/2024", "01/01/2025"], "year", ["2024", "2025"]),
        (["2025-03-01 10:00", "2025-03-01 11:00"], None, ["2025-03-01"]),
        ([2024, 2023], None, ["2023", "2024"]),
        (range(60), None, ["0 to 29", "30 to 59"]),
    ],
)
def test_periods_are_named_in_order(risk, times, period, names):
    rows = patients(60, 1) | {"when": list(times) * (60 // len(times))}
    assert [each.period for each in monitored(risk, rows, "when", period=period).periods] == names


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"period": "week"}, "Add --time"),
        ({"time": "seen", "period": "weekly"}, 'Did you mean "week"'),
        ({"time": "age", "period": "week"}, "have no weeks"),
        ({"time": "sen"}, 'Did you mean "seen"'),
        ({"time": "ward"}, '"ward"'),
    ],
)
def test_a_time_that_cannot_be_used_is_refused(risk, options, words):
    with pytest.raises(InputError, match=words):
        monitored(risk, ROWS, **options)


def test_rows_with_no_time_are_checked_but_in_no_period(risk):
    seen = np.where(np.arange(1_200) % 4, DAYS, np.datetime64("NaT"))
    found = monitored(risk, ROWS | {"seen": seen}, "seen", period="quarter")
    assert [each.rows for each in found.periods] == [447, 453]
    assert found.to_json()["checked_rows"] == 1_200
    assert "in 300 rows" in message(found, "undated_rows")
    with pytest.raises(InputError, match='"seen"'):
        monitored(risk, ROWS | {"seen": np.full(1_200, np.nan)}, "seen")


def test_a_time_is_never_said_to_be_as_in_training(risk):
    found = monitored(risk, ROWS | {"noise": np.arange(1_200) // 600 + 50}, "noise")
    assert "only its gaps" in next(each for each in found.columns if each.name == "noise").message
