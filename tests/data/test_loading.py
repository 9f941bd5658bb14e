import numpy as np
import pandas as pd
import pytest

from outsample.data.answers import read_answers
from outsample.data.loading import load_dataset
from outsample.data.options import ReadOptions
from outsample.data.roles import Roles
from outsample.errors import InputError
from tests.studies import codes


def load(y, **keywords):
    return load_dataset({"x": np.arange(len(y)), "y": y}, "y", **keywords)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.repeat([1, 2, 3, 5, 6, 7], [70, 76, 17, 13, 9, 29]), "classify"),
        (np.repeat(np.arange(1, 27), 20), "classify"),
        ([0.5, 1.5] * 5, "classify"),
        (["01", "02", "03"] * 5, "classify"),
        (np.repeat(np.arange(9), [275, 246, 178, 84, 67, 27, 17, 4, 1]), "regress"),
        (np.random.default_rng(0).poisson(10, 4_000), "regress"),
        ([0.5, 1.5, 2.5] * 5, "regress"),
        ([3, 9, 4, 1, 7], "regress"),
        (["$1,200.50", "$13", "NA", "$7", "$9"], "regress"),
    ],
)
def test_the_task_is_inferred(y, task):
    assert load(y).target.task == task


@pytest.mark.parametrize(
    ("name", "target", "task"),
    [
        ("glass.csv", "type", "classify"),
        ("vowel_train.csv", "y", "classify"),
        ("zip_test.csv.gz", "digit", "classify"),
        ("abalone.csv", "rings", "regress"),
        ("biochemists.csv", "art", "regress"),
    ],
)
def test_the_task_of_real_tables_is_inferred(shared, name, target, task):
    assert load_dataset(shared / "data" / name, target).target.task == task


@pytest.mark.parametrize(
    ("y", "positive"),
    [
        (["Yes"] * 3 + ["No"], "Yes"),
        ([1, 1, 1, 0], "1"),
        (["+1", "+1", "+1", "-1"], "+1"),
        (["good"] * 3 + ["bad"], "bad"),
    ],
)
def test_the_positive_class_says_so_or_is_the_rarer(y, positive):
    target = load(y).target
    assert target.labels[target.positive] == positive


def test_a_named_positive_class_is_found_in_any_spelling_or_type():
    assert load([0.0, 1.0] * 2, positive="0").target.positive == 0
    assert load(["0", "1"] * 2, positive=0).target.positive == 0
    with pytest.raises(InputError, match='Did you mean "good"'):
        load(["good", "bad"] * 2, positive="god")


@pytest.mark.parametrize(
    "y",
    [
        np.array([10, 2] * 2, np.int16),
        np.array([1.0, 0.0] * 2),
        np.array([True, False] * 2),
        np.array(["10", "2"] * 2, object),
        pd.Categorical([10, 2] * 2),
    ],
)
def test_labels_come_back_in_their_own_type_and_in_numpys_order(y):
    dataset = load(y)
    assert dataset.target.classes.dtype == np.asarray(y).dtype
    assert dataset.target.classes.tolist() == np.unique(y).tolist()
    assert dataset.target.classes[dataset.y].tolist() == list(y)


@pytest.mark.parametrize(
    ("cells", "missing", "labels"),
    [
        ("007 045", (), ("007", "045")),
        ("None Mild", (), ("Mild", "None")),
        ("EU NA AS", (), ("AS", "EU", "NA")),
        ("EU NA AS", ("NA",), ("AS", "EU")),
        ("yes no NA ?", (), ("no", "yes")),
        ("yes no NA", ("",), ("NA", "no", "yes")),
        ("10 2 2.0 2 -", (), ("2", "10")),
    ],
)
def test_labels_in_a_file_keep_their_spelling(save, cells, missing, labels):
    path = save("x,y\n" + "".join(f"{n},{c}\n" for n, c in enumerate(cells.split() * 4)))
    assert load_dataset(path, "Y", options=ReadOptions(missing=missing)).target.labels == labels


def test_rows_without_a_target_or_a_weight_are_left_out_and_counted():
    table = {
        "x": range(7),
        "w": [1, 1, None, 0, 1, 2, 1],
        "y": ["a", "b", None, "c", "a", "b", "a"],
    }
    dataset = load_dataset(table, "y", roles=Roles(weight="w"))
    assert dataset.row_numbers.tolist() == [1, 2, 5, 6, 7]
    assert (dataset.target.labels, dataset.weights.tolist()) == (("a", "b"), [1, 1, 1, 2, 1])
    assert codes(dataset) == ["missing_target", "zero_weight"]


def test_roles_leave_the_features_except_time_and_by():
    rows = range(12)
    table = {
        "id": [f"p{n}" for n in rows],
        "g": [f"g{n % 3}" for n in rows],
        "t": [f"2020-01-{n + 1:02}" for n in rows],
        "junk": rows,
        "site": ["a", "b"] * 6,
        "y": [0.5 * n for n in rows],
    }
    roles = Roles(
        group="G", time="t", fold=np.arange(12) % 2, drop="junk", keep=["id"], by=["site"]
    )
    dataset = load_dataset(table, "y", roles=roles).take(np.array([4, 2]))
    assert dataset.table.names == ("id", "t", "site")
    assert dataset.features.names.categories == ("id", "site")
    assert (dataset.groups.tolist(), dataset.folds.tolist()) == ([1, 2], [0, 0])
    assert (dataset.time[0] - dataset.time[1], dataset.by.names, len(dataset.by)) == (
        2,
        ("site",),
        2,
    )
    assert dataset.without(["t"]).features.numbers.shape == (2, 0)


def test_five_rows_are_enough():
    assert len(load(["Banana", "Banana", "Orange", "Banana", "Orange"])) == 5


@pytest.mark.parametrize(
    ("y", "keywords", "message"),
    [
        (["a"] * 5, {}, "only one class"),
        (["a", "b", "a"], {}, "too few rows"),
        ([None] * 5, {}, "nothing in it"),
        (list("abcde"), {}, "every row has a different"),
        (list("ababa"), {"task": "regress"}, "needs numbers"),
        (list("ababa"), {"task": "classification"}, 'Did you mean "classify"'),
        ([2.5] * 5, {"task": "regress"}, "2.5 in every row"),
        (list("abcabc"), {"positive": "a"}, "needs two classes"),
        (np.arange(1_500) // 1.1, {"task": "classify"}, "1,000 classes"),
        (list("abab"), {"roles": Roles(weight=[1, -1, 1, 1])}, "first in row 2"),
        (list("abab"), {"roles": Roles(weight=[0] * 4)}, "weight of zero"),
        (list("abab"), {"roles": Roles(group=[1, 2])}, "has 2 values"),
        (list("abab"), {"roles": Roles(group="y")}, "both the target and the group"),
        (list("abab"), {"roles": Roles(time=[1, 2, None, 4])}, "first in row 3"),
        (list("abab"), {"roles": Roles(drop=["x"])}, "no column left"),
    ],
)
def test_an_unusable_table_gets_a_clear_error(y, keywords, message):
    with pytest.raises(InputError, match=message):
        load(y, **keywords)


def test_predicted_labels_share_the_truths_class_list(save):
    answers = read_answers(save("t,p,s\n1,1.0,0.5\n0,0.0,\n,1,2\n0,2,3\n"), "t", ["p"], ["s"])
    assert answers.target.labels == ("0", "1", "2")
    assert (answers.y.tolist(), answers.predicted["p"].tolist()) == ([1, 0, 0], [1, 0, 2])
    np.testing.assert_array_equal(answers.scores["s"], [0.5, np.nan, 3])


def test_a_positive_class_may_occur_only_among_the_predictions():
    answers = read_answers({"t": ["no", "no"], "p": ["no", "yes"]}, "t", ["p"], positive="yes")
    assert (answers.target.labels, answers.target.positive) == (("no", "yes"), 1)
