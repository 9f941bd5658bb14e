from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from outsample.measures.curves import AUC, AVERAGE_PRECISION
from outsample.measures.roc import plain_auc, resampled_aucs
from outsample.measures.steps import Steps
from tests.predictions import classified


@pytest.mark.parametrize("seed", range(30))
def test_the_quick_auc_equals_counting_every_pair(seed):
    random = np.random.default_rng(seed)
    positive = random.permutation(np.r_[True, False, random.random(5 * seed) < 0.4])
    scores = random.choice([-np.inf, -1, -0.0, 0.0, 1, 1 + 3e-16, 7, np.inf], len(positive))
    ours, others = scores[positive][:, None], scores[~positive]
    assert plain_auc(positive, scores) == pytest.approx(
        np.mean((ours > others) + (ours == others) / 2)
    )


def test_single_precision_scores_are_ordered_as_double_ones_are():
    random = np.random.default_rng(0)
    scores = random.normal(size=5000).round(1).astype(np.float32)  # with both signs of zero
    positive = random.random(5000) < 0.3
    single, double = Steps.of(positive, scores), Steps.of(positive, scores.astype(float))
    assert np.array_equal(single.scores, double.scores)
    assert np.array_equal(single.positives, double.positives)


def test_auc_within_folds_ignores_how_each_folds_model_is_scaled():
    rows = classified(folds=np.arange(200) % 4)
    shifted = replace(rows, scores=rows.scores + rows.folds[:, None])
    parts = [rows.take(rows.folds == fold) for fold in range(4)]
    areas = [roc_auc_score(part.truth, part.scores[:, 1]) for part in parts]
    expected = np.average(areas, weights=[part.truth.sum() for part in parts])
    assert AUC.value(shifted) == pytest.approx(expected)


def test_auc_is_undefined_when_no_fold_has_both_classes():
    rows = classified()
    assert AUC.read(replace(rows, folds=rows.truth)).reason == (
        "the rows of each fold are all of one class"
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_bootstrap_aucs_equal_those_of_the_rows_drawn(weighted):
    rows = classified(60, digits=0, weighted=weighted)
    steps = Steps.of(rows.truth == 1, rows.scores[:, 1], rows.weights)
    drawn = steps.order[np.random.default_rng(5).integers(60, size=(20, 60))]
    expected = [AUC.value(rows.take(sample)) for sample in drawn]
    assert resampled_aucs(steps, 20, np.random.default_rng(5)) == pytest.approx(expected)


def test_small_folds_do_not_flatter_average_precision():
    rows = classified(3000, signal=0, folds=np.arange(3000) // 10)
    assert AVERAGE_PRECISION.value(rows) == pytest.approx(rows.truth.mean(), abs=0.03)
