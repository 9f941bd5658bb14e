"""Whole studies of tables with far-out cells, no-data codes and bounded targets."""

import warnings

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.learners import GLM, Boosting, Polynomial
from outsample.learners.catalogue import CATALOGUE, learner_class

PENGUINS = "examples/penguins.csv"
REGRESSORS = [name for name in CATALOGUE if "regress" in learner_class(name).tasks]


def table(size=160, seed=0):
    rng = np.random.default_rng(seed)
    hours, load = rng.uniform(0, 25_000, size), rng.normal(10, 2, size)
    wear = 5 + (hours / 2500) ** 2 + 3 * load + rng.normal(0, 3, size)
    return pl.DataFrame({"hours": hours, "load": load, "wear": wear})


def changed(frame, column, rows, value):
    return frame.with_columns(frame[column].cast(float).scatter(rows, value))


def study_of(frame, target="wear", learners="ridge", **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        options = {"effort": "quick", "report": False, "threads": 1, **options}
        return outsample.compare(frame, target, learners=learners, **options)


def found(study, code):
    return [finding for finding in study.findings if finding.code == code]


@pytest.mark.parametrize("learner", REGRESSORS)
def test_no_learner_explodes_on_a_far_out_cell(learner):
    model = study_of(table(60), learners=learner, folds=3).model
    for wild in 1e6, 1.7e308:
        with pytest.warns(UserWarning, match='"hours" is far outside'):
            assert 0 < model.predict({"hours": [wild], "load": [10.0]})[0] < 200


def test_a_product_of_fenced_columns_is_fenced_too():
    model = study_of(table(), learners=[Polynomial(degree=6, alpha=1e-6)]).model
    with pytest.warns(UserWarning, match="far outside"):
        assert 0 <= model.predict({"hours": [90_000.0], "load": [35.0]})[0] < 450


@pytest.mark.parametrize("wild", [100, 1e4, 1.7e308])
def test_a_wild_training_cell_is_named_and_costs_little(wild):
    clean, study = study_of(table()), study_of(changed(table(), "load", 17, wild), report=True)
    assert study.estimate["r2"].value > clean.estimate["r2"].value - 0.01
    [finding] = found(study, "wild_cell")
    assert (finding.columns, finding.serious) == (("load",), False)
    assert "row 18" in finding.message
    assert not found(clean, "wild_cell")


def test_a_wild_cell_leaves_probabilities_finite():
    study = study_of(PENGUINS, "species", "lda,qda,logistic,knn,naive_bayes", choose="blend")
    rows = changed(pl.read_csv(PENGUINS, null_values="NA").head(1), "body_mass_g", 0, 1.7e308)
    with pytest.warns(UserWarning, match="far outside"):
        assert study.model.predict_proba(rows).sum() == pytest.approx(1)


def test_a_wild_target_is_a_serious_finding():
    [finding] = found(study_of(changed(table(), "wear", 4, 70_000)), "wild_cell")
    assert (finding.columns, finding.serious) == (("wear",), True)


def test_one_no_data_code_among_the_penguins_is_named_and_harmless():
    penguins = changed(pl.read_csv(PENGUINS, null_values="NA"), "flipper_length_mm", 5, -999)
    study = study_of(penguins, "body_mass_g")
    assert study.estimate["r2"].low > 0.8
    [finding] = found(study, "sentinel")
    assert finding.columns == ("flipper_length_mm",)
    assert "--missing -999" in finding.message


@pytest.mark.parametrize(("column", "serious"), [("load", False), ("wear", True)])
def test_a_common_no_data_code_is_named(column, serious):
    coded = changed(table(), column, np.arange(0, 160, 8), -9999)
    [finding] = found(study_of(coded), "sentinel")
    assert (finding.columns, finding.serious) == ((column,), serious)
    assert "(20 rows)" in finding.message
    assert not found(study_of(coded, missing=["-9999"]), "sentinel")


def test_a_true_99_or_minus_1_is_no_code():
    plain = table().with_columns(age=np.arange(160) % 82 + 18, step=np.arange(160) % 3 - 1)
    assert not found(study_of(plain), "sentinel")


@pytest.mark.parametrize("most", [1, np.inf])
def test_predictions_and_limits_stay_where_the_target_can_lie(most):
    bounded = table().with_columns(((pl.col("wear") - 50) / 50).clip(0, most))
    study, new = study_of(bounded), table(seed=1)
    for values in study.model.predict(new), study.model.predict_interval(new):
        assert values.min() == 0
        assert values.max() == 1 if most == 1 else values.max() > 1
    assert study.result.held_out.predicted.min() == 0


def test_a_trend_in_time_is_still_extrapolated():
    days = np.arange(60)
    start, noise = np.datetime64("2024-01-01"), np.random.default_rng(0).normal(0, 0.1, 60)
    sales = pl.DataFrame({"day": start + days, "sales": 100 + days + noise})
    model = study_of(sales, "sales", time="day").model
    with warnings.catch_warnings(action="error"):
        assert model.predict(pl.DataFrame({"day": start + np.array([200])})) > 250


def test_growth_that_speeds_up_is_still_extrapolated():
    t = np.arange(130.0)
    sales = t**2 + np.random.default_rng(0).normal(0, 20, 130)
    past = {"month": t[:100], "sales": sales[:100]}
    model = study_of(past, "sales", [Polynomial(degree=2, alpha=1e-6)], keep="month").model
    np.testing.assert_allclose(model.predict({"month": t[100:]}), sales[100:], rtol=0.02)


def test_predict_counts_the_rows_that_are_far_out_or_newly_blank():
    model = study_of(table()).model
    new = changed(changed(table(seed=1), "hours", [0, 1, 2], 80_000), "load", [3, 4], None)
    far, blank = model.findings(model.schema.read(new))
    assert (far.code, far.columns) == ("out_of_range", ("hours",))
    assert (blank.code, blank.columns) == ("newly_blank", ("load",))
    assert "3 rows" in far.message
    assert "2 rows" in blank.message
    assert not model.findings(model.schema.read(table(seed=1)))


@pytest.mark.parametrize("resample", ["nested", "holdout"])
def test_a_held_out_label_never_decides_whether_a_log_link_is_tried(resample):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 3))
    y = np.exp(X[:, 0] + X[:, 1] + 0.1 * rng.normal(size=100))
    options = {"learners": ["ridge", GLM()], "resample": resample, "effort": "standard"}
    before = study_of(X, y, **options).result
    y[before.row_numbers[0] - 1] = -1
    after = study_of(X, y, **options).result
    beside = before.held_out.folds == before.held_out.folds[0]
    assert (before.chosen.learner, after.chosen.learner) == ("glm", "ridge")
    np.testing.assert_allclose(
        after.held_out.predicted[beside], before.held_out.predicted[beside], rtol=1e-6
    )


def test_an_outer_fold_tries_the_boosting_that_its_own_labels_allow():
    def tried(frame):
        plan = outsample.preview(frame, "wear", learners=[Boosting()], folds=3, repeats=1)
        planned, resampling = plan.learners[-1], plan.resampling
        [at] = [at for at, each in enumerate(resampling.outer_folds) if 0 in each.outer.test]
        return [[path.settings for path in planned.paths_by_selection[c]] for c in (at, -1)]

    (fold_before, final_before), (fold_after, final_after) = map(
        tried, [table(), changed(table(), "wear", 0, -1)]
    )
    assert sorted(map(repr, fold_before)) == sorted(map(repr, fold_after))
    assert "tweedie" in repr(final_before)
    assert "tweedie" not in repr(final_after)
