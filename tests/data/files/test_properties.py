import csv
import datetime
import io
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from outsample.data.reading import read_table
from outsample.data.summary import summarise
from outsample.errors import InputError
from tests.data.helpers import contents

LEVELS = ["red", "dark, blue", 'a "b"', "naïve", "温度", "NA", "x;y", "two\nlines", "=1+1"]
ROW = st.tuples(
    st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.integers(0, 10**7),
    st.none() | st.sampled_from(LEVELS),
    st.none() | st.dates(datetime.date(1950, 1, 1), datetime.date(2060, 1, 1)),
)
# Two fixed rows prove the decimal mark and the order of day and month.
FIXED = [
    (0.25, 1, "red", datetime.date(2020, 1, 31)),
    (1234.5, 2, "naïve", datetime.date(2021, 5, 6)),
]
NAMES = ["amount", "count [n]", "^c.*$", "when"]


@st.composite
def styled(draw, rows):
    def one_of(*choices):
        return draw(st.sampled_from(choices))

    point, group = one_of((".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0"))
    money, blank, pad = one_of("{}", "${}", "{} €", "{}%"), one_of("", "NA", "?"), one_of("", " ")
    blank = "?" if blank in (row[2] for row in rows) else blank  # or that level would be a gap too
    form = one_of("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y")
    marks = str.maketrans({".": point, ",": group})
    scale = 100 if "%" in money else 1
    lines = [NAMES] + [
        [
            blank if amount is None else money.format(f"{scale * amount:,.2f}".translate(marks)),
            f"{count:,}".translate(marks),
            level or "",
            day.strftime(form) if day else blank,
        ]
        for amount, count, level, day in rows
    ]
    lines = [[pad + cell + pad for cell in line] for line in lines]
    lines.insert(draw(st.integers(1, len(lines))), one_of([], [""] * 4))
    lines = one_of([], [["A title"], []], [["A title", "", "", ""]]) + lines
    text = io.StringIO()
    quoting, end = one_of(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), one_of("\n", "\r\n", "\r")
    writer = csv.writer(text, delimiter=one_of(*",;\t|"), quoting=quoting, lineterminator="\r\n")
    writer.writerows(line + [""] * trailing for trailing in [one_of(0, 1)] for line in lines)
    return text.getvalue().replace("\r\n", end).encode(one_of("utf-8", "utf-8-sig", "utf-16"))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "table"


@settings(max_examples=150, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(st.lists(ROW, max_size=12), st.data())
def test_a_table_saved_in_any_style_reads_back_the_same(path, rows, data):
    rows = FIXED + rows
    path.write_bytes(data.draw(styled(rows)))
    clean = read_table(pl.DataFrame(rows, NAMES, orient="row"))
    assert contents(read_table(path)) == contents(clean)


STARTS = [
    b"", b"a,b\n", b"PAR1\x15", b"ARROW1\0\0", b"\xff\xff\xff\xff", b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
    b"\x1f\x8b", b"\xff\xfe", b'{"a":', b'[{"a":1}', b"1 1:1\n", b"@relation r\n",
    b"@relation r\n@attribute a real\n@attribute b date\n@data\n",
]  # fmt: skip
PIECES = [
    *(bytes([mark]) for mark in b',,;\t"\'\n\n\r {}:#%?-.01a\0\xe9'),
    b"1e999", b"NA", b"2020-01-31", b"1,5", b"007", b"Total", b"@data", b"sep=", "²".encode(),
]  # fmt: skip


@settings(max_examples=500, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(
    st.sampled_from(STARTS[:2]) | st.sampled_from(STARTS),
    st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=40).map(b"".join),
)
def test_any_bytes_give_a_table_or_our_own_error(path, start, rest):
    path.write_bytes(start + rest)
    with suppress(InputError):
        table = read_table(path)
        assert len(table.features()) == summarise(table)["rows"] > 0
