import gzip

import numpy as np
import polars as pl
import pytest

from outsample.data import files, limits
from outsample.data.files import delimited
from outsample.data.options import AS_FOUND
from outsample.data.reading import read_raw, read_table
from outsample.errors import InputError
from tests.data.helpers import contents
from tests.studies import codes

BODY = "1.5,10,a\n2.5,20,b\n3.5,30,a\n4.5,40,b\n"
CLEAN = "x,n,c\n" + BODY
EXPECTED = {
    "x": ("number", [1.5, 2.5, 3.5, 4.5]),
    "n": ("number", [10, 20, 30, 40]),
    "c": ("category", ["a", "b", "a", "b"]),
}


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        (CLEAN.replace(",", " "), []),
        (CLEAN.replace(",", " , "), []),
        (CLEAN.replace("\n", ",\n"), []),
        (CLEAN.replace("\n", "\r\r\n"), []),
        ("x,n,c\n" + BODY.replace("\n", ",\n"), []),
        (CLEAN.replace("b\n3", "b\n\n,,\n  \n3") + ",,\n\n", []),
        ("sep=;\n" + CLEAN.replace(",", ";"), []),
        ("Results, 2024\n\n" + CLEAN, ["title_rows"]),
        ("Results,,\nExported:,today,\n,,\n" + CLEAN, ["title_rows"]),
        ("# made by a, b, c and d, with care\n" + CLEAN, ["title_rows"]),
        (("Results\nof 2024\n" + CLEAN).replace("\n", "\r\r\n"), ["title_rows"]),
        (CLEAN.replace(",a", ', "a"'), []),
        ("Sizes,,Other\n" + CLEAN, ["title_rows"]),
        ("x,n,c\nkg,mm,\n" + BODY, ["units_row"]),
        (CLEAN + "12,100,Total\n", ["totals_row"]),
        (CLEAN + "\nSource: the survey,,\n", ["totals_row"]),
        (CLEAN.replace("b\n3", "b\nx,n,c\n3"), ["repeated_header"]),
    ],
)
def test_what_surrounds_the_data_is_set_aside_and_reported(read, text, findings):
    table = read(text)
    assert (contents(table), codes(table)) == (EXPECTED, findings)


def test_options_overrule_the_layout(read):
    assert len(read(CLEAN + "12,100,Total\n", keep_totals=True)) == 5
    assert read("a,b,c\n" + CLEAN, header=2).names == ("x", "n", "c")
    assert len(read(CLEAN, header=0)) == 5
    assert read("a:b\n1:2\n", separator=":").names == ("a", "b")


def test_a_file_without_a_header_loses_no_row(read):
    table = read(BODY)
    assert (len(table), table.names[-1], codes(table)) == (4, "column_3", ["no_header"])
    assert "--header 1" in table.findings[0].message


def test_labelled_sentences_without_a_header_lose_no_row(read):
    lines = (f"{label}\tthis is message {n}, and it goes on\n" for n, label in enumerate("abab"))
    assert len(read("".join(lines))) == 4


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,country", "x,2020,c"])
def test_names_may_be_numbers(read, header):
    assert read(f"{header}\n{BODY}").names == tuple(header.split(","))


def test_a_first_row_that_counts_up_is_never_taken_for_names_silently(read):
    assert codes(read("1,2,3\n5,1,2\n")) == ["numeric_header"]
    assert len(read("1,2,3,a\n5,1,2,b\n7,7,1,a\n")) == 3


def test_a_stray_word_in_the_first_row_is_not_taken_for_units(read):
    assert len(read("name,score\nAnn,absent\nBo,1\nCy,2\nDi,3\nEd,4\n")) == 5


@pytest.mark.parametrize("text", [",x,y\nr1,5,1\nr2,6,1\n", '"x" "y"\n"r1" 5 1\n"r2" 6 1\n'])
def test_row_names_from_pandas_and_r_get_a_column(read, text):
    assert contents(read(text))["x"] == ("number", [5, 6])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x\n1,5\n2,5\n", [1.5, 2.5]),
        ("x\n1\n\n2\n", [1, None, 2]),
        ("x\nred wine\ndry, white\nrum\ngin\n", ["red wine", "dry, white", "rum", "gin"]),
    ],
)
def test_one_column_is_not_split(save, text, values):
    table = read_table(read_raw(save(text), every_row=True))
    assert contents(table)["x"][1] == values


def test_quotation_marks_inside_a_cell_are_text(read):
    table = read('item,n\n5" pipe,1\n"a, ""b""\nc",2\n6" pipe,3\n')
    assert contents(table)["item"][1] == ['5" pipe', 'a, "b"\nc', '6" pipe']


def test_a_repeated_name_is_kept_and_reported(read):
    table = read("a,a,a_2\n1,2,3\n4,5,6\n")
    assert (table.names, codes(table)) == (("a", "a_2_", "a_2"), ["repeated_name"])


def test_a_short_row_is_reported(read):
    table = read(CLEAN + "5.5,50")
    assert (len(table), codes(table)) == (5, ["short_rows"])
    assert "line 6" in table.findings[0].message


def test_a_guessed_code_page_is_reported_and_an_option_overrules_it(read):
    text = "ville,n\n" + "Besançon près de la forêt,1\nOrléans à côté du château,2\n" * 5
    table = read(text.encode("cp1252"))
    assert (table.columns[0].levels[0], codes(table)) == ("Besançon près de la forêt", ["encoding"])
    assert read("c\nя\nж\n".encode("koi8-r"), encoding="koi8-r").columns[0].levels == ("ж", "я")


def test_an_accent_far_into_a_file_is_decoded(read):
    table = read("c,n\n" + "plain,1\n" * 60_000 + "café,2\n")
    assert table.columns[0].levels == ("café", "plain")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        (CLEAN + "1,2,a,extra\n", {}, "line 6 .* has 4 cells"),
        (CLEAN + '1,2,"a\n1,2,b\n', {}, "line 6 .* never closed"),
        ("<!DOCTYPE html><html>", {}, "web page"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\0", {}, "not a table"),
        (b"c\ncaf\xe9\n", {"encoding": "utf-8"}, "--encoding"),
        (CLEAN, {"encoding": "zip"}, "not an encoding"),
        (CLEAN, {"sheet": "a"}, "not a workbook"),
        (CLEAN, {"header": 9}, "no row 9"),
    ],
)
def test_an_unreadable_file_gets_a_clear_error(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_wrong_path_gets_a_clear_error(save):
    path = save(CLEAN)
    with pytest.raises(InputError, match=r'Did you mean "table\.csv"'):
        read_table(path.with_name("tabel.csv"))
    with pytest.raises(InputError, match="folder"):
        read_table(path.parent)


@pytest.mark.parametrize(
    ("limit", "content", "what"),
    [
        ("ROWS", "a,b\n" + "1,2\n" * 101, "rows"),
        ("COLUMNS", "a," * 101 + "\n1\n", "columns"),
        ("CELLS", "a,b\n" + "1,2\n" * 51, "cells"),
        ("CELL_BYTES", "a,b\n1," + "x" * 101 + "\n", "bytes in one cell"),
        ("UNPACKED_BYTES", gzip.compress(b"a,b\n" + b"1,2\n" * 50, mtime=0), "bytes"),
    ],
)
def test_input_past_a_limit_is_refused(read, monkeypatch, limit, content, what):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=f"more than 100 {what}"):
        read(content)


def test_a_file_that_swells_absurdly_is_refused(read):
    with pytest.raises(InputError, match="bytes when unpacked"):
        read(gzip.compress(b"0" * 10_000_000, mtime=0) * 30)


@pytest.mark.parametrize("early", ["7", "NA"])
@pytest.mark.parametrize("late", ["7", "NA", '"1,5"'])
def test_the_shortcut_for_plain_numbers_changes_nothing(read, monkeypatch, early, late):
    rows = (f"{n / 7},{n},{99_999 - n * 490:05},l{n % 3}\n" for n in range(200))
    text = f"x,n,zip,c\n1,{early},99999,NA\n" + "".join(rows) + f"1,{late},,l1\n"
    as_text = read(text)
    monkeypatch.setattr(delimited, "_LARGE", 0)
    assert contents(read(text)) == contents(as_text)
    assert as_text.columns[2].kind != "number"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", [97, 1_000])
def test_batches_hold_the_same_cells_as_the_whole(save, monkeypatch, encoding, size):
    cells = ["é", '5" pipe', '"two\r\nlines, ""é"""', "", "plain"]
    rows = (f"{n},{cell}\r\n" for n, cell in enumerate(np.random.default_rng(0).choice(cells, 400)))
    path = save(("title\r\nn,c\r\n" + "".join(rows)).encode(encoding))
    whole = read_raw(path)
    monkeypatch.setattr(files, "BATCH_BYTES", size)
    batches = list(files.read_batches(str(path), AS_FOUND))
    assert len(batches) > 2
    assert np.concatenate([raw.row_numbers for raw in batches]).tolist() == list(range(1, 401))
    for place, cells in enumerate(whole.columns):
        assert pl.concat(raw.columns[place].values for raw in batches).equals(cells.values)


@pytest.mark.parametrize("rows", [5, 200])
def test_western_text_with_only_a_pound_sign_keeps_its_prices(read, rows):
    text = "id,price\n" + "".join(f"{n},£{1000 + n}.42\n" for n in range(rows))
    assert contents(read(text.encode("cp1252"))) == contents(read(text))


@pytest.mark.parametrize(("towns", "encoding"), [("北京 上海市", "gbk"), ("東京 大阪", "cp932")])
def test_east_asian_text_is_still_recognised(read, towns, encoding):
    text = "n,town\n" + "".join(f"{n},{towns.split()[n % 2]}\n" for n in range(20))
    assert contents(read(text.encode(encoding))) == contents(read(text))


def test_a_surveys_questions_and_import_codes_are_not_answers(read):
    header, rows = "Seconds,Q1,Q2\n", "".join(f"{80 + n},{n},{'YN'[n % 2]}\n" for n in range(12))
    codes_row = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(3))
    table = read(f"{header}Duration,How old are you?,Again?\n{codes_row}\n{rows}")
    assert contents(table) == contents(read(header + rows))
    assert codes(table) == ["units_row", "units_row"]


def test_a_row_of_units_may_be_a_single_dash(read):
    rows = "a,1\nb,2\na,3\nb,5\n"
    assert contents(read(f"c,n\n,-\n{rows}")) == contents(read(f"c,n\n{rows}"))
