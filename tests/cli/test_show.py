import json
from pathlib import Path

import pytest

from tests.cli.running import refusal, run

pytestmark = pytest.mark.usefixtures("among_the_examples")

COMPARE = "outsample compare sales.csv --target sales --learners ridge --no-report"


@pytest.mark.parametrize("form", ["", "--json"])
def test_it_prints_what_compare_printed_without_the_table(form):
    printed = run(f"{COMPARE} {form}").out
    Path("sales.csv").unlink()
    assert "drifts" in printed
    assert run(f"outsample show sales.study {form}").out == printed


def test_what_is_no_study_is_refused():
    assert "no study at nowhere" in refusal("outsample show nowhere")
    assert "is not a study" in refusal("outsample show sales.csv")
    assert "is not a study" in refusal("outsample show .")


def test_a_damaged_study_is_refused():
    run(COMPARE)
    [stored] = Path("sales.study").glob("data-*/result.npz")
    stored.write_bytes(stored.read_bytes()[:500])
    assert "is damaged" in refusal("outsample show sales.study")


def test_a_newer_study_is_refused():
    run(COMPARE)
    index = Path("sales.study/study.json")
    index.write_text(json.dumps(json.loads(index.read_bytes()) | {"format": 99}))
    assert "newer outsample" in refusal("outsample show sales.study")
