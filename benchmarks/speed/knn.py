"""The default kNN grid. Rows at equal distances are why scores on `letter` may differ a little."""

from functools import partial

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from benchmarks.harness import against_grid_search
from outsample.learners.knn import KNN

classify = partial(against_grid_search, KNN(), KNeighborsClassifier(), measure="accuracy")
regress = partial(against_grid_search, KNN(), KNeighborsRegressor(), measure="mse")

CASES = {
    "knn grid, saheart": partial(classify, "saheart", tolerance=1e-9),
    "knn grid, letter": partial(classify, "letter", tolerance=2e-3, one_fold=True),
    "knn grid, california_housing": partial(
        regress, "california_housing", tolerance=1e-6, one_fold=True
    ),
}
