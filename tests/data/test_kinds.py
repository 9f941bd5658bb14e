import numpy as np
import polars as pl
import pytest

from outsample.data.options import ReadOptions
from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import column


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["007", "045", "120"] * 10, "category"),
        ([str(90_000 + n % 50) for n in range(400)] + ["02139"], "category"),
        ([f"T{n:05}" for n in range(40)], "identifier"),
        ([str(10**19 + n) for n in range(40)], "identifier"),
        (np.arange(40) + 10**18, "identifier"),
        ([str(n) for n in range(40)], "number"),
        ([f"the order {n} came late again" for n in range(40)], "text"),
        (["no savings at all that we know of", "some savings in the bank"] * 20, "category"),
        (["a", "b", "c", "d", "e"], "category"),
        ([True, False, None], "category"),
        (["x"] * 5, "constant"),
        ([1.5] * 5, "constant"),
        ([None] * 5, "constant"),
        ([1, None, 1], "number"),
    ],
)
def test_each_column_gets_its_kind(cells, kind):
    assert column(cells)[0].kind == kind


def test_missing_words_are_levels_in_a_category_unless_named():
    cells = ["EU", "NA", "None", "", "EU"]
    assert column(cells)[0].levels == ("EU", "NA", "None")
    assert column(cells, missing=["NA"])[1].tolist() == [0, -1, 1, -1, 0]


@pytest.mark.parametrize("stray", ["Red ", "RED", "red", "Red.", "\u00a0Red"])
def test_a_stray_spelling_joins_the_usual_one(stray):
    found, values, findings = column(["Red", "Blue"] * 10 + [stray])
    assert (found.levels, values[-1], findings) == (("Blue", "Red"), 1, ["spellings_joined"])


@pytest.mark.parametrize("counts", [(30, 15, 8), (200, 20, 1)])
def test_genotypes_stay_apart(counts):
    found, _, findings = column(np.repeat(["AA", "Aa", "aa"], counts))
    assert (found.levels, findings) == (("AA", "Aa", "aa"), ["spellings_apart"])


def test_flags_join_whatever_their_case():
    assert len(column(["TRUE", "true", "False", "FALSE"] * 5)[0].levels) == 2


def test_a_level_first_met_late_in_a_long_column_is_kept():
    found, values, _ = column(pl.Series(["a", "b", None] * 10_000 + ["c"]))
    assert (found.levels, values[-4:].tolist()) == (("a", "b", "c"), [0, 1, -1, 2])


def test_a_long_column_of_identifiers_is_read_like_a_short_one():
    cells = [f" p{n * 7 % 29_000}" for n in range(30_000)] + [None, ""]
    found, values, _ = column(pl.Series(cells))
    assert (found.kind, list(found.levels)) == ("identifier", sorted(set(found.levels)))
    assert [found.levels[code] for code in values[:-2]] == [cell.strip() for cell in cells[:-2]]
    assert values[-2:].tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": {"c": "factor"}}, 'Did you mean "category"'),
        ({"kinds": {"cc": "text"}}, 'no column "cc"'),
        ({"decimal": ";"}, "not a decimal mark"),
        ({"date_order": "ydm"}, "not a date order"),
        ({"separator": "ab"}, "cannot be the separator"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        read_table({"c": [1, 2]}, ReadOptions(**options))


@pytest.mark.parametrize("last", ["", "n0"])
def test_many_names_keep_their_rows_with_or_without_a_repeat(last):
    cells = [*(f"n{row}" for row in range(25_000)), last]
    found, values, _ = column(cells)
    assert found.kind == "identifier"
    assert len(found.levels) == 25_000
    assert [found.levels[code] if code >= 0 else "" for code in values] == cells


def test_the_padding_of_a_fixed_width_export_makes_no_new_level():
    assert column(["on\0\0", "off\0", "on", "off"])[0].levels == ("off", "on")
