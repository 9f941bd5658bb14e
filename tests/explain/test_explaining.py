import numpy as np
import pytest
from scipy import sparse
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression

import outsample
from outsample.learners.trees.rules import rules
from outsample.storage.values import pack
from tests.report import examples
from tests.report.examples import explained, labelled, table


def test_importance_agrees_with_scikit_learn_on_new_rows():
    columns, later = table(1500), table(1500, seed=1)
    names = ["noise", "strong", "weak"]
    X, X_later = (np.column_stack([each[name] for name in names]) for each in (columns, later))
    fitted = LinearRegression().fit(X, columns["y"])
    theirs = permutation_importance(
        fitted, X_later, later["y"], scoring="neg_mean_squared_error", random_state=0
    )
    harms = explained(columns, "linear").result.explanation.importance.harms
    assert list(harms)[:2] == ["strong", "weak"]
    ours = [harms[name].value for name in names]
    np.testing.assert_allclose(ours, theirs.importances_mean, rtol=0.12, atol=0.02)


def test_importance_is_a_harm_also_where_more_is_better():
    harms = explained(labelled(), "lda", measure="auc").result.explanation.importance.harms
    assert harms["strong"].low > 0.2


def test_a_model_that_only_remembers_its_rows_has_no_important_column():
    columns = table(400) | {"y": table(400, seed=1)["y"]}
    found = explained(columns, "knn", set={"knn.n_neighbors": [1]}).result.explanation.importance
    # On its own training rows, shuffling would cost it nearly twice the variance.
    assert max(abs(harm.value) for harm in found.harms.values()) < 0.6 * np.var(columns["y"])


def test_a_date_a_category_and_a_text_are_each_shuffled_whole():
    rng = np.random.default_rng(0)
    days, kinds, moods = rng.integers(0, 900, 300), rng.integers(0, 3, 300), rng.integers(0, 2, 300)
    filler = ["it", "was", "the", "shop", "and", "food", "we", "had", "there", "today"]
    notes = [" ".join([*rng.choice(filler, 8), ("awful", "lovely")[mood]]) for mood in moods]
    columns = {
        "day": np.datetime64("2020-01-01") + days,
        "noise": rng.normal(size=300),
        "kind": np.array(["a", "b", "c"])[kinds].tolist(),
        "note": notes,
        "y": days / 100 + 2 * kinds + 3 * moods + rng.normal(size=300) / 4,
    }
    explanation = explained(columns, "ridge").result.explanation
    harms = {name: harm.value for name, harm in explanation.importance.harms.items()}
    expected = {"day": 2 * np.var(days / 100), "kind": 8 * np.var(kinds), "note": 4.5, "noise": 0}
    assert harms == pytest.approx(expected, rel=0.3, abs=0.05)
    assert [words[0] for words in explanation.readable.words.values()] == ["lovely", "awful"]
    assert explanation.misses[0].cells["day"] == str(columns["day"][explanation.misses[0].row - 1])


def test_the_columns_that_matter_are_found_among_thousands():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2000))
    y = X[:, 3] + X[:, 777] - X[:, 1999] + rng.normal(size=100) / 4
    study = outsample.compare(X, y, learners="lasso", effort="quick", resample="holdout", threads=1)
    found, names = study.result.explanation.importance, study.model.schema.feature_names().numbers
    assert set(list(found.harms)[:3]) == {names[3], names[777], names[1999]}
    assert (len(found.harms), found.columns_in_all) == (32, 2000)


def test_a_sparse_block_is_explained_by_its_coefficients():
    X = sparse.random_array((150, 30_000), density=0.001, format="lil", rng=0)
    y = np.arange(150) % 2
    X[:, 5] = y[:, None]
    study = outsample.compare(X.tocsr(), y, learners="ridge", effort="quick", resample="holdout")
    coefficients = study.result.explanation.readable.linear.coefficients
    assert coefficients.terms[coefficients.strongest(1)[0]].endswith("5")


def test_the_dependence_of_a_linear_model_has_its_slope():
    study = examples.amounts()
    slopes = dict(study.coefficients.select("term", "estimate").rows())
    by_column = {each.column: each for each in study.result.explanation.dependences}
    strong, site = by_column["strong"], by_column["site"]
    np.testing.assert_allclose(
        np.diff(strong.means[:, 0]) / np.diff(strong.values), slopes["strong"]
    )
    assert site.levels == ("north", "south")
    assert np.diff(site.means[:, 0]) == pytest.approx(slopes["site = south"])


def test_a_boundary_separates_the_points_that_are_drawn_on_it():
    plane = examples.two_classes().result.explanation.boundaries
    assert plane.axes[0] == "strong"
    across, up = (
        np.abs(axis - values[:, None]).argmin(axis=1)
        for axis, values in zip((plane.across, plane.up), plane.points.T, strict=True)
    )
    assert set(plane.scores) == {"logistic", "knn"}
    for scores in plane.scores.values():
        assert (scores[up, across].argmax(axis=1) == plane.classes).mean() > 0.8


def test_a_leaf_names_what_the_model_predicts_under_costs():
    side = np.arange(400) % 2
    columns = {"side": side, "y": np.where(side * (np.arange(400) % 10 < 4), "bad", "good")}
    study = explained(columns, "cart", costs={("bad", "good"): 5})
    assert study.model.predict({"side": [0, 1]}).tolist() == ["good", "bad"]
    text = rules(study.result.explanation.readable.tree)
    assert "side > 0.5: bad, though mostly good (60% of 200 rows)" in text


def test_a_mislabelled_row_is_the_worst_and_keeps_its_number_in_the_file():
    columns = labelled()
    row = int(np.argmax(columns["strong"]))
    columns["y"][row], columns["y"][0] = "no", None
    worst = explained(columns, "lda").result.explanation.misses[0]
    assert (worst.row, worst.truth, worst.predicted) == (row + 1, "no", "yes")
    assert float(worst.cells["strong"]) == pytest.approx(columns["strong"][row])


def test_each_level_is_measured_on_its_own_held_out_rows():
    columns = table()
    columns["site"][:9] = [None] * 9
    study = explained(columns, "ridge", by=["site", "weak"])
    site, weak = study.result.explanation.breakdowns
    errors = (study.predictions["truth"] - study.predictions["predicted"]).to_numpy() ** 2
    for level, value in zip(site.levels, ("north", "south", None), strict=True):
        within = np.array([cell == value for cell in columns["site"]])
        assert level.rows == within.sum()
        assert level.estimates["mse"].value == pytest.approx(errors[within].mean())
    assert [level.rows for level in weak.levels] == [40] * 4


def test_an_explanation_is_the_same_on_any_threads_and_after_saving(tmp_path):
    def stored(study):
        arrays = {}
        return pack(study.result.explanation, arrays), [a.tolist() for a in arrays.values()]

    one, two = (explained(labelled(), "logistic,knn", threads=n, by="site") for n in (1, 2))
    one.save(tmp_path / "study", report=False)
    assert stored(one) == stored(two) == stored(outsample.load(tmp_path / "study"))


def test_a_levels_interval_under_a_bootstrap_comes_from_its_own_rows():
    rng = np.random.default_rng(0)
    x, noisy = rng.normal(size=400), np.arange(400) % 2 == 0
    y = x + np.where(noisy, 10, 0.1) * rng.normal(size=400)
    columns = {"x": x, "site": np.where(noisy, "noisy", "calm"), "y": y}
    study = explained(columns, "linear", by="site", resample="bootstrap", repeats=3)
    [breakdown] = study.result.explanation.breakdowns
    calm, noisy = (level.estimates["mse"] for level in sorted(breakdown.levels, key=repr))
    assert calm.high < 10 < 60 < noisy.low
