import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from outsample import Classifier, Regressor
from tests.tables import frame


@parametrize_with_checks([Classifier(["lda"], folds=3), Regressor(["ridge"], folds=3)])
def test_scikit_learns_own_checks_pass(estimator, check):
    check(estimator)


def test_a_frame_with_categories_and_gaps_needs_no_preparation():
    table = pd.DataFrame(frame(200))
    scores = cross_val_score(
        Classifier(["logistic"]), table.drop(columns="y"), table["y"], scoring="roc_auc", cv=2
    )
    assert scores.min() > 0.9
