import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge

from outsample.views.sparse import sparse_columns
from outsample.views.steps import condensing
from outsample.views.steps.condensing import condensed
from outsample.views.steps.level_effects import level_effects
from outsample.views.steps.quantiles import normal_scores, skewness
from outsample.views.steps.selection import ranking
from tests.tables import features, training
from tests.texts import reviews, text_only, word_counts


def only_levels(codes):
    return features(np.empty((len(codes), 0)), codes[:, None], [codes.max() + 2])


def own_values(learn, X, y, **roles):
    return learn(training(X, y, **roles))[1].features.numbers[:, 0]


@pytest.mark.parametrize(
    ("learn", "X"), [(level_effects, only_levels(np.arange(200) // 2)), (condensed, reviews()[0])]
)
def test_a_rows_value_does_not_depend_on_the_labels_of_its_group(learn, X):
    y, groups = np.random.default_rng(0).normal(size=200), np.arange(200) % 20
    changed = y.copy()
    changed[groups == 3] = y[groups == 3][::-1]
    before, after = (own_values(learn, X, each, groups=groups) for each in (y, changed))
    np.testing.assert_allclose(before[groups == 3], after[groups == 3], atol=1e-6)
    assert np.abs(before - after).max() > 1e-3


def test_an_identifier_says_nothing_of_its_own_row():
    y = np.random.default_rng(0).integers(0, 2, 300)
    assert not own_values(level_effects, only_levels(np.arange(300)), y).any()


def test_level_effects_are_shrunk_as_the_true_variances_would_have_them():
    rng = np.random.default_rng(0)
    codes, true = np.arange(6000) % 1000, rng.normal(size=1000)
    y = 50 + true[codes] + 2 * rng.normal(size=6000)
    step, _ = level_effects(training(only_levels(codes), y))
    learned = step.apply(only_levels(np.arange(-1, 1001))).features.numbers[:, 0]
    best = (np.bincount(codes, y) / 6 - y.mean()) * 6 / (6 + 4)
    np.testing.assert_allclose(learned[1:-1], best, rtol=0.08)
    assert learned[0] == learned[-1] == 0  # missing and unseen


def test_levels_found_only_in_held_out_rows_do_not_make_a_category_large():
    X = features(np.empty((100, 0)), np.arange(100)[:, None] % 10, [500])
    assert level_effects(training(X, np.arange(100) % 2)) is None


def test_the_condensed_score_is_ridge_regression_and_topics_are_singular_vectors(monkeypatch):
    monkeypatch.setattr(condensing, "RIDGE_STEPS", 30)
    X, y = word_counts()
    train = training(X, y)
    step, _ = condensed(train)
    matrix = sparse_columns(train).apply(X).toarray()
    ridge = Ridge(np.sum(matrix**2) / 200, fit_intercept=False).fit(matrix, stats.zscore(y))
    np.testing.assert_allclose(step.scores[:, 0], ridge.coef_, atol=1e-3)
    found, best = np.linalg.norm(matrix @ step.topics, axis=0), np.linalg.svdvals(matrix)[:12]
    np.testing.assert_allclose(found, best, rtol=0.1)


def test_text_with_no_repeated_terms_condenses_to_zeros():
    step, train = condensed(training(text_only(["", "", "a"]), np.array([0, 1, 1])))
    assert not train.features.numbers.any()
    assert not step.apply(text_only(["anything"])).features.numbers.any()


@pytest.mark.parametrize("classes", [0, 3])
def test_features_are_ranked_by_scipys_p_values(classes):
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(120, 15)), rng.integers(0, np.arange(2, 12), (120, 10))
    y = rng.integers(0, 3, 120) if classes else rng.normal(size=120)

    def anova(values, groups):
        return stats.f_oneway(*(values[groups == group] for group in set(groups))).pvalue

    if classes:
        tables = (stats.contingency.crosstab(column, y).count for column in codes.T)
        p = [anova(x, y) for x in numbers.T] + [stats.chi2_contingency(t).pvalue for t in tables]
    else:
        p = [stats.pearsonr(x, y).pvalue for x in numbers.T] + [anova(y, c) for c in codes.T]
    np.testing.assert_array_equal(ranking(training(features(numbers, codes), y)), np.argsort(p))


def test_strong_features_stay_in_order_and_constant_ones_come_last():
    rng = np.random.default_rng(0)
    y = rng.normal(size=5000)
    X = y[:, None] + rng.normal(size=(5000, 3)) * [0.5, 0.1, 0.3]
    X = np.column_stack([np.ones(5000), X])
    assert ranking(training(X, y)).tolist() == [2, 3, 1, 0]


def test_only_skewed_columns_become_normal_scores_and_gaps_stay():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=101), rng.normal(size=101), np.arange(101) < 3])
    np.testing.assert_allclose(skewness(X), np.abs(stats.skew(X)) * [1, 1, 0])
    step, train = normal_scores(training(X, X[:, 1]))
    expected = stats.norm.ppf((stats.rankdata(X[:, 0]) - 0.5) / 101)
    np.testing.assert_allclose(train.features.numbers, np.column_stack([expected, X[:, 1:]]))
    new = step.apply(features([[np.nan, 0, 0], [1e9, 0, 0]])).features.numbers[:, 0]
    np.testing.assert_allclose(new, [np.nan, expected.max()])
