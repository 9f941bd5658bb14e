import numpy as np
import pytest
from scipy.sparse import random_array

from outsample.data.loading import load_dataset
from outsample.data.roles import Roles

TABLE = """\
id,x,colour,ward,day,y
a1,1.5,red,B,13/01/2020,yes
a2,2.5,blue,A,14/01/2020,no
a3,n/a,green,A ,02/03/2020,
a4,4.5,red,,15/01/2020,yes
a5,5.5,blue,Z,,NA
a6,6.5,blue,B,16/01/2020,no
a7,7.5,red,,01/01/2020,
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


def test_rows_with_no_target_are_read_as_the_labelled_rows_were(path):
    dataset = load_dataset(path, "y", roles=Roles(group="ward", time="day", drop=["id"]))
    others = dataset.unlabelled
    assert others.row_numbers.tolist() == [3, 5, 7]
    assert others.table.features().names == dataset.features.names
    np.testing.assert_array_equal(others.table.values[0], [np.nan, 5.5, 7.5])
    assert others.table.values[1].tolist() == [-1, 0, 1]  # no labelled row is green
    assert others.groups.tolist() == [dataset.groups[1], -1, dataset.groups[2]]
    np.testing.assert_array_equal(others.time - dataset.time[0], [49, np.nan, -12])
    assert others.raw.columns[0].sample() == ["a3", "a5", "a7"]


def test_they_lose_columns_with_the_dataset_and_keep_their_rows(path):
    dataset = load_dataset(path, "y").without(["colour"]).take(np.arange(2))
    assert dataset.unlabelled.table.names == dataset.table.names
    assert len(dataset.unlabelled) == 3


@pytest.mark.parametrize("width", [5, 2_000])
def test_sparse_rows_and_a_target_beside_them(width):
    X = random_array((8, width), density=0.6, format="csr", rng=0)
    dataset = load_dataset(X, [0, 1, np.nan, 0, 1, np.nan, 0, 1])
    features = dataset.unlabelled.table.features()
    found = features.numbers if features.sparse is None else features.sparse.toarray()
    np.testing.assert_array_equal(found, X[[2, 5]].toarray())


def test_a_table_with_every_target_has_none():
    assert load_dataset(np.eye(4), [0, 1, 0, 1]).unlabelled is None


def with_target(cells):
    return load_dataset({"x": np.arange(len(cells)) % 7 / 2, "y": [*map(str, cells)]}, "y")


@pytest.mark.parametrize("word", ["unknown", "TBD", "to predict"])
def test_a_few_amounts_among_placeholders_are_no_classes(word):
    dataset = with_target([*range(100, 400, 10), *[word] * 90])
    assert (dataset.target.task, len(dataset), len(dataset.unlabelled)) == ("regress", 30, 90)


def test_codes_that_repeat_stay_classes_beside_a_common_word():
    assert len(with_target([*range(100, 400, 10)] * 3 + ["other"] * 200).target.labels) == 31


@pytest.mark.parametrize("cells", [("a", "b", "Unlabeled"), ("a", "b", "TBD"), (0, 1, "unknown")])
def test_words_for_no_label_are_missing(cells):
    dataset = with_target(cells * 10)
    assert (len(dataset.target.labels), len(dataset.unlabelled)) == (2, 10)


@pytest.mark.parametrize(
    ("cells", "doubted"),
    [
        (("a", "b", "unknown"), True),
        ((0, 1, -1, -1, -1), True),
        ((0, 1, 2, -1), True),
        ((0, 1, -1), False),
        ((1, -1, -1), False),
        (("known", "unknown"), False),
    ],
)
def test_a_class_that_may_mean_no_label_stays_with_a_note(cells, doubted):
    dataset = with_target(cells * 10)
    assert dataset.unlabelled is None
    assert ("missing_word" in [each.code for each in dataset.findings]) == doubted
