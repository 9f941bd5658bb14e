import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

import outsample
from outsample.errors import InputError
from outsample.learners import GLM, KNN, Boosting
from tests.studies import codes, quick


@pytest.fixture(scope="module")
def policies():
    rng = np.random.default_rng(0)
    a, b, years = rng.normal(size=300), rng.normal(size=300), rng.uniform(0.1, 8, 300)
    claims = rng.poisson(years * np.exp(-1.5 + 0.5 * a - 0.3 * b))
    return pl.DataFrame({"a": a, "years": years, "b": b, "y": claims})


def test_poisson_regression_matches_an_offset_in_statsmodels(policies):
    study = quick(policies, [GLM(alpha=0)], exposure="years", report=True)
    X, offset = sm.add_constant(policies["a", "b"].to_numpy()), np.log(policies["years"].to_numpy())
    theirs = sm.GLM(policies["y"].to_numpy(), X, sm.families.Poisson(), offset=offset).fit()
    ours = study.result.explanation.readable.linear.regression
    np.testing.assert_allclose(ours.wald.estimates[:, 0], theirs.params, rtol=1e-6)
    np.testing.assert_allclose(ours.wald.errors[:, 0], theirs.bse, rtol=1e-5)
    np.testing.assert_allclose(study.model.predict(policies), theirs.mu, rtol=1e-5)
    assert ours.deviance == pytest.approx(theirs.deviance)
    assert "y per unit of years" in study.model.rules()
    assert (study.to_json()["measure"], study.to_json()["exposure"]) == (
        "poisson_deviance",
        "years",
    )


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
def test_a_saved_blend_predicts_in_proportion_to_a_new_rows_exposure(policies, tmp_path):
    learners = ["ridge", "knn", Boosting(n_estimators=20)]
    quick(policies, learners, exposure="years", choose="blend", folds=2).save(
        tmp_path, report=False
    )
    model = outsample.load(tmp_path).model
    rate = model.predict(policies.with_columns(years=1.0))
    for years in (0.0, 0.25, 1000.0):
        np.testing.assert_allclose(model.predict(policies.with_columns(years=years)), years * rate)
    with pytest.raises(InputError, match='"years" is not an exposure of 0 or more in 300 rows'):
        model.predict(policies.with_columns(years=np.nan))
    with pytest.raises(InputError, match='lacks 1 column that the model needs: "years"'):
        model.predict(policies.drop("years"))


def test_the_baseline_is_the_overall_rate_with_any_weights(policies):
    table = policies.with_columns(w=1 + np.arange(300) % 3)
    model = quick(table, "baseline", exposure="years", weight="w").model
    rate = (table["w"] * table["y"]).sum() / (table["w"] * table["years"]).sum()
    np.testing.assert_allclose(model.predict(table), rate * table["years"])


def test_new_examples_of_knn_are_rates_too(policies):
    model = quick(policies, [KNN(n_neighbors=1)], exposure="years").model
    new = pl.DataFrame({"a": [0.123], "b": [0.456], "years": [4.0], "y": [2]})
    assert model.with_examples(new).predict(new) == pytest.approx([2])


def test_rows_with_no_exposure_are_left_out_and_few_counts_are_still_a_regression(policies):
    table = policies.with_columns(pl.col("y").clip(0, 1), years=1.0 * (np.arange(300) > 4))
    plan = outsample.preview(table, "y", exposure="years")
    assert (len(plan.dataset), plan.dataset.target.task) == (295, "regress")
    assert codes(plan) == ["zero_exposure"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exposure": "a"}, '"a" is not an exposure of 0 or more'),
        ({"target": "a"}, '"a" is negative'),
        ({"exposure": "y"}, "both the target and the exposure"),
        ({"weight": "years"}, "both the exposure and the weight"),
        ({"decreasing": "years"}, "both --decreasing and --exposure"),
        ({"drop": "years"}, "not a feature"),
        ({"drop": ["a", "b"]}, "no column left"),
        ({"task": "classify"}, "--exposure does not go with --task classify"),
        ({"query": "b"}, "--exposure does not go with --query"),
        ({"follow_up": "b", "horizon": 1}, "--follow-up does not go with --exposure"),
        ({"exposure": np.ones(300)}, "must be the name of a column"),
        ({"measure": "mape"}, 'mape cannot measure "y": some true values are 0'),
    ],
)
def test_what_does_not_suit_an_exposure_is_refused(policies, options, message):
    with pytest.raises(InputError, match=message):
        outsample.preview(policies, **{"target": "y", "exposure": "years", **options})


@pytest.mark.parametrize("learner", ["ridge", "cart", "knn", "forest"])
def test_no_row_is_free_of_risk(policies, learner):
    table = policies.with_columns(y=pl.col("y") * (pl.col("a") > 0))
    study = quick(table, learner, exposure="years", folds=2)
    rates = study.model.predict(table.with_columns(years=1.0))
    assert rates.min() == pytest.approx(0.1 * table["y"].sum() / table["years"].sum())
    assert study.result.held_out.answers.min() > 0


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
@pytest.mark.parametrize(("learner", "years"), [(GLM(alpha=0), 3.0), (KNN(n_neighbors=3), 1e6)])
def test_rates_that_are_truly_low_are_not_raised(learner, years):
    age = np.linspace(-8, 0, 300)
    deaths = np.random.default_rng(0).poisson(years * np.exp(age))
    table = pl.DataFrame({"age": age, "years": years, "y": deaths})
    model = quick(table, [learner], exposure="years", folds=2).model
    assert 0 < model.predict(table)[0] < 0.02 * deaths.mean()


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
def test_limits_follow_an_exposure_beyond_those_of_training(policies):
    table = policies.with_columns(pl.col("y").clip(0, 1))  # which looks like a share
    model = quick(table, "glm", exposure="years", folds=2).model
    new = pl.DataFrame({"a": 0.0, "b": 0.0, "years": [0.0, 100.0, 1000.0]})
    (low, high), predicted = model.predict_interval(new).T, model.predict(new)
    assert (low[0], high[0]) == (0, 0)
    assert (low[1:] < predicted[1:]).all()
    assert high[2] == pytest.approx(10 * high[1])
    assert high[1] > predicted[1] > 1


def test_poisson_regression_enters_and_the_baseline_is_judged_on_deviance(policies):
    plan = outsample.preview(policies, "y", exposure="years", effort="quick")
    assert "glm" in plan.to_json()["method"]["learners"]
    study = quick(policies, "glm", exposure="years", measure="mae", folds=2)
    assert study.beats_baseline
    assert "for a flat rate" in " ".join(str(study).split())


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
def test_new_rows_are_judged_against_one_rate_and_not_against_the_mean(tmp_path):
    rng = np.random.default_rng(0)
    a = rng.normal(size=1_200)
    event = rng.exponential(np.exp(-a))
    table = pl.DataFrame({"a": a, "years": np.minimum(event, 3), "y": 1 * (event < 3)})
    quick(table[:800], "glm", exposure="years", folds=2, seal=0.5).save(tmp_path, report=False)
    study = outsample.load(tmp_path)
    assert "variation" not in str(study)
    for tested in study.test(), study.test(table[800:]):
        assert tested.estimate["r2"].high < 0  # person-time ends at the event
        assert not {"no_better_than_guessing", "too_few_to_tell"} & {*codes(tested)}
    backwards = table[800:].with_columns(a=-pl.col("a"))
    assert "no_better_than_guessing" in codes(study.test(backwards))
    assert "no_better_than_guessing" in codes(outsample.monitor(study, backwards))


def test_a_test_table_without_the_weights_says_so(policies):
    table = policies.with_columns(w=1 + np.arange(300) % 3)
    study = quick(table[:200], "glm", exposure="years", weight="w", folds=2)
    assert "missing_role" not in codes(study.test(table[200:250]))
    assert "missing_role" in codes(study.test(policies[250:]))


def test_levels_say_that_they_are_not_from_the_test_table(policies):
    study = quick(policies[:200], "glm", exposure="years", by="a", test=policies[200:], folds=2)
    assert "From resampling, not from the test table:\nBy a" in str(study)
