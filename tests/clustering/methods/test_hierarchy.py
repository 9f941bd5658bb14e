import json

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import pdist

import outsample
from outsample.clustering.methods.hierarchy import LINKAGES, cuts, tree
from tests.clustering.shapes import blobs, same_partition


@pytest.mark.parametrize("linkage", LINKAGES)
def test_every_cut_is_that_of_scipy(linkage):
    merges = tree(pdist(blobs(70)[0]), linkage)
    found = cuts(merges, [1, 2, 3, 7, 30])
    assert list(found) == [1, 2, 3, 7, 30]
    for k, labels in found.items():
        assert same_partition(labels, fcluster(merges, k, "maxclust"))


def test_tied_heights_still_give_k_clusters():
    found = cuts(tree(pdist(np.arange(8.0)[:, None]), "single"), range(1, 9))
    assert [set(labels) for labels in found.values()] == [set(range(k)) for k in range(1, 9)]


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("table", ["iris", "faithful"])
def test_heights_sizes_and_scores_agree_with_r(shared, table, linkage):
    if (table, linkage) == ("faithful", "complete"):
        pytest.skip("SciPy and R break this table's tied distances differently")
    reference = json.loads((shared / "reference" / "hclust.json").read_text())
    theirs = reference[table][linkage.replace("ward", "ward.D2")]
    found = outsample.cluster(
        shared / "data" / f"{table}.csv",
        theirs["k"],
        methods=linkage,
        scale=False,
        truth="species" if table == "iris" else None,
    )
    np.testing.assert_allclose(found.result.picture.merges[:, 2], theirs["heights"], atol=1e-9)
    assert np.bincount(found.labels).tolist() == sorted(theirs["sizes"], reverse=True)
    assert found.chosen.silhouette == pytest.approx(theirs["silhouette"])
    if found.truth:
        assert found.truth.adjusted_rand == pytest.approx(theirs["adjusted_rand"])
