import json

import pytest

from outsample.data.spelling import date_text, level_text


@pytest.mark.parametrize("label", ["a, b", "z}", "x and y", "ok or missing", "a: b", "a\nb", " a"])
def test_a_level_that_could_be_misread_is_quoted_on_one_line(label):
    assert json.loads(level_text(label)) == label


def test_an_ordinary_level_is_as_it_is():
    assert [*map(level_text, ["full term", "<5", "体重"])] == ["full term", "<5", "体重"]


def test_a_date_keeps_its_seconds():
    assert date_text((19_000 * 86_400 + 3_661) / 86_400) == "2022-01-08 01:01:01"
