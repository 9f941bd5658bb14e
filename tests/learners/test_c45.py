import io
import json
import re

import numpy as np
import pytest
from scipy.io import arff
from scipy.stats import beta, entropy
from sklearn.model_selection import RepeatedStratifiedKFold

from outsample.data.features import Features, Names
from outsample.kernels.multiway import expected_errors
from outsample.learners.c45 import C45
from outsample.learners.trees.multiway import LEAF
from outsample.learners.trees.rules import rules
from tests.learners.test_cart import fitted
from tests.tables import features, mixed, predictions, rows, training

SAME_TREE = ["weather.nominal", "weather.numeric", "contact-lenses", "iris", "labor", "vote"]
OTHERS = ["soybean", "credit-g", "segment-challenge"]


def weka_table(shared, name):
    text = (shared / f"data/arff/{name}.arff").read_text()
    data, meta = arff.loadarff(io.StringIO(re.sub(r", +", ",", text).replace("'", '"')))
    numbers = [name for name in meta if meta[name][0] == "numeric"]
    *categories, _ = levels = {name: meta[name][1] for name in meta if name not in numbers}
    codes = np.array(
        [
            [(*known, "?").index(cell.decode()) for cell in data[name]]
            for name, known in levels.items()
        ]
    ).T
    codes[codes == list(map(len, levels.values()))] = -1
    *known, labels = levels.values()
    names = Names(
        tuple(name.strip('"') for name in numbers),
        tuple(name.strip('"') for name in categories),
        tuple(known),
    )
    matrix = np.array([data[name] for name in numbers]).reshape(-1, len(data)).T.copy()
    return Features(names, matrix, codes[:, :-1].astype(np.int32, "C")), codes[:, -1], labels


def paths_to_leaves(text):
    """Printed rules as a set that does not depend on the order of branches."""
    above, found = [], set()
    for line in text.strip().splitlines():
        condition, _, answer = line.replace("|   ", "").partition(": ")
        above[line.count("|   ") :] = [condition.casefold()]
        if answer:
            weight = re.search(r"\((?:\S+% of )?([\d.]+)", answer)[1]
            found.add((*above, answer.split(" (")[0], round(float(weight) + 0.05)))
    return found


@pytest.mark.parametrize("name", SAME_TREE)
def test_it_grows_the_tree_of_j48(shared, name):
    X, y, labels = weka_table(shared, name)
    ours = rules(fitted(C45(), training(X, y)).tree(X.names, labels))
    printed = (shared / "reference/j48_trees.txt").read_text()
    theirs = printed.split(f"== {name}.arff ==")[1].split("==")[0]
    assert paths_to_leaves(ours) == paths_to_leaves(theirs)


@pytest.mark.parametrize("name", SAME_TREE + OTHERS)
def test_it_fits_as_many_training_rows_as_j48(shared, name):
    X, y, _ = weka_table(shared, name)
    right = predictions(C45(), training(X, y), rows(X))[0].argmax(axis=1) == y
    reference = json.loads((shared / "reference/j48.json").read_text())[name]
    assert right.sum() == reference["train_correct"]


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("name", ["vote", *OTHERS])
def test_it_is_within_two_points_of_j48_on_held_out_rows(shared, name):
    X, y, _ = weka_table(shared, name)
    right, folds = 0, RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0)
    for train, test in folds.split(y, y):
        scores = predictions(C45(), training(X.take(train), y[train]), rows(X.take(test)))
        right += (scores[0].argmax(axis=1) == y[test]).sum()
    reference = json.loads((shared / "reference/j48.json").read_text())[name]
    assert right / 5 / len(y) == pytest.approx(reference["cv_accuracy"], abs=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_the_root_has_the_best_gain_ratio_among_gains_above_the_average(seed):
    rng = np.random.default_rng(seed)
    codes, weights = rng.integers(0, [2, 3, 5, 9], (400, 4)), rng.uniform(0.5, 2, 400)
    y = np.choose(rng.choice(4, 400, p=rng.dirichlet([9] * 4)), (codes % 3).T)
    codes[rng.random(codes.shape) < [0, 0.2, 0.1, 0]] = -1
    gains, ratios = [], []
    for column in codes.T:
        counts = np.zeros((column.max() + 2, 3))  # the last row is for missing values
        np.add.at(counts, (column, y), weights)
        sizes, known = counts.sum(axis=1), counts[:-1]
        after = sizes[:-1] @ entropy(known, axis=1, base=2)
        gains.append((known.sum() * entropy(known.sum(axis=0), base=2) - after) / sizes.sum())
        ratios.append(gains[-1] / entropy(sizes, base=2))
    best = np.argmax(np.where(gains >= np.mean(gains) - 1e-3, ratios, 0))
    X = features(np.empty((400, 0)), codes)
    root = fitted(C45(confidence=0.5), training(X, y, weights=weights)).tree(X.names, "abc")
    assert root.children[0].condition == f"c{best} = level 0000"


def test_a_row_with_a_missing_value_is_shared_among_the_branches():
    X = np.repeat([0, 1, np.nan], [30, 10, 4])[:, None]
    scores = predictions(
        C45(), training(X, np.repeat([0, 1, 1], [30, 10, 4])), rows(X[[0, 30, 40]])
    )
    np.testing.assert_allclose(scores[0, :, 1], [3 / 33, 1, 14 / 44])


@pytest.mark.parametrize(("right", "wrong"), [(6, 0), (1, 0), (15, 1), (80, 20), (600, 400)])
def test_a_leafs_expected_errors_are_near_the_exact_binomial_limit(right, wrong):
    errors = expected_errors(LEAF, np.array([[right, wrong]], float), 0.25, 0.6744897501960817)
    exact = (right + wrong) * beta.ppf(0.75, wrong + 1, right)
    assert errors == pytest.approx(exact, abs=0.1 if wrong else 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_each_confidence_of_one_fit_equals_its_own_fit_and_loses_no_row(seed):
    X, y = mixed(400, classes=4, seed=seed)
    train, learner = training(X, y), C45(confidence=[0.001, 0.1, 0.5])
    model = fitted(learner, train)
    for index, setting in enumerate(learner.given_grid()):
        tree = model.pick(index).tree(X.names, "abcd")
        assert tree == fitted(C45(**setting), train).tree(X.names, "abcd")
        nodes = [tree]
        for node in nodes:
            nodes += node.children
        assert sum(node.weight for node in nodes if not node.children) == pytest.approx(400, 1e-4)


def test_a_category_of_many_levels_is_split_in_two():
    codes = np.arange(600)[:, None] % 100
    X = features(np.empty((600, 0)), codes)
    tree = fitted(C45(), training(X, codes[:, 0] % 2)).tree(X.names, "ab")
    assert [child.shares for child in tree.children] == [(1, 0), (0, 1)]
