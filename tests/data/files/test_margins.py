import pytest

from outsample.data import files
from outsample.data.options import ReadOptions
from outsample.data.reading import read_table
from outsample.data.schema import Schema
from tests.studies import codes

ROWS = "shop;sold;price\n" + "".join(f"s{n % 2};{n};{n},5\n" for n in range(1, 7))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_text(text)
        return read_table(tmp_path / "table.csv", ReadOptions(**options))

    return read


@pytest.mark.parametrize("last", [";21;24", ";21;", ";;24,0"])
def test_totals_with_no_label_are_left_out_unless_kept(read, last):
    table = read(ROWS + last)
    assert (len(table), codes(table)) == (6, ["totals_row"])
    assert len(read(ROWS + last, keep_totals=True)) == 7


@pytest.mark.parametrize("last", ["s1;21;24", ";21;3,5", ";22;"])
def test_a_last_row_that_is_not_all_sums_is_data(read, last):
    assert len(read(ROWS + last)) == 7


def test_a_few_small_numbers_may_add_up_by_chance(read):
    assert len(read("a,b\n1,0\n0,0\n1,1\n0,0\n2,1\n")) == 5


@pytest.mark.parametrize("size", [40, 1_000_000])
def test_new_rows_end_where_the_data_does(save, monkeypatch, size):
    monkeypatch.setattr(files, "BATCH_BYTES", size)
    path = save(ROWS + ";;\n" * 100 + "s1;7;1\nTotal;28;25\n" + ";;\n" * 50)
    batches = list(files.read_batches(str(path), ReadOptions()))
    whole = Schema.of(read_table(path)).read(path)
    assert sum(map(len, batches)) == len(whole) == 158
    for found in ([f for raw in batches for f in raw.findings], whole.findings[:2]):
        assert [finding.code for finding in found] == ["totals_row", "empty_rows"]
        assert "50 rows" in found[1].message
