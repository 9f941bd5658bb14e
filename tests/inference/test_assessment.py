import json

import numpy as np
import pytest

from outsample.inference.assessment import assess
from outsample.inference.estimates import Evidence
from outsample.measures.predictions import Predictions
from outsample.storage.values import pack, unpack
from outsample.tasks.measures import find_measure
from tests.predictions import classified, ranked


def test_an_assessment_survives_storage_and_names_both_axes():
    arrays = {}
    assessment = assess([Evidence(classified(classes=3))], "abc")
    stored = unpack(json.loads(json.dumps(pack(assessment, arrays))), arrays)
    document = json.loads(json.dumps(stored.to_json(), allow_nan=False))
    assert document == assessment.to_json()
    assert (document["confusion"]["rows"], document["confusion"]["columns"]) == (
        "true",
        "predicted",
    )
    assert np.sum(document["confusion"]["counts"], axis=1).tolist() == [100, 50, 50]


def test_a_macro_figure_is_the_mean_of_those_for_each_class():
    assessment = assess(classified(classes=3, weighted=True), "abc")
    for name in ("precision", "recall", "specificity", "f1", "auc", "average_precision"):
        mean = np.mean([assessment.per_class[label][name].value for label in "abc"])
        assert assessment.estimates[name].value == pytest.approx(mean)


def test_a_measure_that_was_asked_for_is_added():
    assessment = assess(ranked(), also=[find_measure("ndcg@3", "rank")])
    assert list(assessment.titles.values()) == ["NDCG@10", "MAP", "MRR", "Precision@10", "NDCG@3"]


def test_eleven_classes_match_caret(shared):
    caret = json.loads((shared / "reference/confusion_lda_vowel.json").read_text())
    cells = np.arange(121).repeat(np.ravel(caret["confusion_true_in_rows"]))
    ours = assess(Predictions(cells // 11, cells % 11, classes=11), caret["labels"])
    assert ours.estimates["kappa"].value == pytest.approx(caret["overall"]["Kappa"], abs=1e-12)
    names = {"recall": "Recall", "precision": "Precision", "specificity": "Specificity", "f1": "F1"}
    for theirs in caret["by_class"]:
        figures = {names[k]: e.value for k, e in ours.per_class[theirs["label"]].items()}
        assert figures == pytest.approx({name: theirs[name] for name in figures}, abs=1e-12)
