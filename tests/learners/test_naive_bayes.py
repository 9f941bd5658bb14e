import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.preprocessing import StandardScaler

from outsample.learners.naive_bayes import NaiveBayes
from tests.tables import features, mixed, predictions, rows, training
from tests.texts import reviews, word_counts


def probabilities(train, test, **settings):
    return softmax(predictions(NaiveBayes(**settings), train, rows(test)), axis=-1)


@pytest.mark.parametrize("laplace", [0, 1])
def test_it_gives_the_probabilities_of_e1071(shared, laplace):
    frame = pd.read_csv(shared / "data/german_credit.csv")
    y = (frame.pop("class") == "good").to_numpy(int)
    numbers = frame.select_dtypes("number")
    codes = [pd.factorize(frame[name])[0] for name in frame if name not in numbers]
    X = features(numbers, np.column_stack(codes))
    train = training(X.take(np.arange(700)), y[:700])
    ours = probabilities(train, X.take(np.arange(700, 1000)), alpha=laplace, var_smoothing=0)
    theirs = pd.read_csv(shared / f"reference/naive_bayes_german_laplace{laplace}.csv")
    np.testing.assert_allclose(ours[0, :, 1], theirs["probability_good"], atol=1e-8)


def test_it_equals_a_product_over_the_values_present():
    X, y = mixed(classes=3)
    expected = np.tile(np.bincount(y) / len(y), (len(y), 1))
    for label in range(3):
        for column in X.numbers.T:
            own = column[y == label]
            density = norm.pdf(column, np.nanmean(own), np.nanstd(own, ddof=1))
            expected[:, label] *= np.nan_to_num(density, nan=1.0)
        for column in X.codes.T:
            counts = np.bincount(column[(y == label) & (column >= 0)], minlength=column.max() + 1)
            shares = (counts + 0.5) / (counts + 0.5).sum()
            expected[:, label] *= np.where(column < 0, 1.0, shares[column])
    ours = probabilities(training(X, y), X, alpha=0.5, var_smoothing=0)[0]
    np.testing.assert_allclose(ours, expected / expected.sum(axis=1, keepdims=True), atol=1e-9)


def test_smoothing_means_what_it_does_in_scikit_learn_after_scaling():
    X, y = mixed(size=4000)
    numbers = X.numbers[:, :3]
    scaled = StandardScaler().fit_transform(numbers)
    theirs = GaussianNB(var_smoothing=0.5).fit(scaled, y).predict_proba(scaled)
    ours = probabilities(training(numbers, y), numbers, var_smoothing=0.5)[0]
    np.testing.assert_allclose(ours, theirs, atol=1e-3)  # it divides by n, and we by n − 1


def test_weighted_categories_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    codes, y, weights = rng.integers(0, 4, (90, 3)), rng.integers(0, 3, 90), rng.gamma(2, size=90)
    X = features(np.empty((90, 0)), codes)
    theirs = CategoricalNB(alpha=2).fit(codes, y, weights / weights.mean()).predict_proba(codes)
    ours = probabilities(training(X, y, weights=weights), X, alpha=2)[0]
    np.testing.assert_allclose(ours, theirs)


def test_sparse_counts_are_multinomial():
    X, y = word_counts()
    theirs = MultinomialNB(alpha=0.3).fit(X.sparse, y).predict_proba(X.sparse)
    np.testing.assert_allclose(probabilities(training(X, y), X, alpha=0.3)[0], theirs)


def test_a_text_column_alone_is_enough():
    (X, y), (test, truth) = reviews(), reviews(seed=1)
    assert (probabilities(training(X, y), test)[0].argmax(axis=1) == truth).mean() > 0.95


def test_a_constant_column_says_nothing_even_about_a_class_of_one_row():
    X = np.random.default_rng(0).normal(size=(21, 2))
    y = np.array([0, 1] * 10 + [2])
    padded = np.column_stack([X, np.full(21, 7.0)])
    np.testing.assert_allclose(
        probabilities(training(padded, y), padded), probabilities(training(X, y), X)
    )
