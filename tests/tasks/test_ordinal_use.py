"""Ordered classes through each way in: files, frames, estimators, options and scoring."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import Lasso
from sklearn.metrics import cohen_kappa_score, log_loss

import outsample
from outsample import InputError, measures
from outsample.learners import Sklearn
from outsample.report.page import study_page
from tests.cli.running import refusal, run
from tests.studies import quick
from tests.tables import frame
from tests.tasks.test_ordinal import ORDER, pain


def categorical(size=90, levels=ORDER):
    table = pain(size)
    return table.assign(y=pd.Categorical(table.y, levels, ordered=True))


def entering(table=None, **options):
    plan = outsample.preview(pain(90) if table is None else table, "y", effort="quick", **options)
    return list(plan.to_json()["method"]["learners"].items()), plan.left_out


def test_a_column_brings_its_own_order(tmp_path):
    pytest.importorskip("pyreadstat")
    categorical().to_stata(tmp_path / "t.dta", write_index=False)
    enum = pl.DataFrame(pain(90).to_dict("list")).with_columns(pl.col("y").cast(pl.Enum(ORDER)))
    for table in tmp_path / "t.dta", enum:
        assert quick(table, "lda", task="ordinal").to_json()["classes"] == ORDER
    assert outsample.preview(enum, "y", learners="lda").to_json()["task"] == "classify"
    assert quick(categorical().rename(columns={"y": "Y"}), "lda").to_json()["classes"] == ORDER


def test_a_level_that_means_missing_is_no_step():
    table = categorical(levels=["", "none", "refused", *ORDER[1:]])
    assert quick(table, "lda", missing=["refused"]).to_json()["classes"] == ORDER


def test_a_class_may_have_a_comma_in_it():
    bands = ["(0, 5]", "(5, 10]", "(10, 20]", "(20, 99]"]
    table = pain(90).replace(dict(zip(ORDER, bands, strict=True)))
    order = ", ".join(f'"{band}"' for band in bands)
    assert quick(table, "lda", order=order).to_json()["classes"] == bands
    with pytest.raises(InputError) as refused:
        quick(table, "lda", order=",".join(bands))
    assert "double quotes" in refused.value.hint


def test_a_lone_class_is_named():
    with pytest.raises(InputError, match='only one class, "mild"'):
        quick(pain(90).assign(y="mild"), order=ORDER)


@pytest.mark.parametrize("lowest", ["none", "NA"])
def test_the_classifier_uses_the_order_and_keeps_sorted_classes(lowest):
    table = categorical(levels=[*ORDER[:2], "absent", *ORDER[2:]])
    X, y = table.drop(columns="y"), table.y.cat.rename_categories({"none": lowest})
    fitted = outsample.Classifier("ridge_ordinal", threads=1).fit(X, y)
    order, chances = [lowest, *ORDER[1:]], fitted.predict_proba(X)
    assert list(fitted.classes_) == sorted(order)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert log_loss(y, chances) < 1.1
    below = chances[:, [sorted(order).index(label) for label in order]].cumsum(axis=1)
    assert list(fitted.predict(X)) == list(np.array(order)[(below < 0.5).sum(axis=1)])
    for options, task in [({"order": order}, "ordinal"), ({"task": "classify"}, "classify")]:
        given = y.astype(str) if "order" in options else y
        study = outsample.Classifier("lda", threads=1, options=options).fit(X, given).study_
        assert study.to_json()["task"] == task


def test_cross_validate_takes_an_order():
    given, declared = (
        outsample.cross_validate("ridge_ordinal", table, "y", measure="steps_error", **options)
        for table, options in [(pain(90), {"order": ORDER}), (categorical(), {})]
    )
    np.testing.assert_array_equal(given.scores, declared.scores)


def test_a_name_and_its_settings_stand_for_both_forms():
    both = {"ridge.alpha": [1, 10]}
    learners, left_out = entering(
        order=ORDER, learners=["forest", "ridge", "network", Sklearn(Lasso())], set=both
    )
    names = ["baseline", "ridge", "ridge_ordinal", "forest", "forest_ordinal"]
    names += ["network", "network_ordinal", "Lasso_ordinal"]
    assert [name for name, _ in learners] == names  # simplest first
    assert (dict(learners)["ridge"], dict(learners)["ridge_ordinal"], len(left_out)) == (2, 2, 0)
    learners, _ = entering(order=ORDER, learners="ridge", set={"ridge_ordinal.alpha": 3, **both})
    assert (dict(learners)["ridge"], dict(learners)["ridge_ordinal"]) == (2, 1)


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_other_tasks_never_mention_the_ordinal_forms(task):
    table = pain(90).assign(y=np.arange(90) % 3)
    study = quick(table, "ridge,glm,lda", task=task, set={"ridge.alpha": 1})
    assert "_ordinal" not in f"{study}{study.to_json()}"


def test_only_regressors_have_an_ordinal_form():
    assert "alpha: " in run("outsample learners ridge_ordinal").out
    for name in "logistic_ordinal", "baseline_ordinal", "glm_ordinal":
        assert "has no such form" in refusal(f"outsample learners {name}")


def test_steps_are_undefined_with_a_class_outside_the_order():
    test = pain(40, seed=1)
    test.loc[:3, "y"] = "slight"
    study = quick(pain(90), "lda", order=ORDER, test=test, measure="weighted_kappa")
    for name in "weighted_kappa", "steps_error":
        assert study.estimate[name].value is None
    assert study.estimate["accuracy"].value > 0.2
    assert "not in the study's --order" in " ".join(str(study).split())
    assert "steps on average" not in study_page(study.result)


def test_score_places_classes_that_only_the_predictions_have():
    true, said = np.tile([1, 2, 4, 4, 2, 1, 4, 2], 4), np.tile([1, 3, 4, 5, 2, 2, 3, 2], 4)
    table = {"true": true, "said": said, **{f"p_{k}": (said == k) * 1.0 for k in range(1, 6)}}
    for columns in {"predicted": "said"}, {"score": "p_*"}:
        [model] = outsample.score(table, "true", task="ordinal", **columns).models.values()
        assert model.assessment.confusion.labels == tuple("12345")
        assert model.estimate["steps_error"].value == pytest.approx(np.abs(true - said).mean())
        kappa = cohen_kappa_score(true, said, weights="quadratic")
        assert model.estimate["weighted_kappa"].value == pytest.approx(kappa)
    with pytest.raises(InputError, match='leaves out "3", "5"'):
        outsample.score(table, "true", "said", order=[1, 2, 4])


def test_an_ordered_category_keeps_its_order_in_score_and_the_measures():
    table = categorical()
    [model] = outsample.score(table.assign(said=pain(90, 1).y), "y", "said").models.values()
    matrix = measures.confusion_matrix(table.y, pain(90, 1).y)
    assert list(model.assessment.confusion.labels) == list(matrix.labels) == ORDER
    np.testing.assert_array_equal(matrix, model.assessment.confusion)
    chances = np.eye(4)[table.y.cat.codes]
    assert measures.log_loss(table.y, chances, labels=ORDER) == 0
    with pytest.raises(InputError, match="in its order or sorted"):
        measures.log_loss(table.y, chances)


def test_many_classes_stay_in_order_on_the_page():
    table = pain(144)
    table["y"] = [
        f"g{step}" for step in (table.a + table.b + table.c).rank().sub(1).astype(int) // 12
    ]
    order = [f"g{step}" for step in range(12)]
    page = study_page(quick(table, "lda", order=order).result)
    classes = page[page.index(">Class<") :].partition("</table>")[0]
    assert re.findall(r">(g\d+)<", classes) == order


def test_a_study_reuses_no_tuning_from_another_task(tmp_path):
    table = pain(90).replace(dict(zip(ORDER, range(4), strict=True))).astype({"y": int})
    quick(table, "lda", task="classify", out=tmp_path / "s")
    after, fresh = (quick(table, "lda", task="ordinal", out=out) for out in (tmp_path / "s", None))
    assert after.predictions.equals(fresh.predictions)


def test_an_ordinal_form_that_is_asked_for_gets_the_grid_of_a_learner_that_is():
    def grid(asked):
        plan = outsample.preview(frame(classes=3), "y", order="no,maybe,yes", learners=asked)
        return next(each.grid for each in plan.learners if each.name == "boosting_ordinal")

    assert grid("boosting_ordinal") == grid("boosting")
