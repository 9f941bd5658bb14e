"""The default SVM grid against libsvm, at the same tolerance. No case here is approximated.

With many classes libsvm counts votes and we compare margins, so a few rows may get another class.
"""

from functools import partial

from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from benchmarks.harness import against_grid_search
from benchmarks.tables import REGRESS, arrays
from outsample.learners.svm import SVM


def race(table, tolerance, **options):
    columns = arrays(table)[0].shape[1]
    peer, measure, prefix = SVC(), "accuracy", ""
    if table in REGRESS:
        peer = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
        measure, prefix = "mse", "regressor__"

    def translate(setting):
        return {f"{prefix}C": setting["C"], f"{prefix}gamma": setting["gamma_factor"] / columns}

    return against_grid_search(
        SVM(), peer, table, measure, tolerance, translate=translate, **options
    )


CASES = {
    "svm grid, saheart": partial(race, "saheart", 0.003),
    "svm grid, spam": partial(race, "spam", 0.002, one_fold=True),
    "svm grid, abalone": partial(race, "abalone", 0.002, one_fold=True),
    "svm grid, letter (10,000 rows)": partial(race, "letter", 0.02, rows=10_000, one_fold=True),
}
