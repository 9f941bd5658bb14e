import numpy as np
import pytest

from outsample.measures.predictions import Predictions, both_classes
from outsample.report.sections.threshold import counts_by_threshold, threshold
from tests.report import examples
from tests.studies import quick


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (1000, 3), (-5, 1e-4)])
def test_each_threshold_as_it_is_shown_gives_its_counts(positive, shift, scale):
    table = examples.rare()
    fraud, scores = table["fraud"] == 1, shift + scale * table["risk"]
    truth, both = np.where(fraud, positive, 1 - positive), both_classes(scores, positive)
    rows = Predictions(truth, None, both, classes=2, positive=positive, probabilities=not shift)
    data = counts_by_threshold(rows, None)
    flagged = scores > np.array([float(text or "-inf") for text in data["thresholds"]])[:, None]
    assert (flagged & fraud).sum(axis=1).tolist() == data["found"]
    assert (flagged & ~fraud).sum(axis=1).tolist() == data["alarms"]
    assert 100 < len(flagged) < 300
    assert np.abs(np.diff(data["alarms"])).max() < 0.11 * len(scores)  # the zeros are a tenth


@pytest.mark.parametrize(
    ("options", "reason"),
    [({"repeats": 2}, "first repeat"), ({"recall": 0.9}, "each split set its own"), ({}, "")],
)
def test_a_slider_that_starts_off_the_matrix_says_why(options, reason):
    result = quick(examples.labelled(), "knn", **options).result
    own, matrix = result.chosen.threshold, result.assessment.confusion
    *_, note = threshold(result.target, result.held_out, own, matrix)
    assert reason in note.text
    assert bool(note.text) == bool(reason)
