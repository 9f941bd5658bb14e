import numpy as np
import pytest
from scipy.signal import lfilter

from tests.findings.examining import examined, found
from tests.tables import frame


def named(X, y):
    return {f"x{at}": column for at, column in enumerate(X.T)} | {"y": y}


def series(seed=0):
    """Six slow series that have nothing to do with each other."""
    noise = np.random.default_rng(seed).normal(size=(400, 6))
    walks = lfilter([1], [1, -0.98], noise, axis=0)
    return named(walks[:, 1:], walks[:, 0])


@pytest.mark.parametrize("seed", range(3))
def test_neighbouring_rows_that_resemble_each_other_are_a_warning(seed):
    [finding] = [each for each in examined(series(seed)).findings if each.serious]
    assert finding.code == "ordered_rows"
    counted = series(seed) | {"n": np.arange(400)}
    assert {"identifier", "ordered_rows"} <= set(found(counted))
    assert "ordered_rows" not in found(counted, time="n")


def test_classes_in_a_series_are_a_warning_too():
    table = series()
    assert "ordered_rows" in found(table | {"y": table["y"] > np.median(table["y"])})


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("by", ["y", "a", "size"])
def test_a_table_that_is_only_sorted_has_no_findings(classes, by):
    table = frame(400, classes)
    rows = np.lexsort([table["y"], table[by]])
    assert found({name: values[rows] for name, values in table.items()}) == {}


@pytest.mark.parametrize("interpolated", [True, False])
def test_a_class_oversampled_before_the_split_is_a_warning(interpolated):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(230, 6))
    first, second = X[rng.integers(0, 30, (2, 170))]
    made = first + interpolated * rng.random((170, 1)) * (second - first)
    y = np.r_[np.arange(230) < 30, np.ones(170, bool)]
    dataset = examined(named(np.vstack([X, made]).round(3), y))
    [finding] = [each for each in dataset.findings if each.serious]
    assert finding.code == "oversampled"
    assert ("interpolated" in finding.message) == interpolated


def test_columns_that_lie_on_a_line_in_every_class_are_not_oversampled():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    assert found(named(np.outer(x, [1, 2, -3, 0.5]), x + rng.normal(size=300) > 0)) == {}


@pytest.mark.parametrize(
    ("file", "target", "code"),
    [
        ("smote-before-split/train.csv", "fault", "oversampled"),
        ("ordered-rows/train.csv", "wear", "ordered_rows"),
    ],
)
def test_reported_tables(shared, file, target, code):
    assert list(found(shared / "reported" / file, target)) == [code]


def test_houses_in_one_postcode_are_not_copies():
    rng = np.random.default_rng(0)
    code = rng.integers(0, 60, 500)
    place = rng.normal(size=(60, 2))[code] + 0.05 * rng.normal(size=(500, 2))
    area = rng.normal(size=500) / 4 + rng.normal(size=60)[code]
    table = named(np.c_[place, area], area + rng.normal(size=500) / 2)
    assert "copies" not in found(table | {"zip": [f"z{each}" for each in code]})


def test_related_scores_repeat_by_chance_and_a_table_pasted_twice_does_not():
    rng = np.random.default_rng(0)
    severity = rng.normal(size=(700, 1))
    scores = (2 + 3 * severity + rng.normal(size=(700, 9))).round().clip(1, 10)
    y = severity[:, 0] + rng.normal(size=700) / 2 > 0.5
    assert found(named(scores, y)) == {}
    X = rng.integers(0, 4, (300, 8))
    assert "copies" in found(named(np.tile(X, (2, 1)), np.tile(y[:300], 2)))


def test_a_birth_date_or_a_time_of_day_is_not_drift():
    table = frame(300, 0)
    table["y"] = table["y"] + np.arange(300) / 300
    days = np.datetime64("1950-01-01") + 40 * np.arange(300)
    assert found(table | {"visit": days}) == {"drift": ("visit",)}
    assert found(table | {"date_of_birth": days}) == {}
    clock = [f"{8 + minute // 60}:{minute % 60:02}" for minute in range(300)]
    assert not {"drift", "identifier"} & set(found(table | {"start": clock}))


def test_digits_and_marks_are_left_out_with_a_word_on_what_they_look_like():
    pressure = [f"{100 + row // 3}/{60 + row % 30}" for row in range(120)]
    findings = examined(frame() | {"bp": pressure}).findings
    assert [each.code for each in findings] == ["digits_and_marks", "identifier"]
    assert "only names the rows" not in findings[1].message
