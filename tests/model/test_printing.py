import re

import numpy as np
import pandas as pd
import pytest

import outsample
from outsample.learners import CART, KNN, Additive, Logistic
from tests import by_hand
from tests.tables import frame

QUICK = {"effort": "quick", "folds": 3, "report": False, "threads": 1}
pytestmark = pytest.mark.filterwarnings("ignore:.*(far outside|blank in|never saw)")


def table(classes):
    return pd.DataFrame({name: list(cells) for name, cells in frame(240, classes).items()})


def new_rows(classes):
    """Rows with gaps, and with cells beyond the fences and far beyond."""
    rows = table(classes).drop(columns="y").head(60)
    rows.loc[:3, "a"] = [40, -40, 1e9, np.nan]
    return rows


def assert_same(model, rows, worked_out):
    text = model.rules()
    found = [worked_out(text, row) for row in rows.to_dict("records")]
    if not model.target.labels:
        np.testing.assert_allclose(found, model.predict(rows), rtol=1e-5, atol=1e-4)
        return
    expected = pd.DataFrame(model.predict_proba(rows), columns=model.target.labels)
    np.testing.assert_allclose(pd.DataFrame(found), expected[[*found[0]]], atol=3e-4)
    assert [by_hand.decided(text, each) for each in found] == model.predict(rows).tolist()


@pytest.mark.parametrize(
    ("learner", "classes", "options"),
    [
        ("lasso", 0, {}),
        ("logistic", 2, {"threshold": 0.3}),
        ("ridge", 2, {"positive": "no"}),
        ("ridge", 3, {}),
        ("lda", 3, {"costs": {("yes", "no"): 4}}),
    ],
)
def test_the_printed_equation_gives_the_predictions(learner, classes, options):
    model = outsample.compare(table(classes), "y", learners=learner, **options, **QUICK).model
    assert_same(model, new_rows(classes), by_hand.by_equation)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_printed_curves_give_the_predictions_and_are_drawn(classes):
    learner = Additive(n_pairs=4, min_evidence=None)
    options = {**QUICK, "report": True, "positive": "no" if classes == 2 else None}
    study = outsample.compare(table(classes), "y", learners=[learner], **options)
    assert " by " in study.model.rules()
    lines = study.model.printout().lines
    assert classes == 3 or sum(line.startswith("  adds") for line in lines) > 3  # curves run across
    assert_same(study.model, new_rows(classes), by_hand.by_curves)
    assert len(study.plot.model("a").axes[0].lines) == (3 if classes == 3 else 1)


def test_the_printed_equation_of_a_log_link_gives_the_predictions():
    counts = table(0).assign(y=lambda rows: np.exp(rows.y / rows.y.std()).round())
    model = outsample.compare(counts, "y", learners="glm", task="regress", **QUICK).model
    assert model.rules().startswith('log of "y"')
    assert_same(model, new_rows(0), by_hand.by_equation)


@pytest.mark.parametrize("learner", [CART(max_depth=4), "c45"])
def test_the_printed_tree_gives_the_calibrated_probabilities_and_the_decision(learner):
    rows = table(3).dropna()
    study = outsample.compare(rows, "y", learners=[learner], costs={("yes", "no"): 4}, **QUICK)
    model, rows = study.model, rows.drop(columns="y")
    leaves = [by_hand.by_tree(model.rules(), row) for row in rows.to_dict("records")]
    shares = [[*map(float, re.findall(r"\) = ([\d.]+)", leaf))] for leaf in leaves]
    np.testing.assert_allclose(shares, model.predict_proba(rows), atol=5.1e-4)
    assert [re.match(r"\w+", leaf)[0] for leaf in leaves] == model.predict(rows).tolist()
    assert model.members[0].fitted.inner.sizes() == [model.printout().size]


def test_an_equation_in_made_columns_says_that_it_cannot_be_applied_by_hand():
    study = outsample.compare(table(2), "y", learners=[Logistic(pca=2)], **QUICK)
    assert "cannot be applied by hand" in study.model.rules()


def test_a_model_with_no_printed_form_says_what_to_choose():
    with pytest.raises(outsample.InputError, match="knn, cannot be written out"):
        outsample.compare(table(2), "y", learners=[KNN(n_neighbors=5)], **QUICK).model.rules()
