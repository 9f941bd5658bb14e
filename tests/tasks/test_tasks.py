"""A new task needs nothing but its class and a way to read its column."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.data import loading, target
from outsample.errors import InputError
from outsample.learners.catalogue import learner_class
from outsample.measures.losses import MeanLoss
from outsample.tasks import TASKS
from outsample.tasks.classification import Classification

GRADES = ("low", "middling", "high")
QUICK = {"effort": "quick", "threads": 1}
STEPS = MeanLoss("steps", "Steps", lambda rows: np.abs(rows.truth - rows.answers).astype(float))


class Grading(Classification):
    name = "grade"
    title = "Grading of"
    measures = (*Classification.measures, STEPS)


@pytest.fixture
def table(monkeypatch):
    def read_grades(raw, cells, task, positive, options):
        found = target.read_target(raw, cells, "classify", positive, options)
        codes = np.array([*map(GRADES.index, found.target.labels), -1])
        graded = replace(found.target, task=task, labels=GRADES)
        return replace(found, target=graded, y=codes[found.y])

    monkeypatch.setitem(TASKS, "grade", Grading())
    monkeypatch.setitem(target.TASK_WORDS, "grade", "grading")
    monkeypatch.setattr(loading, "read_target", read_grades)
    x, noise = np.random.default_rng(0).normal(size=(2, 150))
    grades = [GRADES[code] for code in np.digitize(x + 0.4 * noise, [-0.5, 0.5])]
    return pl.DataFrame({"x": x, "grade": [None, *grades[1:]]})


def test_a_new_task_is_studied_saved_tested_and_scored_with_its_labels_in_order(table, tmp_path):
    options = {"task": "grade", "learners": "lda,cart,blend", "measure": "steps", **QUICK}
    outsample.compare(table[:100], "grade", **options).save(tmp_path / "study")
    study = outsample.load(tmp_path / "study")
    document = study.to_json()
    assert (document["task"], document["classes"]) == ("grade", list(GRADES))
    assert study.confusion["true"].to_list() == list(document["per_class"]) == list(GRADES)
    assert "Grading of" in repr(study)
    page = (tmp_path / "study" / "report.html").read_text()
    assert re.findall(r">(low|middling|high)</th>", page)[:3] == list(GRADES)

    later = table[100:].with_columns(guess=study.model.predict(table[100:].select("x")).astype(str))
    truth, guess = (np.array([*map(GRADES.index, later[name])]) for name in ("grade", "guess"))
    steps = np.abs(truth - guess).mean()
    assert steps < 0.5
    assert study.test(later.drop("guess")).estimate["steps"].value == pytest.approx(steps)
    card = outsample.score(later, "grade", "guess", task="grade")
    assert card.models["guess"].estimate["steps"].value == pytest.approx(steps)


def test_a_task_says_which_learners_serve_it(table, monkeypatch):
    lda, glm = (learner_class(name)() for name in ("lda", "glm"))
    assert lda.unsuited("grade") is None
    assert glm.unsuited("grade") == "it is not a method for grading"
    monkeypatch.setattr(Grading, "served_by", ("classify", "regress"))
    assert glm.unsuited("grade") is None


def test_a_ranking_is_not_tested_on_a_table_that_lacks_its_queries():
    random = np.random.default_rng(0)
    x, clicks = random.normal(size=120), random.integers(3, size=120)
    table = pl.DataFrame({"search": np.arange(120) // 6, "x": x, "clicks": clicks})
    options = {"query": "search", "learners": "ridge", "report": False, **QUICK}
    with pytest.raises(InputError, match='Add "search"'):
        outsample.compare(table, "clicks", **options).test(table.drop("search"))
    with pytest.raises(InputError, match='Add "search"'):
        outsample.compare(table, "clicks", test=table.drop("search"), **options)
