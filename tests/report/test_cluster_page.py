import numpy as np
import pytest

import outsample
from outsample.report.clustering.page import clustering_page
from tests.clustering.shapes import blobs

X, Y = blobs(90)
MARKUP = "<script>alert(1)</script>\x1b[31m$"


@pytest.fixture(scope="module")
def found():
    labels = np.array([f"{MARKUP}{n}" for n in range(3)])[Y]
    table = {MARKUP: X[:, 0], "y": X[:, 1], "level": labels}
    return outsample.cluster(table, [2, 3, 4], methods="average,mixture_tied", truth=labels)


def test_the_page_has_every_plot_and_users_text_stays_text(found):
    page = clustering_page(found.result)
    for title in ("Principal", "Isomap", "Dendrogram", "Silhouettes", "Prediction strength", "BIC"):
        assert title in page
    for shown in (page, found._repr_html_()):
        assert "&lt;script&gt;alert" in shown
        assert "<script>alert" not in shown
    assert "\x1b" not in page + repr(found)


def test_maps_show_every_row_and_the_tree_accounts_for_them(found):
    for figure in (found.plot.pca(), found.plot.manifold()):
        assert [len(line.get_xdata()) for line in figure.axes[0].lines] == [30, 30, 30]
    [ax] = found.plot.dendrogram().axes
    assert sum(int(label.get_text()) for label in ax.get_xticklabels()) == 90
    assert max(max(line.get_ydata()) for line in ax.lines) == found.result.picture.merges[-1, 2]


def test_two_rows_of_one_column_still_get_a_page():
    assert "too few to judge" in clustering_page(outsample.cluster({"x": [0.5, 1.5]}).result)
