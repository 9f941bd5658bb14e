import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from outsample.explain.coefficients import summarise_linear
from outsample.learners import GLM, LDA, Baseline, Linear, Logistic, Ridge
from outsample.learners.steps import fit_path
from outsample.storage.values import pack, unpack
from tests.learners.lines.fitting import fitted, from_frame
from tests.tables import features, mixed, rows, training

LABELS = ("a", "b", "c")


def summary(learner, train, **options):
    setting = learner.given_grid()[0]
    model = fit_path(learner, train, learner.paths([setting])[0], 0).pick(0)
    return summarise_linear(learner, setting, model, train, LABELS, **options)


def of_frame(learner, frame, target):
    return summary(learner, from_frame(frame, target), order=list(frame)).regression


def assert_like_r(result, reference):
    wald = result.wald
    ours = np.hstack([wald.estimates, wald.errors, wald.statistics, wald.p])
    theirs = pd.DataFrame(reference["coefficients"]).set_index("term")
    assert [term.replace(" = ", "") for term in result.terms[1:]] == list(theirs.index[1:])
    np.testing.assert_allclose(ours, theirs, rtol=1e-5)


def reference(shared, name):
    return json.loads((shared / "reference" / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("name", "dropped"), [("all_features", []), ("seven_features", ["adiposity", "typea"])]
)
def test_logistic_regression_matches_r(shared, name, dropped):
    frame = pd.read_csv(shared / "data/saheart.csv").drop(columns=dropped)
    result = of_frame(Logistic(C="none"), frame, "chd")
    expected = reference(shared, "glm_saheart")[name]
    assert_like_r(result, expected)
    assert result.deviance == pytest.approx(expected["deviance"])
    assert result.null_deviance == pytest.approx(expected["null_deviance"])
    assert result.residual_degrees == expected["df_residual"]
    assert (result.ratio, result.wald.statistic, result.notes) == ("odds ratio", "z", ())


def test_poisson_regression_matches_r_and_tells_of_overdispersion(shared):
    frame = pd.read_csv(shared / "data/biochemists.csv").astype({"art": float})
    result = of_frame(GLM(alpha=0), frame, "art")
    expected = reference(shared, "glm_poisson_biochemists")
    assert_like_r(result, expected)
    assert result.deviance == pytest.approx(expected["deviance"])
    assert f"{expected['pearson_chi2'] / expected['df_residual']:.1f} times" in result.notes[0]


def test_least_squares_and_its_anova_match_r(shared):
    frame = pd.read_csv(shared / "data/prostate.csv").drop(columns="train")
    result = of_frame(Linear(), frame, "lpsa")
    expected = reference(shared, "lm_prostate")["all_rows"]
    assert_like_r(result, expected)
    anova, table = pd.DataFrame(expected["anova"])[:-1], result.sequential
    assert table.columns == tuple(anova.term)
    ours = np.column_stack([table.degrees, table.explained, table.statistics, table.p])
    np.testing.assert_allclose(ours, anova[["df", "sum_sq", "f", "p"]], rtol=1e-7)
    assert result.dispersion == pytest.approx(expected["sigma"] ** 2)


@pytest.mark.parametrize(
    ("learner", "classes", "family"),
    [
        (Ridge(alpha=0), 0, sm.families.Gaussian()),
        (GLM(power=2, alpha=0), 0, sm.families.Gamma(sm.families.links.Log())),
        (GLM(power=1.4, relative_alpha=0), 0, sm.families.Tweedie(var_power=1.4)),
        (Logistic(C=None), 2, sm.families.Binomial()),
    ],
)
def test_weighted_fits_match_statsmodels_column_by_column(learner, classes, family):
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(5, 3, (200, 2)), rng.integers(0, 3, (200, 1))
    noisy = rng.gamma(4, np.exp(0.1 * numbers[:, 0] + 0.2 * codes[:, 0]))
    y = (noisy > 8).astype(int) if classes else noisy
    train = training(features(numbers, codes), y, weights=rng.uniform(0.5, 2, 200))
    result = summary(learner, train, order=["x0", "c0", "x1"]).regression

    X = np.column_stack([np.ones(200), numbers[:, 0], codes == 1, codes == 2, numbers[:, 1]])
    nested = [
        sm.GLM(y, X[:, :end], family, var_weights=train.weights).fit(tol=1e-13, use_t=not classes)
        for end in (2, 4, 5)
    ]
    wald = result.wald
    ours = np.hstack([wald.estimates, wald.errors, wald.p, wald.low, wald.high])
    full = nested[-1]
    theirs = np.column_stack([full.params, full.bse, full.pvalues, full.conf_int()])
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-12)
    np.testing.assert_allclose(result.sequential.remaining, [fit.deviance for fit in nested])
    assert list(result.sequential.degrees) == [1, 2, 1]


def test_many_classes_are_each_set_against_the_first():
    rng = np.random.default_rng(0)
    X = rng.normal(2, 3, (300, 2))
    y = (X @ rng.normal(size=(2, 3)) / 3 + rng.gumbel(size=(300, 3))).argmax(axis=1)
    result = summary(Logistic(C=None), training(X, y)).regression
    theirs = sm.MNLogit(y, sm.add_constant(X)).fit(disp=False)
    assert (result.outputs, result.against) == (("b", "c"), "a")
    np.testing.assert_allclose(result.wald.estimates, theirs.params, rtol=1e-6)
    np.testing.assert_allclose(result.wald.errors, theirs.bse, rtol=1e-6)
    assert result.sequential.explained.sum() == pytest.approx(theirs.llr)


def test_the_odds_are_those_of_the_positive_class():
    X, y = mixed()
    second, first = (summary(Logistic(C=None), training(X, y), positive=code) for code in (1, 0))
    assert first.regression.outputs == first.coefficients.outputs == ("a",)
    np.testing.assert_allclose(first.coefficients.estimates, -second.coefficients.estimates)
    np.testing.assert_allclose(
        first.regression.wald.ratios()[0][1:5], 1 / second.regression.wald.ratios()[0][1:5]
    )


def test_the_tests_describe_the_very_model_that_predicts():
    X, y = mixed(classes=0)
    train = training(X, y)
    result = summary(Linear(), train).regression
    errors = fitted(Linear(), train).predict(rows(X))[0, :, 0] - y
    assert result.deviance == pytest.approx(errors @ errors)
    assert {"x3 is missing", "c1 is missing or rare"} < set(result.terms)
    assert not result.aliased


def test_aliased_terms_are_named_and_leave_the_others_alone():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 2)), rng.normal(size=50)
    padded = np.column_stack([X, X @ [2, -1] + 5, np.full(50, 3.0)])
    plain, result = (summary(Linear(), training(table, y)).regression for table in (X, padded))
    assert result.aliased == ("x2", "x3")
    assert "x2, x3" in result.notes[0]
    np.testing.assert_allclose(result.wald.p[:3], plain.wald.p)
    assert np.isnan(result.wald.estimates[3:]).all()
    assert list(result.sequential.degrees) == [1, 1, 0, 0]


@pytest.mark.parametrize("learner", [Logistic(C=None), GLM(alpha=0)], ids=repr)
def test_a_level_with_no_events_is_named_and_the_rest_is_still_tested(learner):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, (120, 1))
    y = rng.integers(0, 2, 120) * (codes[:, 0] != 2)
    y = y.astype(float) if learner.name == "glm" else y
    result = summary(learner, training(features(rng.normal(size=(120, 1)), codes), y)).regression
    assert result.unbounded == ("c0 = level 0002",)
    assert list(np.isnan(result.wald.p[:, 0])) == [False, False, False, True]


def test_complete_separation_is_reported():
    X = np.arange(20.0)[:, None]
    result = summary(Logistic(C=None), training(X, (X[:, 0] > 6).astype(int))).regression
    assert result.unbounded == ("intercept", "x0")
    assert "separation" in result.notes[0]


@pytest.mark.parametrize("width", [0, 4, 9])
@pytest.mark.parametrize("learner", [Linear(), GLM(power=2, alpha=0), Logistic(C=None)], ids=repr)
def test_tiny_tables_give_a_summary_that_can_be_stored(learner, width):
    rng = np.random.default_rng(0)
    y = np.arange(5) % 2 if learner.name == "logistic" else rng.gamma(2, size=5)
    arrays = {}
    result = summary(learner, training(rng.normal(size=(5, width)), y))
    loaded = unpack(json.loads(json.dumps(pack(result, arrays), allow_nan=False)), arrays)
    assert loaded.regression.residual_degrees == max(4 - width, 0)


def test_only_unpenalised_likelihood_fits_get_tests():
    train = training(*mixed())
    assert summary(Baseline(), train) is None
    for learner in (Logistic(C=1e6), LDA(), Linear()):
        assert summary(learner, train).regression is None


def test_selected_features_get_coefficients_and_no_tests():
    X = np.random.default_rng(0).normal(size=(60, 9))
    result = summary(Linear(select=2), training(X, 3 * X[:, 4] - 2 * X[:, 7]))
    assert (result.coefficients.terms, result.regression) == (("x4", "x7"), None)
    np.testing.assert_allclose(result.coefficients.estimates[:, 0], [3, -2])
