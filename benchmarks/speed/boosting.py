"""Boosting and naive Bayes against `GridSearchCV`.

Both sides grow their trees with LightGBM, so boosting can gain only what the shorter fits cost.
"""

from functools import partial

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.naive_bayes import GaussianNB

from benchmarks.harness import against_grid_search
from outsample.learners import Boosting, NaiveBayes
from outsample.learners.boosting import LONGEST_STEP

ALIKE = {"n_jobs": 1, "verbosity": -1, "force_col_wise": True, "subsample_freq": 1}


def boosting(table, estimator, measure, tolerance, **options):
    """The two draw different rows, columns and thresholds, so they agree only within noise."""
    return against_grid_search(
        Boosting(),
        estimator.set_params(**ALIKE),
        table,
        measure,
        tolerance,
        scaled=False,
        **options,
    )


def naive_bayes(table, tolerance):
    """scikit-learn divides variances by n, and we by n − 1."""
    return against_grid_search(NaiveBayes(), GaussianNB(), table, "accuracy", tolerance)


CASES = {
    "boosting, saheart": partial(
        boosting, "saheart", LGBMClassifier(max_delta_step=LONGEST_STEP), "log_loss", 0.05
    ),
    "boosting, california_housing": partial(
        boosting, "california_housing", LGBMRegressor(), "mse", 0.1, one_fold=True
    ),
    "naive_bayes, saheart": partial(naive_bayes, "saheart", 0.005),
    "naive_bayes, letter": partial(naive_bayes, "letter", 0.001),
}
