import json

import numpy as np

from outsample.learners.cart import CART
from outsample.learners.trees.rules import rules
from outsample.storage.values import pack, unpack
from tests.learners.test_cart import fitted
from tests.tables import features, training


def tree_of(X, y, labels=(), **settings):
    return fitted(CART(**settings), training(X, y)).tree(X.names, labels)


def test_rules_name_thresholds_and_where_missing_values_go():
    X = features(np.array([1, 2, 3, 4, 5, 6, np.nan])[:, None])
    tree = tree_of(X, np.array([0, 0, 0, 1, 1, 0, 1]), ["no", "yes"], max_depth=2)
    assert rules(tree).splitlines() == [
        "x0 <= 3.5: no (100% of 3 rows)",
        "x0 > 3.5 or missing",
        "|   x0 <= 5.5 or missing: yes (100% of 3 rows)",
        "|   x0 > 5.5: no (100% of 1 row)",
    ]


def test_rules_name_only_the_levels_that_reach_them():
    codes = np.array([0, 1, 2, 0, 1, 2])[:, None]
    tree = tree_of(features(np.empty((6, 0)), codes), np.array([9.0, 1.0, 2.5])[codes[:, 0]])
    assert rules(tree).splitlines() == [
        "c0 in {level 0001, level 0002}",
        "|   c0 = level 0001: 1 (2 rows)",
        "|   c0 = level 0002: 2.5 (2 rows)",
        "c0 = level 0000: 9 (2 rows)",
    ]


def test_a_split_on_being_missing_says_so():
    tree = tree_of(features([[1], [2], [np.nan]]), np.array([0, 0, 1]), "ab")
    assert [child.condition for child in tree.children] == ["x0 is missing", "x0 is known"]


def test_a_tree_without_splits_is_one_rule():
    assert rules(tree_of(features([[1], [1]]), np.array([1.0, 2.0]))) == "always: 1.5 (2 rows)"


def test_the_deepest_tree_survives_storage():
    tree = tree_of(features(np.arange(300)[:, None]), np.arange(300) % 2, "ab")
    assert "|   " * 60 in rules(tree)
    assert rules(unpack(json.loads(json.dumps(pack(tree, {}))), {})) == rules(tree)
