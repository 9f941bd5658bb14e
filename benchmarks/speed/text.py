"""The SMS table: our grids against the same ones over a scikit-learn TF-IDF pipeline."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import FeatureUnion, Pipeline

import outsample
from benchmarks.harness import Race, folds_of, timed
from benchmarks.tables import path_of
from outsample.learners import Logistic, NaiveBayes
from outsample.views.text import FEWEST_ROWS, ROW_LENGTH


def tf_idf():
    """The same columns as ours."""
    vectoriser = partial(TfidfVectorizer, min_df=FEWEST_ROWS, sublinear_tf=True)
    parts = {
        "words": vectoriser(token_pattern=r"\w+", ngram_range=(1, 2)),
        "characters": vectoriser(analyzer="char_wb", ngram_range=(2, 4)),
    }
    return FeatureUnion(list(parts.items()), transformer_weights=dict.fromkeys(parts, ROW_LENGTH))


def against_pipeline(learner, estimator, tolerance):
    frame = pd.read_csv(path_of("sms_spam"), keep_default_na=False)
    y = (frame["label"] == "spam").to_numpy(int)
    folds = folds_of(frame, y)
    grid, ours = timed(
        lambda: outsample.cross_validate(
            learner, frame[["text"]], y, folds=folds, measure="accuracy", threads=1
        )
    )
    candidates = [
        {f"model__{name}": [value] for name, value in setting.items()} for setting in grid.settings
    ]
    pipeline = Pipeline([("tf_idf", tf_idf()), ("model", estimator)])
    search = GridSearchCV(pipeline, candidates, cv=folds[:1], refit=False, error_score="raise")
    _, theirs = timed(lambda: search.fit(frame["text"], y))
    gap = np.abs(grid.scores[:, 0] - search.cv_results_["mean_test_score"]).max()
    best = grid.scores.mean(axis=1).max()
    answers = f"{len(candidates)} settings, accuracy within {gap:.2g}, the best {best:.2%}"
    return Race(ours, "GridSearchCV (one fold × 5)", 5 * theirs, answers, bool(gap <= tolerance))


CASES = {
    "naive_bayes, sms_spam": partial(against_pipeline, NaiveBayes(), MultinomialNB(), 0.001),
    "logistic, sms_spam": partial(against_pipeline, Logistic(), LogisticRegression(), 0.003),
}
