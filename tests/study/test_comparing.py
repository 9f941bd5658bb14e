import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import outsample
from outsample import InputError
from outsample.learners import KNN, Logistic
from tests.studies import codes, quick, without_times
from tests.tables import frame


def test_sharing_folds_gives_what_naive_nested_search_gives():
    rng = np.random.default_rng(0)
    X, fold, ks = rng.normal(size=(150, 3)) * [1, 10, 100], np.arange(150) % 5, [1, 2, 4, 8, 16]
    y = np.sin(2 * X[:, 0]) + 0.5 * rng.normal(size=150)

    def search(rows):
        model = make_pipeline(StandardScaler(), KNeighborsRegressor())
        grid = {"kneighborsregressor__n_neighbors": ks}
        found = GridSearchCV(
            model, grid, scoring="neg_mean_squared_error", cv=PredefinedSplit(fold[rows])
        )
        return found.fit(X[rows], y[rows])

    naive = np.empty(150)
    for held_out in range(5):
        naive[fold == held_out] = search(fold != held_out).predict(X[fold == held_out])
    learner = KNN(n_neighbors=ks, weights="uniform")
    study = outsample.compare(X, y, learners=[learner], fold=fold, report=False)
    np.testing.assert_allclose(study.predictions["predicted"], naive, atol=1e-6)
    assert study.estimate["mse"].value == pytest.approx(np.mean((naive - y) ** 2))
    np.testing.assert_allclose(study.model.predict(X), search(fold >= 0).predict(X), atol=1e-6)


def test_five_fruits_give_a_model_and_a_wide_interval():
    fruit = {
        "length": [165, 218, 76, 145, 90],
        "width": [38, 39, 80, 35, 88],
        "weight": [172, 230, 145, 150, 160],
        "fruit": ["Banana", "Banana", "Orange", "Banana", "Orange"],
    }
    study = outsample.compare(fruit, "fruit")
    assert study.estimate["accuracy"].high - study.estimate["accuracy"].low > 0.4
    assert not study.beats_baseline
    assert "undefined against" not in " ".join(repr(study).split())
    assert list(study.model.predict(fruit)) == fruit["fruit"]


@pytest.mark.parametrize(
    ("options", "plan", "scored"),
    [
        ({"repeats": 2}, "nested", 150),
        ({"resample": "holdout"}, "holdout", 30),
        ({"resample": "holdout", "effort": "standard"}, "holdout", 30),
        ({"resample": "bootstrap", "repeats": 14, "folds": 2}, "bootstrap", 150),
        ({"time": np.arange(150)}, "time", 83),
        ({"group": np.arange(150) // 3}, "nested", 150),
        ({"folds": KFold(3)}, "nested", 150),
        ({"weight": 1 + np.arange(150) % 3}, "nested", 150),
    ],
)
@pytest.mark.parametrize("classes", [0, 3])
def test_every_plan_gives_an_interval_for_every_measure(options, plan, scored, classes):
    study = quick(frame(150, classes), "ridge,knn,blend", **options)
    assert study.result.method.plan == plan
    assert len(study.predictions) == scored
    assert study.beats_baseline
    for estimate in study.estimate.values():
        assert estimate.low <= estimate.value <= estimate.high
        assert estimate.low < estimate.high


def test_a_holdouts_last_fifth_has_a_say_in_the_saved_model_and_none_in_the_scored_one():
    table = frame(300, 0)
    options = {"learners": "baseline,ridge,blend", "resample": "holdout", "effort": "standard"}
    before = quick(table, **options)
    last_fifth = np.isin(np.arange(300), before.result.row_numbers - 1)
    after = quick(table | {"y": np.where(last_fifth, -3, 1) * table["y"]}, **options)
    np.testing.assert_array_equal(before.result.held_out.answers, after.result.held_out.answers)
    assert after.result.row_of("ridge").settings != before.result.row_of("ridge").settings


def test_thorough_has_larger_grids_and_more_learners():
    usual, more = (
        outsample.preview(frame(600), "y", effort=effort).method.learners
        for effort in ("standard", "thorough")
    )
    assert "kernel_ridge" in more.keys() - usual.keys()
    assert all(more[name] >= count for name, count in usual.items())
    assert more["boosting"] > usual["boosting"]


@pytest.mark.parametrize(
    ("size", "options", "folds"),
    [(1999, {}, 5), (2000, {}, 4), (2000, {"effort": "thorough"}, 5), (2000, {"folds": 5}, 5)],
)
def test_a_longer_table_has_one_fold_fewer(size, options, folds):
    assert outsample.preview(frame(size), "y", learners="lda", **options).method.folds == folds


@pytest.mark.parametrize(("rows", "columns", "classes"), [(1200, 64, 10), (60, 2000, 4)])
def test_a_costly_shape_leaves_no_usual_learner_out(rows, columns, classes):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    assert not outsample.preview(X, np.arange(rows) % classes).left_out


def test_a_large_table_gets_a_holdout_unless_a_class_is_rare():
    X = np.random.default_rng(0).normal(size=(12_000, 6))
    assert outsample.preview(X, X[:, :2].sum(axis=1) > 0).method.plan == "holdout"
    rare = outsample.preview(X, X[:, :2].sum(axis=1) > 3).method
    assert (rare.plan, "rare class" in rare.reason) == ("nested", True)


class Fragile(Logistic):
    name = "fragile"

    def fit(self, train, path, seed):
        if len(train) > 80:
            raise ZeroDivisionError("too many rows")
        return super().fit(train, path, seed)


def test_a_learner_that_fails_on_any_split_is_listed_and_the_study_goes_on():
    study = quick(frame(), ["lda", Fragile()])
    assert [str(each) for each in study.result.left_out] == [
        "fragile: ZeroDivisionError: too many rows"
    ]
    assert set(study.leaderboard["learner"]) == {"baseline", "lda"}
    with pytest.raises(InputError, match="too many rows"):
        quick(frame(), [Fragile()])


def test_a_setting_that_cannot_be_fitted_is_out_and_the_others_stay():
    study = quick(frame(), "knn", set={"knn.n_neighbors": [1, 3, 500]})
    assert {each.settings["n_neighbors"] for each in study.result.left_out} == {500}
    assert study.chosen.settings["n_neighbors"] in (1, 3)


def test_prediction_intervals_hold_about_95_percent_of_new_rows():
    new = frame(4000, 0, seed=1)
    low, high = quick(frame(500, 0), "ridge").model.predict_interval(new).T
    assert np.mean((low <= new["y"]) & (new["y"] <= high)) == pytest.approx(0.95, abs=0.025)


def test_curves_show_learning_and_overfitting():
    result = quick(frame(400, 0), [KNN(n_neighbors=[1, 5, 150], weights="uniform")]).result
    assert [point.rows for point in result.learning_curve] == [40, 80, 160, 320]
    assert result.learning_curve[0].held_out.value > result.learning_curve[-1].held_out.value
    smooth, middling, jagged = result.row_of("knn").trials
    assert jagged.training == pytest.approx(0)
    assert middling.held_out < min(smooth.held_out, jagged.held_out)


def test_sealed_labels_have_no_effect_until_they_are_tested(tmp_path):
    table = frame(200)
    study = quick(table, seal=0.2, out=tmp_path / "study")
    sealed = np.setdiff1d(np.arange(200), study.predictions["row"].to_numpy() - 1)
    assert (study.result.rows, len(sealed)) == (160, 40)
    first = study.test()
    right = study.model.predict(table)[sealed] == table["y"][sealed]
    assert (first.looks, first.estimate["accuracy"].value) == (1, pytest.approx(right.mean()))
    assert outsample.load(tmp_path / "study").test().findings[0].code == "repeated_look"
    assert quick(table, "lda", seal=0.2, out=tmp_path / "study").test().looks == 3

    table["y"][sealed] = table["y"][sealed[::-1]]
    assert without_times(quick(table, seal=0.2).to_json()) == without_times(study.to_json())


def test_a_test_table_gives_the_headline_and_has_no_say_in_the_model():
    table, test = frame(), frame(300, seed=1)
    study, plain = quick(table, test=test), quick(table)
    right = plain.model.predict(test) == test["y"]
    assert study.estimate["accuracy"].value == pytest.approx(right.mean())
    assert study.result.resampled.estimates == plain.estimate
    assert codes(study) == []


def test_a_knn_model_takes_new_examples():
    table = frame()
    model = quick(table, [KNN(n_neighbors=1)]).model
    new = {name: values[:1] for name, values in frame(seed=5).items()}
    other = "no" if model.predict(new)[0] == "yes" else "yes"
    assert model.with_examples(new | {"y": [other]}).predict(new)[0] == other


def test_a_single_tree_prints_as_rules():
    assert "a <= " in quick(frame(), "cart").model.rules()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "random_forest"}, 'Did you mean "forest"'),
        ({"learners": "mlp"}, 'Did you mean "network"'),
        ({"set": {"knn.n_neighbours": [3]}}, 'Did you mean "n_neighbors"'),
        ({"set": {"knn.n_neighbors": [0]}}, "whole number from 1"),
        ({"set": {"svm.C": [1]}}, "Add svm to --learners"),
        ({"measure": "roc_auc"}, 'Did you mean "auc"'),
        ({"metric": "auc"}, 'Did you mean "measure"'),
        ({"measure": "cost"}, "no costs"),
        ({"choose": "forrest"}, 'Did you mean "forest"'),
        ({"effort": "quik"}, 'Did you mean "quick"'),
        ({"learners": "glm"}, "not a method for classification"),
        ({"folds": 1}, "from 2 to"),
        ({"seal": 20}, "such as 0.2"),
        ({"group": np.arange(120) % 2}, "2 groups"),
        ({"group": np.arange(120) // 4, "fold": np.arange(120) % 3}, "both sides"),
    ],
)
def test_bad_options_get_an_error_that_says_what_to_do(options, message):
    with pytest.raises(InputError, match=message):
        quick(frame(), **options)


def test_rules_say_what_the_model_predicts_under_costs():
    model = quick(frame(), "cart", costs={("yes", "no"): 10_000}).model
    assert set(model.predict(frame())) == {"yes"}
    assert ": no" not in model.rules()
