import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import outsample
from outsample import InputError


def people(size=30, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "income": rng.normal(5e4, 1e4, size),
            "age": rng.normal(40, 10, size),
            "town": rng.choice(["Ayr", "Bath", "Cork"], size),
        }
    )


def test_an_array_is_taken_as_it_is():
    points = [[0, 0], [1000, 1], [990, 50]]
    distances, indices = outsample.nearest(points, np.array([[1000, 4]], np.float32), k=2)
    assert indices.tolist() == [[1, 2]]
    assert distances[0, 0] == 3


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_tables_are_encoded_with_the_scales_of_the_first(distance):
    table, other = people(), people(8, seed=1).assign(age=lambda frame: 3 * frame.age)
    both = pd.get_dummies(pd.concat([table, other])).to_numpy(float, copy=True)
    both[:, :2] = (both[:, :2] - both[:30, :2].mean(axis=0)) / both[:30, :2].std(axis=0)
    expected = cdist(both[30:], both[:30], distance)
    reordered = other[["town", "age", "income"]]
    distances, indices = outsample.nearest(table, reordered, k=3, distance=distance, threads=2)
    np.testing.assert_array_equal(indices, np.argsort(expected)[:, :3])
    np.testing.assert_allclose(distances, np.sort(expected)[:, :3])


def test_a_row_with_a_gap_finds_its_copy_and_not_itself():
    table = people()
    table.loc[0, "age"] = np.nan
    distances, indices = outsample.nearest(pd.concat([table, table[:1]]), k=1)
    assert (indices[0, 0], indices[30, 0], distances[0, 0]) == (30, 0, 0)


def test_a_dropped_column_does_not_count_and_may_be_absent():
    table = people()
    without = table.drop(columns="income")
    for other in (table, without):
        found = outsample.nearest(table, other, drop="income")
        np.testing.assert_array_equal(found, outsample.nearest(without, without))


def test_text_is_compared_by_topic():
    themes = ["the cat sat on a warm mat near door", "stocks fell as banks cut their rates again"]
    table = {"note": [f"{themes[row % 2]} {row}" for row in range(40)]}
    with pytest.warns(UserWarning, match="topics"):
        _, indices = outsample.nearest(table, {"note": themes}, k=3, kind={"note": "text"})
    assert (indices % 2).tolist() == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": np.eye(3), "k": 3}, "only 2 rows"),
        ({"table": np.eye(3), "to": np.eye(3), "k": 4}, "only 3 rows"),
        ({"table": np.eye(3), "k": 0}, "k cannot be 0"),
        ({"table": np.eye(3), "k": 1.5}, "k cannot be 1.5"),
        ({"table": np.ones((20_000, 1)), "k": 19_000}, "in all"),
        ({"table": np.eye(9), "to": np.eye(2)}, "9 columns, but the queries have 2"),
        ({"table": np.eye(9), "to": np.ones(9)}, "reshape"),
        ({"table": np.eye(9), "to": people()}, "not a dense array"),
        ({"table": sparse.eye_array(9)}, "not a dense array"),
        ({"table": np.diag([1, np.nan]), "k": 1}, r"nan at position \[1, 1\]"),
        ({"table": np.ma.masked_equal(np.eye(9), 1)}, r"nan at position \[0, 0\]"),
        ({"table": np.eye(9), "drop": "x0"}, "taken as it is"),
        ({"table": np.eye(9), "distance": "euclidian"}, 'Did you mean "euclidean"'),
        ({"table": people(), "to": people().rename(columns={"age": "years"})}, '"age".*"years"'),
        ({"table": people(), "to": people().assign(pets=1)}, 'adds "pets"'),
        ({"table": people(), "drop": ["agee"]}, 'Did you mean "age"'),
        ({"table": {"same": [1] * 9}}, "no column to measure"),
    ],
)
def test_bad_input_is_a_clear_error(arguments, message):
    with pytest.raises(InputError, match=message):
        outsample.nearest(**arguments)


@pytest.mark.parametrize("scale", [1e200, 1e-200])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
def test_the_scale_of_the_numbers_changes_no_neighbour(scale, distance):
    table = people()
    found = outsample.nearest(table.assign(age=table.age * scale), distance=distance)
    np.testing.assert_allclose(found, outsample.nearest(table, distance=distance))

    points = np.random.default_rng(0).normal(size=(300, 20))
    expected, neighbours = outsample.nearest(points, distance=distance)
    distances, indices = outsample.nearest(points * scale, distance=distance)
    np.testing.assert_array_equal(indices, neighbours)
    np.testing.assert_allclose(distances, expected * (1 if distance == "cosine" else scale))


def test_one_huge_point_leaves_the_others_their_neighbours():
    points = np.random.default_rng(0).normal(size=(300, 20))
    found = outsample.nearest(np.vstack([points, np.full(20, 1e200)]))
    np.testing.assert_allclose(np.array(found)[:, :-1], outsample.nearest(points))


def test_a_row_counter_does_not_count():
    table = people()
    numbered = table.assign(ID=range(1, 31))
    with pytest.warns(UserWarning, match='"ID"'):
        found = outsample.nearest(numbered, numbered[:5])
    np.testing.assert_array_equal(found, outsample.nearest(table, table[:5]))
