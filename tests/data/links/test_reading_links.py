"""A table of links as people save it gives the same graph, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from outsample.data.cells import Cells
from outsample.data.links.ids import Ids, Texts, own_ids
from outsample.data.links.reading import graph_of, read_edges
from outsample.data.options import AS_FOUND
from outsample.errors import InputError

NAMES, NUMBERS = ["ann", "bo", "cy", "di"], ["0", "1", "7", "12"]
CHAIN = [[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]]


@pytest.fixture
def read(tmp_path):
    def read(links, ids=NAMES):
        if isinstance(links, str):
            (tmp_path / "links.csv").write_text(links, "utf-8")
            links = tmp_path / "links.csv"
        graph, findings = graph_of(read_edges(links, Ids(ids), AS_FOUND), ids)
        return graph, " ".join(each.message for each in findings)

    return read


def dense(graph):
    return (graph.links.matrix.toarray() * graph.unit).tolist()


@pytest.mark.parametrize(
    ("links", "ids"),
    [
        ("from,to\nann,bo\nbo,cy\ncy,di\n", NAMES),
        ("ann,bo\nbo,cy\ncy,di\n", NAMES),
        ("ann\tbo\r\nbo\tcy\r\ncy\tdi\r\n", NAMES),
        ("ann bo\nbo cy\ncy di\n", NAMES),
        ("from; to\nann; bo\nbo; cy\n\ncy; di\n", NAMES),
        (",from,to\n0,ann,bo\n1,bo,cy\n2,cy,di\n", NAMES),
        (",from,to\n0,0,1\n1,1,7\n2,7,12\n", NUMBERS),
        ("index,a,b\n0,0,1\n1,1,7\n2,7,12\n", NUMBERS),
        ("link,Target,Source\n0,1,0\n1,7,1\n7,12,7\n", NUMBERS),
        ("0 1\n1 7\n7 12\n", NUMBERS),
        ("# Directed graph\n# Nodes: 4 Edges: 3\n# From\tTo\n0\t1\n1\t7\n7\t12\n", NUMBERS),
        ("from,to\n0.0,1.0\n1.0,007\n7,012\n", NUMBERS),
        ("from,to\n0,1\n1,7\n7,12\n", ["000", "001", "007", "012"]),
        (np.array([[0.0, 1], [1, 7], [7, 12]]), NUMBERS),
        ([("ann", "bo"), ("bo", "cy"), ("cy", "di")], NAMES),
        (pd.DataFrame({"a": [0, 1, 7], "b": [1, 7, 12]}), NUMBERS),
    ],
)
def test_every_way_to_save_a_chain_gives_that_chain(read, links, ids):
    graph, said = read(links, ids)
    assert (dense(graph), graph.directed, graph.weighted, said) == (CHAIN, True, False, "")


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("ann,bo\n", "listed again is counted once (1 row)"),
        ("ann,ann\n", "1 link from a row to itself"),
        ("ann,\n", "1 link with an empty id"),
        ("ann,zed\nzed,bo\nyo,di\n", '3 links of 6, to 2 ids that no row has: "zed", "yo"'),
    ],
)
def test_links_that_are_left_out_are_counted(read, rows, note):
    graph, said = read(f"from,to\nann,bo\n{rows}bo,cy\ncy,di\n")
    assert dense(graph) == CHAIN
    assert note in said


def test_links_in_both_directions_are_undirected(read):
    graph, _ = read("from,to\nann,bo\nbo,ann\nbo,cy\ncy,bo\n")
    assert (graph.directed, graph.count) == (False, 2)
    assert (graph.undirected() != read("from,to\nann,bo\nbo,cy\n")[0].undirected()).nnz == 0


@pytest.mark.parametrize(
    "links",
    [
        "from,to,sum\nann,bo,1.5\nann,bo,2.5\nbo,ann,2\ncy,di,0\n",
        "ann;bo;1,5\nann;bo;2,5\nbo;ann;2\ncy;di;0\n",
        "from,to,sum\nann,bo,$1.50\nann,bo,$2.50\nbo,ann,$2\ncy,di,$0\n",
    ],
)
def test_the_weights_of_repeats_add_up(read, links):
    graph, said = read(links)
    np.testing.assert_allclose(np.array(dense(graph))[:2, :2], [[0, 4], [2, 0]], rtol=1e-6)
    assert graph.count == 2
    assert "1 link with a weight of 0" in said


@pytest.mark.parametrize("cell", ["cites", "2024-01-05"])
def test_a_third_column_of_words_or_dates_is_no_weight(read, cell):
    graph, said = read(f"from,to,more\nann,bo,{cell}\nbo,cy,{cell}\ncy,di,{cell}\n")
    assert dense(graph) == CHAIN
    assert 'and not "more"' in said


@pytest.mark.parametrize("weight", ["-1", "", "lots", "inf"])
def test_a_bad_weight_is_named(read, weight):
    with pytest.raises(InputError, match=r'"w" in .* 0 or more in 1 row, first in row 2'):
        read(f"from,to,w\nann,bo,1\nbo,cy,{weight}\ncy,di,2\n")


@pytest.mark.parametrize(
    ("links", "error"),
    [("from\nann\nbo\n", "1 column"), ("from,to\n1,2\n", r'(?s)no link .* like "1", "2".*"ann"')],
)
def test_a_table_with_no_usable_link_is_refused(read, links, error):
    with pytest.raises(InputError, match=error):
        read(links)


def test_ids_that_the_table_tells_apart_stay_apart():
    ids = Ids(["7", "007", "1.1", "a"])
    assert [*map(ids.find, ["7", "007", "07", "1.10", "A"])] == [0, 1, -1, -1, -1]


@pytest.mark.parametrize(
    ("ids", "error"),
    [(["a", "b", "a "], '"a" is in rows 1 and 3'), (["a", " ", None], "no id in 2 rows")],
)
def test_every_row_needs_an_id_of_its_own(ids, error):
    with pytest.raises(InputError, match=error):
        own_ids(Cells("id", np.array(ids, object)), np.arange(1, 4), "rows.csv")


def test_packed_texts_come_back_whole():
    texts = ["", "ÿ\0\n", "日本", ""]
    assert Texts.of(texts).values.tolist() == texts


def test_a_weight_is_found_by_its_name_and_named_if_it_has_another(read):
    graph, said = read("weight,from,to,year\n2,ann,bo,1999\n")
    assert dense(graph)[0][1] == 2
    assert "taken for" not in said
    assert '"year" is taken for the links\' weights' in read("a,b,year\nann,bo,1999\n")[1]


def test_a_networkx_graph_keeps_its_direction(read):
    networkx = pytest.importorskip("networkx")
    assert dense(read(networkx.path_graph(NAMES, networkx.DiGraph))[0]) == CHAIN
    graph, _ = read(networkx.Graph([("ann", "bo", {"weight": 3}), ("bo", "cy")]))
    assert (graph.directed, graph.count, dense(graph)[1]) == (False, 2, [3, 0, 1, 0])


def test_a_dask_frame_keeps_its_names(read):
    frames = pytest.importorskip("dask.dataframe")
    links = pd.DataFrame({"to": NAMES[1:], "from": NAMES[:-1]})
    assert dense(read(frames.from_pandas(links, 2))[0]) == CHAIN
