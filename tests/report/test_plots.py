import io
import sys
import xml.etree.ElementTree as ET
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

import outsample
from outsample.explain.explanation import Dependence
from outsample.inference.assessment import assess
from outsample.measures.predictions import Predictions, both_classes
from outsample.report.page import study_page
from outsample.report.plots import CURVES, OF_STUDIES
from outsample.report.plots.boundaries import boundaries
from outsample.report.plots.complexity import complexity
from outsample.report.plots.dependence import dependence
from outsample.report.plots.judged import Judged
from outsample.report.plots.labels import told_apart, width
from outsample.report.plots.panel import Line, Panel
from outsample.report.plots.roc import roc
from outsample.report.plots.svg import svg
from tests.report import examples
from tests.studies import quick

OWNERS = {
    "two_classes": "roc precision_recall calibration decision_curve lift confusion leaderboard "
    "learning_curve",
    "amounts": "predicted residuals importance coefficients",
    "hostile": "tree boundaries dependence complexity",
    "ranking": "relevance",
    "few_columns": "column_curve model",
}


def test_every_plot_is_tried_here():
    tried = {name for names in OWNERS.values() for name in names.split()}
    assert tried == {"confusion", *(plot.__name__ for plot in (*CURVES, *OF_STUDIES))}


@pytest.mark.parametrize(
    ("study", "name"), [(study, name) for study, names in OWNERS.items() for name in names.split()]
)
@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_plot_draws_on_the_axes_that_it_is_given(study, name):
    figure, settings = Figure(), dict(matplotlib.rcParams)
    ax = figure.add_subplot()
    assert getattr(getattr(examples, study)().plot, name)(ax=ax) is figure
    assert ax.has_data()
    figure.savefig(io.BytesIO(), format="svg")
    assert dict(matplotlib.rcParams) == settings


def test_a_figure_has_every_panel_or_the_one_named_and_shows_in_a_notebook():
    plot = examples.amounts().plot
    assert len(plot.dependence().axes) == 4
    figure = plot.dependence("weak")
    assert [ax.get_xlabel() for ax in figure.axes] == ["weak"]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_plot_that_does_not_apply_says_which_do():
    with pytest.raises(outsample.InputError, match="predicted, residuals"):
        examples.amounts().plot.roc()
    with pytest.raises(AttributeError, match='Did you mean "residuals"'):
        examples.amounts().plot.residual  # noqa: B018


def test_the_curves_are_those_of_scikit_learn():
    columns, plot = examples.risks(), examples.scorecard().plot
    given = {
        "y_true": columns["ill"],
        "y_score": columns["good"],
        "sample_weight": columns["weight"],
    }
    alarms, found, _ = roc_curve(**given, drop_intermediate=False)
    np.testing.assert_allclose(plot.roc().axes[0].lines[-1].get_data(), [alarms, found], atol=1e-12)
    precision, recall, _ = precision_recall_curve(**given)
    drawn = plot.precision_recall().axes[0].lines[-1].get_xydata()[1:]
    np.testing.assert_allclose(drawn, np.c_[recall, precision][-2::-1], atol=1e-12)


def test_true_probabilities_lie_on_the_calibration_line():
    rng = np.random.default_rng(0)
    risk = rng.random(20_000)
    card = outsample.score({"y": rng.random(20_000) < risk, "p": risk}, "y", score="p")
    said, seen = card.plot.calibration().axes[0].lines[-1].get_data()
    assert len(said) == 10
    np.testing.assert_allclose(seen, said, atol=0.03)


def test_tied_scores_get_the_relevance_of_a_random_order():
    rows = {"q": [0, 0, 0, 1, 1, 1], "y": [2, 1, 0, 2, 1, 0], "s": [1.0] * 6}
    ax = outsample.score(rows, "y", score="s", query="q").plot.relevance().axes[0]
    assert [line.get_ydata().tolist() for line in ax.lines] == [[1, 1, 1], [2, 1, 0], [1, 1, 1]]


def test_awkward_names_stay_text_in_a_picture():
    picture = ET.fromstring(svg(boundaries(examples.hostile().result)[0]))
    texts = {(each.text or "").strip() for each in picture.iter("text")}
    assert set(examples.HOSTILE[:4]) <= texts


def test_the_area_under_a_roc_curve_is_the_auc_of_the_table():
    """Each fold's model orders its own rows well, but their scales differ."""
    rng, folds = np.random.default_rng(0), np.arange(150) % 3
    truth = (rng.random(150) < 0.5 - 0.2 * folds).astype(int)
    scores = (truth + rng.normal(size=150) + 5 * folds).round(1)
    rows = Predictions(
        truth, None, both_classes(scores, 1), classes=2, folds=folds, probabilities=False
    )
    assessment = assess(rows)
    [panel] = roc(Judged.one(examples.scorecard().target, rows, assessment))
    auc = assessment.estimates["auc"].value
    assert auc > 0.65 > 0.5 > roc_auc_score(truth, scores)
    assert np.trapezoid(panel.marks[-1].y, panel.marks[-1].x) == pytest.approx(auc, abs=1e-6)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_the_most_flexible_setting_fits_its_training_rows_best(weights):
    settings = {"knn.n_neighbors": [30, 10, 3, 1], "knn.weights": weights}
    [panel] = complexity(quick(examples.labelled("abc"), "knn", set=settings).result)
    assert (np.diff(panel.marks[-1].y) < 1e-4).all()
    assert ("equally well" in panel.description) == (weights == "distance")


def test_the_best_models_are_drawn_and_no_two_share_a_legend():
    card = examples.ten_models()
    [panel] = roc(Judged.of_scoreboard(card))
    assert card.best in [mark.label for mark in panel.legend]
    for room in (60, 150, 280):
        names = told_apart([*card.models, "probability_old_model", "probability_new_model"], room)
        assert len({name for [name] in names}) == 12
        assert max(width(name) for [name] in names) <= room
    assert told_apart(["probability_old_model"], 150) == [["probability_old_model"]]


def test_a_matrix_of_twelve_classes_has_every_name_and_count():
    card = examples.twelve_classes()
    [ax], counts = card.plot.confusion().axes, card.models["said"].assessment.confusion.counts
    for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
        assert len({label.get_text() for label in labels}) == 12
    assert sum(int(text.get_text()) for text in ax.texts) == counts.sum()
    assert len(ax.get_legend().get_texts()) == 5


def test_a_dependence_caption_tells_both_sides_of_a_hump_and_what_is_left_out():
    result = examples.amounts().result
    hump = Dependence("weak", np.arange(4.0), (), (), np.array([[3.0], [9], [5], [1]]))
    some = Dependence("site", np.arange(1), ("north",), (), np.ones((1, 1)))
    explanation = replace(result.explanation, dependences=(hump, some))
    first, second = dependence(replace(result, explanation=explanation))
    assert "rises to 9.00 at 1 and falls to 1.00 at 3" in first.description
    assert "1 commonest of 2 levels" in second.description


@pytest.mark.parametrize("values", [[], [np.nan], [5, 5], [-1.7e308, 1.7e308], [1e-300, 2e-300]])
def test_any_numbers_can_be_drawn(values):
    picture = svg(Panel("", "", [Line(values, values, marker="s")]))
    assert len([*ET.fromstring(picture).iter("text")]) >= 4
    assert "nan" not in picture


def test_a_page_needs_no_matplotlib(monkeypatch):
    result = examples.hostile().result
    for name in [name for name in sys.modules if "matplotlib" in name or "plots.figures" in name]:
        monkeypatch.setitem(sys.modules, name, None)
    assert study_page(result).count('<svg role="img"') > 5


def test_an_axis_of_wide_numbers_still_has_two_of_them():
    panel = Panel("", "", [Line([4.5e11, 1.65e12], [2e12, 6e12])], size=(250, 220))
    said = [each.text for each in ET.fromstring(svg(panel)).iter()]
    assert {"500,000,000,000", "1,500,000,000,000"} <= {*said}
