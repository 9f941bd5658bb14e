from outsample.learners.catalogue import CATALOGUE
from tests.cli.running import refusal, run

NAMES = [*CATALOGUE, "blend"]


def test_every_learner_is_listed_within_80_columns():
    lines = run("outsample learners").out.splitlines()
    assert [line.split()[0] for line in lines[:-1] if line[:1].strip()] == NAMES
    assert max(map(len, lines)) <= 80


def test_json_gives_each_learner_its_tasks_and_settings():
    document = run("outsample learners --json").json
    learners = {learner["name"]: learner for learner in document["learners"]}
    assert list(learners) == NAMES
    assert learners["logistic"]["tasks"] == ["classify"]
    assert learners["knn"]["settings"]["n_neighbors"]["default"] == 5
    assert document["steps"].keys() == {"transform", "select", "search", "pca"}


def test_a_name_explains_only_that_learner():
    text = run("outsample learners knn").out
    assert "n_neighbors: how many rows vote" in text
    assert "select: " in text
    assert "forest" not in text


def test_another_tools_name_gets_ours():
    assert 'Did you mean "network"?' in refusal("outsample learners mlp")
