import pytest

from outsample.data.options import ReadOptions
from outsample.data.reading import read_table


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Read these bytes, or this text, as a file."""
    return lambda content, **options: read_table(save(content), ReadOptions(**options))
