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


def test_it_prints_the_rules_of_a_model_that_was_held_to_a_size_and_to_few_columns():
    run(f"{COMPARE} --choose readable --max-size 3 --max-columns 1")
    printed = run("outsample show sales.study --rules").out
    assert printed.startswith('"sales" = ')
    assert 1 <= printed.count(" × [") <= 3
    assert json.loads(run("outsample show sales.study --rules --json").out) == {
        "rules": printed[:-1]
    }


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
