import bz2
import datetime
import gzip
import io
import lzma
import sys
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from outsample.data import files
from outsample.data.loading import load_dataset
from outsample.data.options import AS_FOUND
from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import contents, days
from tests.studies import codes

FRAME = pl.DataFrame(
    {
        "x": [1 / 3, None, 1.25e-12],
        "c": ["007", "NA", None],
        "d": [datetime.date(2020, 1, 2), datetime.date(2021, 3, 4), None],
    }
)
WRITERS = ["csv", "parquet", "ipc", "ipc_stream", "ndjson", "json", "excel"]


def written(form, frame=FRAME):
    buffer = io.BytesIO()
    getattr(frame, f"write_{form}")(buffer)
    return buffer.getvalue()


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("table.csv", data)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for corner, row in cells.items():
                sheet.write_row(corner, row)
    return buffer.getvalue()


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_gives_the_same_table_from_a_file_or_a_pipe(read, monkeypatch, form):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(written(form))))
    )
    assert contents(read(written(form))) == contents(read_table("-")) == contents(read_table(FRAME))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_a_packed_file_is_unpacked(read, pack):
    assert contents(read(pack(written("csv")))) == contents(read_table(FRAME))


@pytest.mark.parametrize("form", WRITERS[1:])
def test_a_file_cut_short_gets_our_own_error(read, form):
    with pytest.raises(InputError):
        read(written(form)[:-100])


@pytest.mark.parametrize("form", ["parquet", "ipc", "ndjson"])
def test_typed_files_come_in_batches(save, monkeypatch, form):
    monkeypatch.setattr(files, "BATCH_BYTES", 100)
    path = save(written(form, pl.DataFrame({"n": range(100)})))
    batches = list(files.read_batches(str(path), AS_FOUND))
    assert len(batches) > 2
    assert np.concatenate([raw.columns[0].values for raw in batches]).tolist() == list(range(100))


def test_the_largest_sheet_is_read_unless_another_is_named(read):
    data = {"B2": ["Report"], "B4": ["x", "c"], "B5": [1, "a"], "B7": [2, "b"], "B8": [3, "Total"]}
    book = workbook(Notes={"A1": ["n"], "A2": [5]}, Data=data)
    table = read(book)
    assert contents(table) == {"x": ("number", [1, 2]), "c": ("category", ["a", "b"])}
    assert codes(table) == ["sheet", "title_rows", "totals_row"]
    assert read(book, sheet="notes").names == read(book, sheet=1).names == ("n",)
    with pytest.raises(InputError, match='Did you mean "Data"'):
        read(book, sheet="Dta")


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(read):
    with pytest.raises(InputError, match="XFD1048576"):
        read(workbook(Data={"A1": ["x"], "XFD1048576": [1]}))


ARFF = r"""% a comment
@RELATION 'some rows'
@attribute 'the size' REAL
@attribute grade {2, 1, 'a b'}
@attribute note string
@attribute day date "dd/MM/yyyy"
@data
1.5, 1, 'it\'s 5%, {ok}', 01/02/2020 % another
{2 "x\ny", 3 ?}
?,'a b','?',03/02/2020
"""


def test_arff_rows_may_be_dense_or_sparse(read):
    assert contents(read(ARFF)) == {
        "the size": ("number", [1.5, 0, None]),
        "grade": ("category", ["1", "2", "a b"]),
        "note": ("category", ["it's 5%, {ok}", "x\ny", "?"]),
        "day": ("date", [*days("2020-02-01"), None, *days("2020-02-03")]),
    }


@pytest.mark.parametrize("row", ["1,2", "{9 1}", "{0}", "1,1,a,?,{2}"])
def test_a_bad_arff_row_is_named(read, row):
    with pytest.raises(InputError, match="line 11"):
        read(ARFF + row)


def test_a_wide_sparse_arff_file_stays_sparse(save):
    header = "".join(f"@attribute w{n} numeric\n" for n in range(1_500))
    rows = "{7 2.5}\n{8 1,1500 b}\n" * 2
    path = save(f"@relation r\n{header}@attribute class {{a,b}}\n@data\n{rows}")
    dataset = load_dataset(path, "class")
    assert (dataset.y.tolist(), dataset.table.sparse_names[6]) == ([0, 1, 0, 1], "w7")
    assert dataset.schema.read(path).sparse[0, 6] == 2.5


@pytest.mark.parametrize("last", [3, 5_000])
def test_libsvm_files_of_different_widths_line_up(save, last):
    path = save(f"+1 qid:1 1:0.5 {last}:2 # a\n-1 qid:1 2:1\n+1 qid:2 1:1\n-1 qid:2\n")
    dataset = load_dataset(path, "label").without(["qid"])
    assert dataset.target.labels == ("-1", "+1")
    for new in ("-1 2:1\n", f"-1 2:1 {last + 9}:4\n"):
        found, trained = dataset.schema.read(save(new, "new")), dataset.table.take(np.array([1]))
        np.testing.assert_array_equal(found.features().numbers, trained.features().numbers)
        assert last == 3 or (found.sparse != trained.sparse).nnz == 0


def test_wekas_sparse_and_dense_files_agree(shared):
    folder = shared / "data" / "arff"
    assert contents(read_table(folder / "labor.sparse.arff")) == contents(
        read_table(folder / "labor.arff")
    )


@pytest.mark.parametrize("name", ["iris", "labor", "vote", "credit-g", "segment-test"])
def test_arff_values_agree_with_scipy(shared, name):
    from scipy.io import arff

    path = shared / "data" / "arff" / f"{name}.arff"
    theirs, _ = arff.loadarff(path)
    for (_, ours), field in zip(
        contents(read_table(path)).values(), theirs.dtype.names, strict=True
    ):
        cells = [c.decode().strip("'") if isinstance(c, bytes) else c for c in theirs[field]]
        assert ours == [None if cell == "?" or cell != cell else cell for cell in cells]


def test_an_old_excel_workbook_keeps_its_kinds():
    found = contents(read_table(Path(__file__).with_name("kinds.xls")))
    assert found["n"] == ("number", [0, 1.5, 3, 4.5, 6, 7.5])
    assert found["k"] == ("category", ["é0", "é1"] * 3)
    assert found["t"] == ("date", list(range(18262, 18268)))


def test_an_open_document_sheet_keeps_its_kinds():
    found = contents(read_table(Path(__file__).with_name("kinds.ods")))
    assert found == contents(read_table(Path(__file__).with_name("kinds.xls")))


@pytest.mark.parametrize(
    ("pattern", "cell", "meant"),
    [
        ("yyMMdd", "010403", "2001-04-03"),
        ("ddMMyyyy", "03042001", "2001-04-03"),
        ("yyyy-dd-MM", "2001-03-04", "2001-04-03"),
        ("HH:mm 'on' d MMM yyyy", "18:00 on 3 Apr 2001", "2001-04-03T18:00"),
        ("EEE MM/dd/yy h:mm a", "Tue 04/03/01 6:00 PM", "2001-04-03T18:00"),
        ("yyyy-MM-dd'T'HH:mm:ss", "2001-04-03T06:00:00", "2001-04-03T06:00"),
    ],
)
def test_an_arff_date_follows_its_pattern(read, pattern, cell, meant):
    text = f'@relation r\n@attribute d date "{pattern}"\n@data\n"{cell}"\n?\n'
    assert contents(read(text))["d"] == ("date", [*days(meant), None])
    with pytest.raises(InputError, match='"soon"'):
        read(text + "soon\n")


def test_an_arff_string_of_digits_is_not_a_number(read):
    rows = "".join(f"{10 + n % 2},{1_000 + 7 * n}\n" for n in range(12))
    table = read(f"@relation r\n@attribute zip string\n@attribute id string\n@data\n{rows}")
    assert [column.kind for column in table.columns] == ["category", "identifier"]


def test_svmlight_may_start_with_a_query_and_no_features(read):
    found = contents(read("0 qid:1\n2 qid:1 1:0.5\n1 qid:2 1:3\n"))
    assert (found["qid"][1], found["x1"][1]) == ([1, 1, 2], [0, 0.5, 3])
