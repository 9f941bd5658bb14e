import datetime
import io
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import contents
from tests.studies import codes

ROWS = [["x", "c"], *([n + 0.5, "ab"[n % 2]] for n in range(6))]


def workbook(rows, finish=lambda sheet: None, formats=(), **options):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, options) as book:
        sheet = book.add_worksheet()
        for place, pattern in enumerate(formats):
            sheet.set_column(place, place, None, book.add_format({"num_format": pattern}))
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
        finish(sheet)
    return buffer.getvalue()


def edited(data, pattern, replacement):
    buffer, old = io.BytesIO(), zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return buffer.getvalue()


def with_dimension(data, dimension):
    return edited(data, rb"<dimension [^>]*>", dimension)


@pytest.mark.parametrize("date_1904", [False, True])
def test_times_and_durations_are_those_of_a_csv_file(read, date_1904):
    rows = [["at", "took"], [0.25, 0.5], [0.5, 1.25], [0, 70], [None, -0.25]]
    text = "at,took\n06:00:00,12:00:00\n12:00:00,30:00:00\n00:00:00,1680:00:00\n,-6:00:00\n"
    book = workbook(rows, formats=["hh:mm", "[h]:mm:ss"], date_1904=date_1904)
    assert contents(read(book)) == contents(read(text))


def test_a_time_past_midnight_makes_the_column_durations(read):
    book = workbook([["took"], [0.5], [1], [1.25]], formats=["h:mm"])
    hours = [datetime.timedelta(hours=n) for n in (12, 24, 30)]
    assert contents(read(book)) == contents(read_table({"took": hours}))


def test_durations_among_words_are_those_of_a_csv_file(read):
    book = workbook([["took"], [0.5], [1.25], ["NA"], [1 / 64]], formats=["[h]:mm:ss"])
    assert contents(read(book)) == contents(read("took\n12:00:00\n30:00:00\nNA\n0:22:30\n"))


def test_typed_fractions_do_not_follow_the_decimal_commas_of_text(read):
    book = workbook([["a", "b"], [1.234, "1,5"], [2.345, "2,25"], [3.456, "7,5"]])
    assert contents(read(book))["a"] == ("number", [1.234, 2.345, 3.456])


def test_a_merged_cell_gives_its_value_to_each_of_its_rows(read):
    def merge(sheet):
        sheet.merge_range("A1:C1", "Trial")
        sheet.merge_range("A2:A3", "soil")
        sheet.merge_range("B2:C2", "Size")
        sheet.merge_range("A4:A5", "clay")
        sheet.merge_range("A7:A8", "sand")

    table = read(workbook([[], [], [None, "x", "y"], *([None, n, -n] for n in range(5))], merge))
    assert table.names == ("soil", "x", "y")
    assert contents(table)["soil"][1] == ["clay", "clay", None, "sand", "sand"]
    assert "merged_cells" in codes(table)


def test_a_record_that_is_two_rows_high_is_one_row(read):
    def merge(sheet):
        for at, row in enumerate(ROWS):
            for place, value in enumerate(row):
                sheet.merge_range(2 * at, place, 2 * at + 1, place, value)

    assert contents(read(workbook([], merge))) == contents(read(workbook(ROWS)))


@pytest.mark.parametrize("dimension", [rb"\g<0>", b"", b'<dimension ref="A1"/>'])
@pytest.mark.parametrize(("address", "value"), [("FZ1048576", 1), ("AX1048576", " ")])
def test_a_far_cell_is_left_out_and_named(read, address, value, dimension):
    book = with_dimension(workbook(ROWS, lambda sheet: sheet.write(address, value)), dimension)
    table = read(book)
    assert contents(table) == contents(read(workbook(ROWS)))
    assert [address in finding.message for finding in table.findings] == [True]


def test_a_table_that_goes_on_after_a_long_gap_is_kept_whole(read):
    book = workbook(ROWS + [[]] * 2_000 + ROWS[1:])
    assert len(read(with_dimension(book, b""))) == 12


def test_a_sheet_that_is_nearly_all_space_is_refused(read):
    def scatter(sheet):
        for step in range(1, 200):
            sheet.write(900 * step, 80 * step, 1)

    with pytest.raises(InputError, match=r"out towards [A-Z]+179101"):
        read(workbook(ROWS, scatter))


def test_merged_rows_of_an_open_document_are_reported(read):
    plain = Path(__file__).with_name("kinds.ods").read_bytes()
    merged = edited(plain, rb"<table:table-cell ", rb'\g<0>table:number-rows-spanned="2" ')
    assert set(codes(read(merged))) - set(codes(read(plain))) == {"merged_cells"}
