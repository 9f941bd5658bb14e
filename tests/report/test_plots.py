import io
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

import outsample
from outsample.report.plots import CURVES, OF_STUDIES
from outsample.report.plots.boundaries import boundaries
from outsample.report.plots.svg import svg
from tests.report import examples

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
