"""The columns that are made without labels, against dense matrices."""

import numpy as np
import pytest

import outsample
from outsample.data.reading import read_table
from outsample.views.links.smoothing import ALPHA
from outsample.views.standard import softened
from tests.graphs import linked, members


def adjacency(links, rows):
    matrix = np.zeros((rows, rows))
    for start, stop, *weight in links.iter_rows():
        matrix[int(start[1:]), int(stop[1:])] += weight[0] if weight else 1
    return matrix


def smoother(both):
    """Each row's weights over all rows, which sum to 1."""
    scales = 1 / np.sqrt(both.sum(axis=1))
    reach = np.linalg.inv(np.eye(len(both)) - ALPHA * both * scales * scales[:, None])
    return reach / reach.sum(axis=1, keepdims=True)


def columns(table, links):
    features = linked(table, links, run=outsample.preview).dataset.features
    nodes, smoothed = features.nodes, features.nodes.prepared.smoothed
    found = np.hstack(smoothed.columns(features, nodes.graph, nodes.neighbours()))
    return dict(zip(smoothed.names, found.T, strict=True)), nodes.places, smoothed


def test_degrees_and_means_follow_direction_and_weight_and_take_in_unlabelled_rows():
    table, _, links = members()
    links = links.with_columns(amount=np.random.default_rng(0).integers(1, 9, len(links)))
    found, rows, _ = columns(table["member", "age", "kind"], links)
    matrix = adjacency(links, len(table)) / links["amount"].median()
    both, age = matrix + matrix.T, table["age"].to_numpy()
    age, mean = softened((age - age.mean()) / age.std()), both / both.sum(axis=1, keepdims=True)
    exact = {
        "log links out": np.log1p((matrix > 0).sum(axis=1)),
        "log links in": np.log1p((matrix > 0).sum(axis=0)),
        "log weight of links out": np.log1p(matrix.sum(axis=1)),
        "log weight of links in": np.log1p(matrix.sum(axis=0)),
        "age in linked rows": mean @ age,
    }
    assert found.keys() == {*exact, "age nearby"}
    for name, values in exact.items():
        np.testing.assert_allclose(found[name], values[rows], atol=1e-5)
    np.testing.assert_allclose(found["age nearby"], (mean @ smoother(both) @ age)[rows], atol=0.01)


def test_words_become_the_leading_axes_of_their_smoothed_matrix():
    table, whole, links = members(classes=3)
    found, _, smoothed = columns(table["member", "bio", "kind"], links)
    words = smoothed.topics.view.apply(read_table(whole[["bio"]]).features()).toarray()
    matrix = adjacency(links, len(table))
    dense = smoother(np.maximum(matrix, matrix.T)) @ words
    axes = np.linalg.svd(dense - dense.mean(axis=0), full_matrices=False).Vh[:2]
    assert np.abs(axes @ smoothed.topics.directions[:, :2]) == pytest.approx(np.eye(2), abs=0.05)
    assert len(found) < 20 < words.shape[1]
