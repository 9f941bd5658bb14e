"""pandas' own labels for rows and columns."""

import warnings

import numpy as np
import pandas as pd
import pytest

import outsample
from outsample import InputError, measures

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(60, 2)), columns=["a", "b"], index=RNG.permutation(60) + 100)
Y, W = (X["a"] > 0).astype(int).rename("y"), X["b"].abs().rename("w")
QUICK = {"learners": ["lda"], "effort": "quick", "threads": 1, "report": False}


@pytest.fixture(scope="module")
def study():
    return outsample.compare(X, Y, **QUICK)


CALLS = {
    "target": lambda y, w, study: outsample.preview(X, y),
    "weight": lambda y, w, study: outsample.preview(X.assign(y=Y), "y", weight=w),
    "group": lambda y, w, study: outsample.preview(X.to_numpy(), Y, group=w),
    "columns": lambda y, w, study: outsample.preview({"a": X["a"], "y": y}, "y"),
    "test": lambda y, w, study: study.test(X, y),
    "score": lambda y, w, study: outsample.score(X.assign(y=Y), "y", score="a", weight=w),
    "cross_validate": lambda y, w, study: outsample.cross_validate("lda", X, y),
    "cluster": lambda y, w, study: outsample.cluster(X, 2, truth=y),
    "Classifier": lambda y, w, study: outsample.Classifier(["lda"]).fit(X, y),
    "Regressor": lambda y, w, study: outsample.Regressor(["ridge"]).fit(X, w),
    "accuracy": lambda y, w, study: measures.accuracy(Y, y),
    "auc": lambda y, w, study: measures.auc(y, X),
    "rmse": lambda y, w, study: measures.rmse(Y, Y, weights=w),
    "ndcg": lambda y, w, study: measures.ndcg(Y, W, y),
}


@pytest.mark.parametrize("call", CALLS)
def test_the_same_labels_in_another_order_are_refused(study, call):
    with pytest.raises(InputError, match="same index in different orders"):
        CALLS[call](Y.sort_index(), W.sort_index(), study)


def test_the_labels_of_other_rows_are_refused():
    with pytest.raises(InputError, match="different indexes"):
        measures.accuracy(Y[:30], Y[30:])


def test_a_default_index_is_paired_by_position_with_a_warning():
    with pytest.warns(UserWarning, match="by position"):
        assert measures.accuracy(Y, pd.Series(Y.to_numpy())) == 1


def test_equal_labels_of_another_type_pass_without_a_word():
    with warnings.catch_warnings(action="error"):
        assert measures.accuracy(Y, Y.set_axis(Y.index.astype("Int64"))) == 1


def test_predictions_keep_the_index(study):
    found = study.predictions
    assert found["truth"].to_list() == Y[found["index"].to_list()].tolist()


def test_every_level_of_an_index_is_saved_with_the_predictions(tmp_path):
    days = pd.date_range("2024-01-01", periods=60, unit="s")
    index = pd.MultiIndex.from_arrays([[f"=p{n}" for n in range(60)], days], names=["row", "day"])
    table = X.assign(y=Y.mask(Y.index == 120)).set_axis(index)
    outsample.compare(table, "y", out=tmp_path / "s", **QUICK)
    found = outsample.load(tmp_path / "s").predictions
    assert len(found) == 59
    assert found.select("index_row", "day").rows() == index[found["row"].to_numpy() - 1].tolist()
    assert "'=p0," in (tmp_path / "s" / "predictions.csv").read_text()


def test_an_estimator_takes_numbered_columns_by_position():
    fitted = outsample.Classifier(["lda"], threads=1).fit(X.set_axis([1, 0], axis=1), Y)
    assert fitted.score(pd.DataFrame(X.to_numpy()), Y.to_numpy()) > 0.9


def test_numbered_columns_in_another_order_are_refused():
    study = outsample.compare(X.set_axis([1, 0], axis=1), Y, **QUICK)
    assert measures.accuracy(Y, study.model.predict(X.set_axis([1, 0], axis=1))) > 0.9
    for call in (study.model.predict, lambda rows: study.test(rows, Y)):
        with pytest.raises(InputError, match="to_numpy"):
            call(X.set_axis([0, 1], axis=1))
