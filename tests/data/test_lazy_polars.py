import multiprocessing

import pytest

from outsample.data import lazy_polars
from outsample.data.reading import read_table
from outsample.errors import InputError

pytestmark = [
    pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def rows_of(source):
    return len(read_table(source))


def test_a_forked_worker_reads_a_frame_and_does_not_hang_on_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lazy_polars, "PATIENCE", 0.2)
    path = tmp_path / "table.csv"
    path.write_text("a,b\n1,2\n3,4\n")
    assert rows_of(path) == 2
    names = {"name": [f"n{row}" for row in range(25_000)]}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(rows_of, [names]).get(30) == 25_000
        with pytest.raises(InputError, match="spawn"):
            pool.apply_async(rows_of, [path]).get(30)
