"""Trees written for clarity: every split is tried, and every pruning is searched."""

import numpy as np


def risk(targets, weights):
    """Weighted squared error. On one-hot classes it is the Gini impurity."""
    return weights @ np.square(targets - np.average(targets, axis=0, weights=weights)).sum(axis=1)


def candidates(X):
    for column, values in enumerate(X.T):
        known = np.unique(values[~np.isnan(values)])
        for threshold in [-np.inf, *(known[:-1] + known[1:]) / 2]:
            for missing_right in (False, True):
                yield column, threshold, missing_right


def goes_right(X, column, threshold, missing_right):
    return np.where(np.isnan(X[:, column]), missing_right, X[:, column] > threshold)


def grow(X, targets, weights, leaf_rows=1):
    node = {"value": np.average(targets, axis=0, weights=weights), "risk": risk(targets, weights)}
    best = np.inf
    for split in candidates(X) if node["risk"] > 1e-12 else ():
        right = goes_right(X, *split)
        if min(right.sum(), (~right).sum()) >= leaf_rows:
            after = sum(risk(targets[side], weights[side]) for side in (right, ~right))
            if after < best - 1e-12:
                best, node["split"] = after, split
    if "split" in node:
        right = goes_right(X, *node["split"])
        node["sides"] = [grow(X[s], targets[s], weights[s], leaf_rows) for s in (~right, right)]
    return node


def prune(node, price):
    """The subtree whose risk plus `price` for each leaf is least, and that sum."""
    leaf = {"value": node["value"]}, node["risk"] + price
    if "split" not in node:
        return leaf
    sides, costs = zip(*(prune(side, price) for side in node["sides"]), strict=True)
    return leaf if leaf[1] <= sum(costs) else ({**node, "sides": sides}, sum(costs))


def predict(node, X):
    if "split" not in node:
        return np.tile(node["value"], (len(X), 1))
    left, right = (predict(side, X) for side in node["sides"])
    return np.where(goes_right(X, *node["split"])[:, None], right, left)
