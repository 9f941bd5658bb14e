import numpy as np
import polars as pl
import pytest

import outsample
from tests.cli.running import refusal, run
from tests.documents import TICKETS, planted


def test_sentences_are_verbatim_in_order_and_not_repeated():
    text = "Dr. Lee  fixed the pump. Rain fell. The pump leaks!\n\nThe pump leaks. Lee saw it leak."
    assert outsample.sentences([text], n=10).sentences == [
        ["Dr. Lee  fixed the pump.", "Rain fell.", "The pump leaks!", "Lee saw it leak."]
    ]


def test_empty_and_short_documents_give_what_they_have():
    found = outsample.sentences({"note": ["", "One.", None, "***", "यह है। वह था।"]})
    assert found.sentences == [[], ["One."], [], [], ["यह है।", "वह था।"]]
    assert found.predict({"note": ["", "..."]}) == [[], []]
    assert (found.estimate, len(found.leaderboard)) == ({}, 0)


def test_a_sentence_that_is_like_no_other_is_not_salient():
    text = "Hello. The pump leaks oil. Oil ruins rugs. Pump repairs cost. Bye."
    assert {"Hello.", "Bye."}.isdisjoint(outsample.sentences([text]).sentences[0])


def test_a_document_s_sentences_do_not_depend_on_other_documents():
    texts = pl.read_csv(TICKETS)["message"].to_list()[:20]
    found = outsample.sentences(texts, n=2)
    assert found.sentences == [found.predict([text])[0] for text in texts]


def test_summaries_teach_a_ranker_that_is_saved_and_predicts(tmp_path):
    out = tmp_path / "study"
    command = f"outsample sentences {TICKETS} --text message --truth subject --n 1 --out {out}"
    said = run(f"{command} --json").json
    beaten = {entry["method"] for entry in said["leaderboard"] if entry["beaten"]}
    assert beaten == {"first", "centroid", "lexrank"}
    assert said["estimate"]["rouge2"]["low"] > 0.5
    assert outsample.load(out).to_json() == said
    assert "ROUGE-1" in run(f"outsample show {out}").out
    predicted = run(f"outsample predict {out} {TICKETS}").rows
    assert [[row["sentence_1"]] for row in predicted] == said["sentences"]
    assert all(row["subject"].lower() in row["sentence_1"].lower() for row in predicted)
    assert said["sentences"][0][0] not in (out / "report.html").read_text("utf-8")


def test_a_summary_that_is_a_random_sentence_is_found_only_by_chance():
    parts = np.array(planted(400, 5)[0], object).reshape(100, 4)
    summaries = parts[np.arange(100), np.random.default_rng(0).integers(4, size=100)]
    found = outsample.sentences([". ".join(row) for row in parts], n=1, truth=summaries)
    assert found.estimate["rouge2"].low < 0.25 < found.estimate["rouge2"].high


def test_learners_with_nothing_to_rank_are_left_out():
    texts = planted(24, 2)[0]
    found = outsample.sentences(texts, truth=["", None, *(text[:40] for text in texts[2:])])
    assert found.chosen.method == "first"
    assert "pairwise" not in found.leaderboard["method"]
    assert "leaves out 2 rows" in found.findings[0].message


def test_text_stays_text_on_the_page_and_in_the_table(tmp_path):
    outsample.sentences(["=cmd() <script>x</script>"], out=tmp_path / "s", show_rows=True)
    assert "&lt;script&gt;x" in (tmp_path / "s" / "report.html").read_text("utf-8")
    assert pl.read_csv(tmp_path / "s" / "sentences.csv")["sentence_1"][0].startswith("'=")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("--text message --truth nothing", 'no column "nothing"'),
        ("--text message --truth message", "is the text itself"),
        ("--text team --truth subject", "comparing methods takes 20"),
        ("--text message --n 0", "n cannot be 0"),
    ],
)
def test_bad_input_is_one_error(options, error, tmp_path):
    assert error in refusal(f"outsample sentences {TICKETS} {options} --out {tmp_path / 'study'}")


def test_a_page_shows_a_wrapped_sentence_as_prose():
    assert "The pump leaks oil." in outsample.sentences(["The pump\n  leaks oil."])._repr_html_()
