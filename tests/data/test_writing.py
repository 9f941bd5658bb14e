import errno

import pytest

from outsample.data.writing import atomic_file, harmless
from outsample.errors import InputError


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\tx", " =1"])
def test_a_formula_is_made_text(text):
    assert harmless(text) == f"'{text}"


@pytest.mark.parametrize("text", ["+1", "-1", "-0.5", "-1e-3", "+", "--", "<= 5 kg", ""])
def test_numbers_and_plain_labels_are_untouched(text):
    assert harmless(text) == text


def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def fill_the_disk():
        with atomic_file(path) as file:
            file.write(b"new")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fill_the_disk()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
