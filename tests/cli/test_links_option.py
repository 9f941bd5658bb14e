"""`--links` through the commands."""

from pathlib import Path

import pytest

from outsample.data import files
from tests.cli.running import refusal, run

COMPARE = (
    "outsample compare members.csv --target renewed --links friendships.csv --id member "
    "--learners lda --effort quick --threads 1 --no-report"
)
NEW = "outsample predict members.study new_members.csv --links new_friendships.csv"
pytestmark = pytest.mark.usefixtures("among_the_examples")


def test_a_file_is_predicted_alike_in_one_batch_and_in_many(monkeypatch):
    run(COMPARE)
    commands = NEW, "outsample predict members.study members.csv"
    whole = [run(command) for command in commands]
    assert whole[0].err == ""
    monkeypatch.setattr(files, "BATCH_BYTES", 2000)
    for command, expected in zip(commands, whole, strict=True):
        found, wanted = (
            [float(r["probability_yes"]) for r in ran.rows] for ran in (run(command), expected)
        )
        assert found == pytest.approx(wanted, abs=1e-6)


def test_ids_alone_get_reasons_that_quote_their_cells():
    run(COMPARE)
    [row] = run("outsample predict members.study - --reasons 3", stdin=b"member\nm001\n").rows
    reasons = sorted(row[f"reason_{n}"].partition(" (")[0].split(" = ")[0] for n in (1, 2, 3))
    assert reasons == ["(the links)", "plan", "visits"]


def test_other_links_are_not_answered_from_an_earlier_run():
    first = run(f"{COMPARE} --json").json
    lines = Path("friendships.csv").read_text("utf-8").splitlines()
    Path("friendships.csv").write_text("\n".join(lines[:200]), "utf-8")
    assert run(f"{COMPARE} --json").json["estimate"] != first["estimate"]


def test_the_links_are_an_input_like_any_other():
    run(COMPARE)
    assert "new_friendships.csv" in refusal(f"{NEW} --out new_friendships.csv")
    assert "only one table" in refusal("outsample predict members.study - --links -")
    assert "have their links" in refusal("outsample test members.study --links friendships.csv")
