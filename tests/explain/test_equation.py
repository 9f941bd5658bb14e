"""The coefficients that a study prints are those of the model that it saved."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

import outsample
from outsample.report.page import study_page
from outsample.study.comparing import Finished
from outsample.tasks.calibration import Calibration

QUICK = {"effort": "quick", "threads": 1, "folds": 3}


def table(classes, size=150, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"a": rng.normal(50, 10, size), "b": rng.normal(size=size)})
    signal = (rows.a - 50) / 3 - rows.b + rng.logistic(size=size)
    cuts = {2: [1], 3: [-2, 2]}.get(classes)
    return rows.assign(y=np.array(["u", "v", "w"])[np.digitize(signal, cuts)] if cuts else signal)


def by_equation(study, terms):
    """Probabilities, or numbers, from the frame of coefficients and a column for each term."""
    frame = study.coefficients.to_pandas().fillna({"estimate": 0})
    if "class" not in frame:
        return terms[frame.term].to_numpy() @ frame.estimate.to_numpy()
    parts = (frame[frame["class"] == label] for label in study.model.classes_)
    sums = [terms[part.term].to_numpy() @ part.estimate.to_numpy() for part in parts]
    return softmax(np.transpose(sums), axis=1)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["logistic", "ridge", "lasso", "linear", "lda", "perceptron"])
def test_the_coefficients_give_the_probabilities_even_far_out(name, classes):
    study = outsample.compare(table(classes), "y", learners=name, choose=name, **QUICK)
    new = pd.DataFrame({"a": np.linspace(5, 95, 40), "b": np.linspace(2, -2, 40)})
    expected = by_equation(study, new.assign(intercept=1.0))
    np.testing.assert_allclose(study.model.predict_proba(new), expected, atol=2e-6)


@pytest.mark.parametrize("positive", ["u", "v"])
def test_a_model_with_standard_errors_is_saved_and_estimated_as_fitted(positive):
    rows = table(2)
    x, unpenalised = rows[["a", "b"]], {"logistic.C": [None]}
    study = outsample.compare(
        rows, "y", learners="logistic", set=unpenalised, positive=positive, **QUICK
    )
    theirs = LogisticRegression(C=1e12, tol=1e-10, solver="newton-cholesky")
    expected = theirs.fit(x, rows.y).predict_proba(x)
    np.testing.assert_allclose(study.model.predict_proba(x), expected, atol=1e-5)
    np.testing.assert_allclose(by_equation(study, x.assign(intercept=1.0)), expected, atol=1e-5)
    held = study.predictions["fold"].to_numpy() == 1
    expected = theirs.fit(x[~held], rows.y[~held]).predict_proba(x[held])[:, 1]
    np.testing.assert_allclose(study.predictions["probability_v"].filter(held), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "classes", "setting", "levels"),
    [
        ("logistic", 2, {"transform": ["quantile"]}, 80),
        ("logistic", 3, {"C": [None]}, 3),
        ("lda", 3, {"pca": [2]}, 3),
        ("polynomial", 2, {"degree": [2]}, 3),
        ("ridge", 0, {"select": [3]}, 80),
        ("linear", 0, {}, 3),
    ],
)
def test_the_terms_carry_gaps_levels_and_steps(name, classes, setting, levels):
    rng = np.random.default_rng(1)
    rows = table(classes, 400).assign(skewed=rng.lognormal(size=400))
    rows["town"] = [f"t{code}" for code in rng.integers(levels, size=400)]
    rows.loc[::9, "b"], rows.loc[::11, "town"] = np.nan, None
    given = {f"{name}.{key}": values for key, values in setting.items()}
    study = outsample.compare(rows, "y", learners=name, choose=name, set=given, **QUICK)
    predict = study.model.predict_proba if classes else study.model.predict
    expected = by_equation(study, study.terms(rows).to_pandas())
    np.testing.assert_allclose(predict(rows), expected, atol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_study_from_before_calibration_was_counted_opens_with_true_coefficients(classes):
    rows = table(classes)
    study = outsample.compare(rows, "y", learners="logistic", set={"logistic.C": [None]}, **QUICK)
    calibration = Calibration(0.8, np.linspace(-0.2, 0.3, classes), straight=6.0)
    model = replace(
        study.model, members=(replace(study.model.members[0], calibration=calibration),)
    )
    explanation = study.result.explanation
    raw = replace(
        explanation.readable, linear=replace(explanation.readable.linear, calibrated=False)
    )
    result = replace(study.result, explanation=replace(explanation, readable=raw))
    old = outsample.Study(Finished(result, model, None))
    new = pd.DataFrame({"a": [47.0, 50, 53], "b": 0.2})
    expected = by_equation(old, new.assign(intercept=1.0))
    np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-6)
    assert "more than 4.8 in log odds" in old.result.explanation.readable.linear.notes[-1]


def test_the_terminal_writes_out_the_equation_of_the_saved_model():
    study = outsample.compare(table(2), "y", learners="ridge", positive="v", **QUICK)
    text = " ".join(str(study).split())
    written = re.search(r'log odds of "v" = (.*?\[b\])', text)[1].replace("- ", "-")
    constant, a, b = map(float, re.findall(r"-?[\d.]+", written))
    [[no, yes]] = study.model.predict_proba({"a": [55], "b": [1]})
    assert constant + 55 * a + b == pytest.approx(np.log(yes / no), abs=2e-3)


def test_the_equation_names_its_fences_and_the_terms_keep_to_them():
    rows = table(0).assign(y=lambda rows: rows.y.clip(0))
    study = outsample.compare(rows, "y", learners="linear", **QUICK)
    assert "Outliers in a:" in study.model.rules()
    assert "clipped to the range 0 to" in study.model.rules()
    assert study.terms({"a": [300], "b": [0]})["a"][0] == pytest.approx(rows.a.max())
    assert "error" in study.coefficients.columns


def test_coefficients_of_one_part_of_a_blend_say_so():
    study = outsample.compare(table(2), "y", learners=["lda", "ridge"], choose="blend", **QUICK)
    assert not study.coefficients["saved"].any()
    assert "not the saved model" in study_page(study.result)
    assert "log odds of" not in str(study)
    with pytest.raises(outsample.InputError, match="no equation"):
        study.terms(table(2))


@pytest.mark.parametrize("unit", [1e-170, 1e200])
def test_a_column_has_the_same_test_in_any_unit(unit):
    rows = table(0)
    plain, scaled = (
        outsample.compare(each, "y", learners="linear", **QUICK).coefficients["t"]
        for each in (rows, rows.assign(a=rows.a * unit))
    )
    np.testing.assert_allclose(scaled, plain)
