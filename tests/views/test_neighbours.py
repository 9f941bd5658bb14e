import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from outsample.views import neighbours
from outsample.views.neighbours import Cells, Exhaustive, KDTree, Scan, nearest

ROUTES = {
    "exhaustive": lambda points, queries, k, squared: Exhaustive(points, squared),
    "scan": lambda points, queries, k, squared: Scan(points, k, squared),
    "cells": lambda points, queries, k, squared: (
        Cells(points, k) if squared else Scan(points, k, squared)
    ),
    "tree": lambda points, queries, k, squared: KDTree(points, squared),
}
TABLES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "large offset": lambda rng, size: rng.normal(size=size) + 1e9,
    "distant clumps": lambda rng, size: rng.normal(size=size) + 1e7 * rng.integers(0, 3, size),
    "ties": lambda rng, size: rng.integers(0, 3, size).astype(float),
    "near ties": lambda rng, size: rng.integers(0, 3, size) + 1e-9 * rng.normal(size=size),
    "one point": lambda rng, size: np.full(size, 0.1),
    "sorted": lambda rng, size: np.sort(rng.normal(size=size), axis=0),
    "tiny": lambda rng, size: rng.normal(size=size) * 1e-22,
    "huge": lambda rng, size: rng.normal(size=size) * 1e60,
    "sentinels": lambda rng, size: np.where(rng.random(size) < 0.1, 1e300, rng.normal(size=size)),
}


def brute_force(points, queries, k, metric="euclidean"):
    lengths = np.zeros((len(queries), len(points)))
    with np.errstate(over="ignore"):
        for column in range(points.shape[1]):
            gaps = np.abs(queries[:, [column]] - points[:, column])
            lengths += gaps if metric == "manhattan" else gaps**2
    indices = np.argsort(lengths, axis=1, kind="stable")[:, :k]
    lengths = np.take_along_axis(lengths, indices, axis=1)
    return (lengths if metric == "manhattan" else np.sqrt(lengths)), indices


@pytest.fixture(params=ROUTES)
def each_route(request, monkeypatch):
    monkeypatch.setattr(neighbours, "_searcher", ROUTES[request.param])
    monkeypatch.setattr(neighbours, "TILE_POINTS", 100)
    monkeypatch.setattr(neighbours, "TILE_PAIRS", 4000)
    monkeypatch.setattr(neighbours, "CELL_POINTS", 40)


@pytest.mark.usefixtures("each_route")
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("table", TABLES)
def test_every_route_equals_a_float64_brute_force(table, metric):
    rng = np.random.default_rng(0)
    for size, columns, k in [(1801, 3, 4), (333, 20, 1), (50, 1, 50), (1, 2, 1)]:
        points, queries = (TABLES[table](rng, (count, columns)) for count in (size, 45))
        found, expected = (
            nearest(points, queries, k, metric),
            brute_force(points, queries, k, metric),
        )
        np.testing.assert_array_equal(found[1], expected[1])
        np.testing.assert_array_equal(found[0], expected[0])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(("size", "columns"), [(2500, 2), (300, 45)])
def test_distances_agree_with_scipy(metric, size, columns):
    rng = np.random.default_rng(1)
    points, queries = rng.normal(size=(size, columns)), rng.normal(size=(400, columns))
    everything = cdist(queries, points, metric.replace("manhattan", "cityblock"))
    distances, indices = nearest(points, queries, 5, metric)
    np.testing.assert_allclose(distances, np.sort(everything)[:, :5], atol=1e-12)
    np.testing.assert_allclose(distances, np.take_along_axis(everything, indices, 1), atol=1e-12)


def test_copies_of_a_wide_row_tie_exactly():
    rng = np.random.default_rng(4)
    points = np.tile(rng.normal(size=(7, 45)), (9, 1))
    distances, indices = nearest(points, rng.normal(size=(20, 45)), 9)
    assert (distances == distances[:, :1]).all()
    assert (np.diff(indices) == 7).all()


def test_a_row_of_zeros_is_at_cosine_distance_one_from_everything():
    points = np.array([[0.0, 0.0], [-2.0, 0.0], [1e200, 0.0]])
    distances, indices = nearest(points, np.array([[0.0, 0.0], [1.0, 0.0]]), 3, "cosine")
    assert distances.tolist() == [[1, 1, 1], [0, 1, 2]]
    assert indices.tolist() == [[0, 1, 2], [2, 0, 1]]


def test_without_queries_each_row_is_left_out_but_its_copies_are_not():
    distances, indices = nearest(np.array([[0.0], [0.0], [0.0], [0.0], [3.0]]), None, 2)
    assert indices.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [0, 1]]
    assert distances[:, 0].tolist() == [0, 0, 0, 0, 3]


def test_cells_that_are_too_far_are_not_scanned(monkeypatch):
    rng = np.random.default_rng(0)
    points = (
        rng.normal(size=(16_000, 12)) + 6 * rng.normal(size=(8, 12))[rng.integers(8, size=16_000)]
    )
    pairs, offer = [], neighbours.offer_within
    monkeypatch.setattr(
        neighbours, "offer_within", lambda *given: pairs.append(given[0].size) or offer(*given)
    )
    found = nearest(points, points[:4_000], 5, threads=2)[1]
    np.testing.assert_array_equal(found[::100], brute_force(points, points[:4_000:100], 5)[1])
    assert sum(pairs) < 0.4 * 16_000 * 4_000


@pytest.mark.usefixtures("each_route")
def test_threads_do_not_change_the_answer():
    points = np.random.default_rng(2).integers(0, 4, (300, 4))
    np.testing.assert_array_equal(nearest(points, None, 3, threads=3), nearest(points, None, 3))


def test_no_columns_and_no_queries_are_answered():
    assert nearest(np.empty((9, 0)), np.empty((6, 0)), 2)[1].tolist() == [[0, 1]] * 6
    assert nearest(np.ones((9, 2)), np.empty((0, 2)), 2)[1].shape == (0, 2)


def test_memory_beyond_the_answer_does_not_grow_with_the_queries():
    rng = np.random.default_rng(3)
    points, queries = rng.normal(size=(2000, 12)), rng.normal(size=(20_000, 12))
    nearest(points, queries[:10], 1)
    tracemalloc.start()
    nearest(points, queries, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 16e6  # all the distances would take 320 MB


@pytest.mark.parametrize("metric", neighbours.METRICS)
def test_copies_beyond_the_kth_are_never_measured(metric, monkeypatch):
    rng = np.random.default_rng(0)
    distinct, codes = rng.normal(size=(7, 40)), rng.integers(7, size=1500)
    searched, searcher = [], neighbours._searcher
    monkeypatch.setattr(
        neighbours, "_searcher", lambda p, *rest: searched.append(len(p)) or searcher(p, *rest)
    )
    _, found = neighbours.nearest(distinct[codes], None, 3, metric)
    assert searched == [7 * 4]
    for row in range(len(codes)):
        assert (
            found[row].tolist()
            == [at for at in np.flatnonzero(codes == codes[row]) if at != row][:3]
        )
