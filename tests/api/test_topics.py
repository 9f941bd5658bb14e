import numpy as np
import polars as pl
import pytest

import outsample
from benchmarks.tables import shuffled
from tests.cli.running import refusal, run
from tests.documents import DEVANAGARI, LATIN, TICKETS, planted


@pytest.mark.parametrize(("k", "script"), [(2, LATIN), (4, DEVANAGARI)])
def test_planted_topics_are_found_with_their_own_words(k, script):
    texts, labels, own = planted(120, k, script=script)
    found = outsample.topics(texts, k=range(2, 7), truth=labels)
    assert (found.chosen.k, found.truth.nmi) == (k, pytest.approx(1))
    for number, topic in enumerate(found.topics):
        assert set(topic.words) <= set(own[labels[found.labels == number][0]])
        assert found.labels[texts.index(topic.sentences[0])] == number
    shares = [topic.share for topic in found.topics]
    assert shares == sorted(shares, reverse=True)
    np.testing.assert_allclose(found.predict(texts[:5]), found.shares[:5], atol=1e-5)


@pytest.mark.parametrize("copies", [1, 3])
def test_shuffled_words_have_no_topics_even_in_copied_documents(copies):
    texts = shuffled(planted(80, 3)[0], 0) * copies
    found = outsample.topics(texts, k=range(2, 6))
    assert (found.chosen.k, found.predict(["new"]).tolist()) == (1, [[1]])
    assert "No clear topics" in repr(found)
    assert "but not clear" in repr(outsample.topics(texts, k=3))


def test_a_document_with_no_known_word_has_no_label_and_the_overall_shares():
    found = outsample.topics({"note": [*planted(40, 2)[0], "", None, "?!", "unheard"]}, k=2)
    assert found.labels[40:].tolist() == [-1] * 4
    np.testing.assert_allclose(found.shares[40:], [found.shares[:40].mean(axis=0)] * 4, atol=1e-5)
    assert [finding.code for finding in found.findings] == ["no_known_words"]


@pytest.mark.parametrize("text", ["word{}", "same {}", "same old words" + "!" * 20 + " {}"])
def test_documents_with_next_to_nothing_to_share_have_one_topic(text):
    assert outsample.topics([text.format(n) for n in range(30)]).chosen.k == 1


def test_threads_change_nothing():
    one, two = (outsample.topics(planted(40, 2)[0], k=[2, 3], threads=n) for n in (1, 2))
    assert one.to_json() == two.to_json()


def test_the_command_saves_a_study_that_shows_and_predicts(tmp_path):
    out = tmp_path / "study"
    said = run(f"outsample topics {TICKETS} --text message --k 2-4 --out {out} --json").json
    assert (said["rows"], said["chosen"]["k"]) == (120, 3)
    assert outsample.load(out).to_json() == said == run(f"outsample show {out} --json").json
    predicted = run(f"outsample predict {out} {TICKETS}").rows
    assert [int(row["predicted"]) for row in predicted] == said["labels"]
    assert pl.read_csv(out / "topics.csv")["topic"].to_list() == said["labels"]
    sentence = said["topics"][0]["sentences"][0]
    assert sentence not in (out / "report.html").read_text("utf-8")
    outsample.load(out).save(out, show_rows=True)
    assert sentence in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ("--text mesage", 'Did you mean "message"'),
        ("", "--text"),
        ("--text team", "3 distinct documents, and 10 are needed"),
        ("--text message --k 30", "150 are needed"),
        ("--text message --k 0", "k cannot be 0"),
    ],
)
def test_bad_input_is_one_error(options, error, tmp_path):
    assert error in refusal(f"outsample topics {TICKETS} {options} --out {tmp_path / 'study'}")
    assert not any(tmp_path.iterdir())


def test_text_with_no_spaces_is_said_to_be_why_there_are_no_topics():
    texts = [f"今天下雨明天晴天后天下雪大家都在家里看书喝茶{chr(0x4E00 + n)}" for n in range(20)]
    assert "no_spaces" in [finding.code for finding in outsample.topics(texts, threads=1).findings]


def test_topics_with_no_words_are_refused():
    with pytest.raises(outsample.InputError, match="too few words"):
        outsample.topics([f"the cat x{n}" for n in range(50)], k=3, threads=1)


def test_the_text_is_not_its_own_truth():
    with pytest.raises(outsample.InputError, match="the text itself"):
        outsample.topics({"note": ["a b", "c d"] * 10}, "note", truth="note")
