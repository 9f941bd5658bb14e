import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from outsample.data.loading import load_dataset, read_labelled
from outsample.data.options import ReadOptions
from outsample.data.roles import Roles
from outsample.errors import InputError
from outsample.storage.values import pack, unpack
from tests.data.helpers import contents, days
from tests.studies import codes

TRAINING = {
    "id": [f"private{n}" for n in range(12)],
    "zone": ["007", "045", "120"] * 4,
    "price": ["1,5", "2,25", "-9"] * 4,
    "day": ["31/01/2024", "01/02/2024"] * 6,
    "ok": ["TRUE", "FALSE"] * 6,
    "w": [1, 2] * 6,
    "y": ["AA", "Aa"] * 6,
}
ROW = {"zone": "120", "price": "1,234", "day": "03/04/2024", "ok": "TRUE"}


@pytest.fixture(scope="module")
def schema():
    options = ReadOptions(missing=["-9"])
    stored = pack(load_dataset(TRAINING, "y", roles=Roles(weight="w"), options=options).schema, {})
    assert "private" not in json.dumps(stored)
    return unpack(json.loads(json.dumps(stored)), {})


@pytest.mark.parametrize("make", [dict, pd.Series, lambda row: pd.DataFrame([row])])
def test_one_row_is_read_in_the_training_tables_styles(schema, make):
    table = schema.read(make(dict(reversed(ROW.items())) | {"extra": 1}))
    found = contents(table)
    assert [found[name][1] for name in ROW] == [["120"], [1.234], days("2024-04-03"), ["TRUE"]]
    assert codes(table) == []


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        ("zone", 7, "007"),
        ("zone", "45.0", "045"),
        ("ok", True, "TRUE"),
        ("ok", 0, "FALSE"),
        ("day", "2024-04-03", days("2024-04-03")[0]),
        ("price", "1.5", 1.5),
        ("price", "-9", None),
        *((name, None, None) for name in ROW),
    ],
)
def test_other_spellings_and_empty_cells_are_understood(schema, name, cell, expected):
    assert contents(schema.read(ROW | {name: cell}))[name][1] == [expected]


def test_an_unseen_level_is_the_same_as_a_missing_one(schema):
    unseen, missing = schema.read(ROW | {"zone": "999"}), schema.read(ROW | {"zone": None})
    np.testing.assert_array_equal(unseen.features().codes, missing.features().codes)
    assert (codes(unseen), codes(missing)) == (["unseen_level"], [])


def test_a_departure_from_the_training_style_is_reported(schema):
    rows = [ROW, ROW | {"price": "2.5", "day": "12/25/2024"}]
    assert codes(schema.read(rows)) == ["ambiguous_number", "ambiguous_date"]


def test_a_missing_feature_is_named(schema):
    with pytest.raises(InputError, match=r'needs: "price"\.\n  Did you mean "prise"'):
        schema.read({name.replace("price", "prise"): cell for name, cell in ROW.items()})


def test_one_column_never_stands_in_for_another():
    schema = load_dataset({"a": range(4), "A": range(4), "y": [0, 1] * 2}, "y").schema
    with pytest.raises(InputError, match='needs: "A"'):
        schema.read({"a": 1})


def test_new_labels_extend_the_class_list_and_rare_known_ones_stay_apart(schema):
    labels = ["AA"] * 30 + ["Aa", "BB", None]
    dataset = read_labelled(schema, [ROW | {"y": label, "w": 2} for label in labels])
    assert (dataset.target.labels, dataset.y[-3:].tolist()) == (("AA", "Aa", "BB"), [0, 1, 2])
    assert set(dataset.weights) == {2}
    assert set(codes(dataset)) == {"missing_target", "unseen_class"}


def test_arrays_are_matched_by_position():
    X = np.random.default_rng(0).random((6, 2))
    unnamed = load_dataset(X, [0, 1] * 3).schema
    named = load_dataset(pd.DataFrame(X, columns=["p", "q"]), [0, 1] * 3).schema
    for schema, rows in ((unnamed, X), (named, X), (unnamed, pd.DataFrame(X, columns=["p", "q"]))):
        np.testing.assert_array_equal(schema.read(rows).features().numbers, X)
    with pytest.raises(InputError, match="has 1 column; the model needs 2"):
        named.read(X[:, :1])


@pytest.mark.parametrize("width", [5, 1_500])
def test_sparse_rows_are_read_like_dense_ones(width):
    X = sparse.random(20, width, 0.5, format="csr", rng=0)
    schema = load_dataset(X, [0, 1] * 10).schema
    for rows in (X, X.toarray()):
        features = schema.read(rows).features()
        found = features.numbers if features.sparse is None else features.sparse.toarray()
        np.testing.assert_array_equal(found, X.toarray())
    with pytest.raises(InputError, match="the model needs"):
        schema.read(X[:, :3])
