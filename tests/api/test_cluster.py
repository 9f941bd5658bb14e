import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

import outsample
from outsample import InputError
from outsample.clustering import running
from outsample.clustering.sweep import METHODS
from tests.clustering.shapes import blobs, rings, same_partition

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"
FEW = {"k": range(2, 6), "methods": "kmeans,ward"}
X, Y = blobs()
TABLE = {"x": X[:, 0], "y": X[:, 1]}


def test_with_no_hints_it_finds_blobs_and_rings():
    for points, truth in ((X, Y), rings()):
        found = outsample.cluster(points)
        assert found.chosen.clear
        assert same_partition(found.labels, truth)


def test_columns_of_noise_do_not_hide_clusters():
    points, truth = blobs(500, 5, columns=10)
    assert same_partition(outsample.cluster(points, range(2, 7), methods="mixture").labels, truth)


def test_more_than_ten_clusters_are_found():
    points, truth = blobs(280, 14, apart=25)
    assert same_partition(outsample.cluster(points, methods="ward", scale=False).labels, truth)


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.random((200, 2)),
        lambda random: random.normal(size=(200, 2)) @ [[1, 1], [0, 0.2]],
        lambda random: random.integers(1, 4, (200, 2)),
        lambda random: {"x": random.normal(size=200), "c": random.choice(list("abc"), 200)},
    ],
    ids=["uniform", "one long cloud", "ratings", "a category"],
)
def test_noise_has_no_clusters(draw):
    found = outsample.cluster(draw(np.random.default_rng(0)), range(2, 5))
    assert (found.chosen.k, set(found.labels)) == (1, {0})
    assert "no clear clusters" in repr(found)


def test_a_fixed_k_is_obeyed_and_said_to_be_unclear():
    found = outsample.cluster(np.random.default_rng(0).random((80, 2)), 4)
    assert (found.chosen.k, found.chosen.clear) == (4, False)
    assert np.bincount(found.labels).tolist() == sorted(p.rows for p in found.clusters)[::-1]
    assert "not clear" in repr(found)


def test_gaps_and_an_unrelated_category_do_not_make_clusters():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    numbers = random.normal(size=(4, 200)) + 8 * y
    numbers[random.integers(4, size=60), np.arange(60)] = np.nan
    table = dict(zip("abcd", numbers, strict=True)) | {"e": random.choice(list("uvw"), 200)}
    assert same_partition(outsample.cluster(table, **FEW).labels, y)


def test_categories_that_agree_make_clusters():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    table = {name: np.array(["no", "yes"])[y ^ (random.random(200) < 0.05)] for name in "abcdefg"}
    found = outsample.cluster(table, truth=y, **FEW)
    assert found.truth.adjusted_rand > 0.95
    assert ' is "' in found.clusters[0].traits[0]


def test_text_and_sparse_rows_are_clustered():
    random, y = np.random.default_rng(0), np.arange(80) % 2
    words = [["cat", "dog", "bird", "fish", "horse"], ["loan", "bank", "rate", "debt", "tax"]]
    found = outsample.cluster({"note": [" ".join(random.choice(words[c], 9)) for c in y]}, **FEW)
    assert same_partition(found.labels, y)
    assert any(f'"{word}"' in found.clusters[0].traits[0] for word in words[0])
    counts = np.zeros((80, 1200))
    counts[:, :40] = random.poisson(3, (80, 40)) * (np.arange(40) % 2 == y[:, None])
    assert same_partition(outsample.cluster(csr_array(counts), **FEW).labels, y)


def test_a_truth_that_a_numpy_integer_names_takes_no_part():
    found = outsample.cluster({0: X[:, 0], 1: X[:, 1], 2: Y}, truth=np.int64(2), **FEW)
    assert found.result.procedure.columns == ("0", "1")


def test_the_truth_and_row_counters_take_no_part():
    plain = outsample.cluster(TABLE, **FEW)
    extra = {"id": np.arange(len(Y)), "kind": [None, *np.array(list("abc"))[Y[1:]]]}
    told = outsample.cluster(TABLE | extra, truth="kind", **FEW)
    assert told.result.candidates == plain.result.candidates
    assert (told.truth.adjusted_rand, told.truth.counts.sum()) == (1, len(Y) - 1)
    assert [f.columns for f in told.findings if f.code == "identifier"] == [("id",)]
    kept = outsample.cluster(TABLE | extra, drop="kind", keep="id", **FEW)
    assert kept.result.procedure.columns == ("x", "y", "id")


def test_threads_do_not_change_the_result():
    one, many = (outsample.cluster(X, [2, 3, 4], threads=n).to_json() for n in (1, 3))
    assert one == many


def test_traits_give_means_in_the_tables_units():
    table = {"age": [20.0, 22, 21, 70, 72], "city": ["A", "A", "A", "B", "B"]}
    assert set(outsample.cluster(table, 2).clusters[0].traits) == {
        "low age: mean 21, against 71",
        'city is "A": 100%, against 0%',
    }


@pytest.mark.parametrize("method", ["kmeans", "mixture_full", "average", "spectral"])
def test_a_saved_model_gives_the_same_labels(method, tmp_path):
    found = outsample.cluster(PENGUINS, 3, methods=method, out=tmp_path / "a", report=False)
    loaded = outsample.load(tmp_path / "a")
    assert loaded.to_json() == found.to_json()
    assert (loaded.model.predict(PENGUINS) == found.labels).all()
    loaded.save(tmp_path / "b", report=False)
    written = pl.read_csv(tmp_path / "b" / "clusters.csv", infer_schema=False)
    assert written.drop("cluster").equals(pl.read_csv(PENGUINS, infer_schema=False))
    assert written["cluster"].cast(int).to_list() == found.labels.tolist()


@pytest.mark.parametrize(("method", "rows"), [("kmeans", 400), ("mixture_tied", 400), ("ward", 90)])
def test_a_large_table_is_judged_on_a_stated_sample(method, rows, monkeypatch):
    monkeypatch.setattr(running, "SAMPLE_ROWS", 90)
    points, truth = blobs(400)
    found = outsample.cluster(points[np.argsort(truth)], [2, 3, 4], methods=method)
    assert same_partition(found.labels, np.sort(truth))
    assert (found.result.procedure.sample_rows, found.result.procedure.fitted_rows) == (90, rows)
    assert "compared on 90" in repr(found)


def test_rare_rows_outside_the_sample_still_count_towards_k(monkeypatch):
    monkeypatch.setattr(running, "SAMPLE_ROWS", 20)
    table = {"x": [0.5] * 1000 + [3.5, 9.5]}
    assert np.bincount(outsample.cluster(table, 3).labels).tolist() == [1000, 1, 1]


@pytest.mark.parametrize("rows", [2, 3, 5, 8, 9])
def test_every_k_up_to_the_number_of_rows_works(rows):
    for k in (None, 1, 2, rows):
        found = outsample.cluster(X[:rows], k)
        assert len(set(found.labels)) == (k or 1)
        assert json.dumps(found.to_json(), allow_nan=False)
        assert repr(found)


def test_the_evidence_has_every_method():
    evidence = outsample.cluster(X, 3).evidence
    assert tuple(evidence.filter(k=3, clear=True)["method"]) == METHODS
    assert evidence["bic"].count() == 8


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"x": [1.5, 1.5, 2.5, 2.5]}, {"k": 3}, "only 2 distinct rows"),
        ({"x": [1, 1, 1]}, {}, "no column to cluster on"),
        ({"x": [1.5, None, 1.5]}, {}, "do not differ"),
        (TABLE, {"drop": "x", "truth": "y"}, "no column to cluster on"),
        ({"x": [1.5, 2.5, 1e300]}, {}, "1×10.300 in row 3"),
        (TABLE, {"truth": "z"}, 'no column "z"'),
        (TABLE, {"truth": [1, 2]}, "has 2 values"),
        (TABLE, {"k": 0}, "k cannot be 0"),
        (TABLE, {"k": 2.5}, "k cannot be 2.5"),
        (TABLE, {"k": range(2, 10**12)}, "at most 50"),
        (TABLE, {"methods": "gmm"}, 'Did you mean "mixture"'),
        (TABLE, {"n_clusters": 3}, 'Did you mean "k"'),
    ],
)
def test_bad_input_gets_a_clear_error(table, options, message):
    with pytest.raises(InputError, match=message):
        outsample.cluster(table, **options)


def test_new_rows_must_have_the_same_columns():
    with pytest.raises(InputError, match='lacks 1 column that the model needs: "y"'):
        outsample.cluster(TABLE, 2, methods="kmeans").predict({"x": [1.0], "z": [2.0]})


def test_a_clustering_never_replaces_the_table_it_reads(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    points = np.random.default_rng(0).normal(size=(20, 2))
    outsample.cluster(points, 2, methods="ward", out="~/found", report=False)
    with pytest.raises(InputError, match="would replace"):
        outsample.cluster(tmp_path / "found" / "clusters.csv", out=tmp_path / "found")
