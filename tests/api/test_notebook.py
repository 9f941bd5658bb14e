"""What someone who knows scikit-learn tries in a notebook."""

import pickle
import re

import numpy as np
import pytest

import outsample
from tests.report import examples
from tests.studies import quick


def test_a_study_predicts_as_its_model_does():
    study, rows = examples.amounts(), examples.table(5, seed=1)
    assert np.array_equal(study.predict(rows), study.model.predict(rows))
    assert np.array_equal(pickle.loads(pickle.dumps(study)).predict(rows), study.predict(rows))


def test_a_name_that_lives_elsewhere_says_where():
    study = examples.amounts()
    for owner, name, said in (
        (outsample, "predict", "study.predict(rows)"),
        (outsample, "test", "study.test(table)"),
        (study, "predict_proba", "study.model.predict_proba"),
        (study, "best_params_", "study.chosen.settings"),
        (study, "nonsense", "no attribute 'nonsense'"),
    ):
        with pytest.raises(AttributeError, match=re.escape(said)):
            getattr(owner, name)


def test_tests_scores_and_monitoring_show_their_first_screen_as_html():
    rows = examples.table(seed=1)
    tested = examples.amounts().test(rows)
    board = outsample.score({"<b>y": rows["y"], "p": rows["strong"]}, "<b>y", "p")
    for result in (tested, board, outsample.monitor(examples.amounts(), rows)):
        html = result._repr_html_()
        assert re.search(r"RMSE (?:is )?[\d.]+", repr(result))[0] in html
        assert "<table" in html
        assert "<b>y" not in html
    assert tested.plot.residuals().axes[0].get_title("left") == "Residuals"


def test_only_a_task_that_was_given_is_said_to_be_as_asked():
    table = {"y": [1, 2, 3, 4], "p": [1.5, 2.5, 2.5, 3.5]}
    assert "because the predictions have fractions" in repr(outsample.score(table, "y", "p"))
    assert "as asked" in repr(outsample.score(table, "y", "p", task="regress"))


def test_of_two_equal_models_neither_is_called_the_best():
    table = {"y": [*"abab"] * 9, "p": [*"abaa"] * 9, "q": [*"aaab"] * 9}
    said = repr(outsample.score(table, "y", ["p", "q"]))
    assert said.startswith('"p" and "q" have the same accuracy')
    assert "Its lead" not in said


def test_a_target_like_a_rating_is_told_of_ordered_classes():
    ratings = examples.labelled((1, 2, 3, 4, 5))
    assert "--task ordinal" in " ".join(repr(quick(ratings, "lda")).split())
    assert "ordinal" not in repr(examples.tree())


def test_nobody_is_told_to_keep_a_model_that_was_not_shown_to_predict():
    rows = {name: examples.table()[name] for name in ("noise", "y")}
    study = quick(rows, "linear")
    assert not study.beats_baseline
    later = examples.table(seed=1)
    del later["y"]
    assert "did not show that this model predicts" in repr(outsample.monitor(study, later))
    assert "Keep the model" in repr(outsample.monitor(examples.amounts(), examples.table(seed=1)))


@pytest.mark.parametrize("size", [1e-7, 1, 1e12])
def test_the_numbers_along_an_axis_never_overlap(size):
    y = size * np.random.default_rng(0).lognormal(size=50)
    figure = outsample.score({"y": y, "p": 0.9 * y}, "y", "p", task="regress").plot.predicted()
    figure.draw_without_rendering()
    [axes] = figure.axes
    low, high = axes.get_xlim()
    shown = [each for each in axes.get_xticklabels() if low <= each.get_position()[0] <= high]
    boxes = [each.get_window_extent() for each in shown]
    assert len(boxes) > 1
    assert all(boxes[at].x1 < box.x0 for at, box in enumerate(boxes[1:]))
