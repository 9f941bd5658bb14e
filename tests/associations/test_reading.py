import numpy as np
import polars as pl
import pytest

import outsample
from outsample.associations.reading import Layout, read_baskets, read_later
from outsample.data.options import AS_FOUND
from outsample.errors import InputError
from tests.associations.made_up import as_lists, as_matrix, by_size_alone

HELD = by_size_alone(60, 8)
HELD = HELD[HELD.any(axis=1)]
BASKETS = as_lists(HELD)
NAMES = [f"p{item:02}" for item in range(8)]
PAIRS = [f"{number},{item}" for number, items in enumerate(BASKETS) for item in items]
CELLS = [f'{number},"{", ".join(items)}"' for number, items in enumerate(BASKETS)]
PADDED = [",".join((items + [""] * 8)[:8]) for items in BASKETS]


def table_of(yes, no):
    return [",".join(NAMES), *(",".join(np.where(row, yes, no)) for row in HELD)]


def contents_of(contents):
    return [[contents.items[at] for at in np.flatnonzero(row)] for row in contents.matrix.toarray()]


FILES = {
    "pairs": (["order,product", *PAIRS, PAIRS[0]], {}),
    "named": (
        ["x,order,product", *(f"1,{p}" for p in PAIRS)],
        {"basket": "order", "item": "product"},
    ),
    "lines": ([",".join(items) for items in BASKETS], {}),
    "semicolons": (["; ".join(items) for items in BASKETS], {}),
    "padded": (PADDED, {}),
    "padded with a header": ([",".join(f"Item {n}" for n in range(8)), *PADDED], {}),
    "cells": (["n,things", *(f'1,"{", ".join(items)}"' for items in BASKETS)], {"item": "things"}),
    "named cells": (["n,things", *CELLS], {}),
    "cells named as pairs": (["n,things", *CELLS], {"basket": "n", "item": "things"}),
    "blank lines below": ([*(",".join(items) for items in BASKETS), "", "  ", ""], {}),
    "ones": (table_of("1", "0"), {}),
    "words": (table_of("TRUE", "FALSE"), {}),
    "ticks": (table_of("x", ""), {}),
    "quantities": (table_of("3", ""), {}),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_baskets_now_and_later(name, encoding, tmp_path):
    rows, asked = FILES[name]
    path = tmp_path / "baskets.csv"
    path.write_bytes(("\r\n".join(rows) + "\r\n").encode(encoding))
    contents, layout = read_baskets(path, Layout(**asked), AS_FOUND)
    assert contents_of(contents) == BASKETS
    assert contents_of(read_later(path, layout, AS_FOUND)) == BASKETS


@pytest.mark.parametrize(
    "source",
    [
        BASKETS,
        [set(items) for items in BASKETS],
        pl.Series(BASKETS),
        [tuple(pair.split(",")) for pair in PAIRS],
        pl.DataFrame(HELD, NAMES, orient="row"),
    ],
)
def test_lists_sets_and_frames_give_them_too(source):
    assert contents_of(read_baskets(source, Layout(), AS_FOUND)[0]) == BASKETS


def test_a_sparse_matrix_is_a_table_of_flags():
    contents, layout = read_baskets(as_matrix(HELD), Layout(), AS_FOUND)
    assert (contents.matrix.toarray() == HELD).all()
    assert read_later(as_matrix(HELD), layout, AS_FOUND).items == contents.items


def test_numbers_are_split_at_spaces_and_a_blank_line_is_an_empty_basket(tmp_path):
    (tmp_path / "a.dat").write_text("1 2 3\n2\n\n3 1\n")
    contents, _ = read_baskets(tmp_path / "a.dat", Layout(), AS_FOUND)
    assert contents_of(contents) == [["1", "2", "3"], ["2"], [], ["1", "3"]]


def test_levels_are_items_and_measurements_are_left_out():
    table = {
        "colour": ["red", "blue", None] * 10,
        "ok": [True, False] * 15,
        "kg": np.arange(30) / 7,
    }
    contents, _ = read_baskets(table, Layout(), AS_FOUND)
    assert contents_of(contents)[:3] == [["ok", "colour=red"], ["colour=blue"], ["ok"]]
    assert [finding.columns for finding in contents.findings] == [("kg",)]


def test_items_that_sound_like_column_names_are_no_header(tmp_path):
    (tmp_path / "old.csv").write_text("item1,item2\nitem2\nitem3,item1,item2\n")
    (tmp_path / "new.csv").write_text("item1\nitem3\n")
    contents, layout = read_baskets(tmp_path / "old.csv", Layout(), AS_FOUND)
    assert len(contents.names) == 3
    assert contents_of(read_later(tmp_path / "new.csv", layout, AS_FOUND)) == [["item1"], ["item3"]]


@pytest.mark.parametrize("asked", [{}, {"item": "product"}])
def test_pairs_whose_basket_is_not_named_are_not_taken_for_lone_items(asked, tmp_path):
    rows = ["order,product,price", *(f"{pair},{at / 8}" for at, pair in enumerate(PAIRS))]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    with pytest.raises(InputError, match=r"no basket .* has two items"):
        read_baskets(tmp_path / "a.csv", Layout(**asked), AS_FOUND)


def test_lines_with_gaps_are_baskets_all_the_same(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\nb\nc,,a\na,b,c,d\n" * 5)
    contents, _ = read_baskets(tmp_path / "a.csv", Layout(), AS_FOUND)
    assert contents_of(contents)[2] == ["a", "c"]


def test_a_missing_list_is_an_empty_basket_and_a_missing_item_is_noted():
    contents, _ = read_baskets(pl.Series([["a", "NA"], None, ["b"]]), Layout(), AS_FOUND)
    assert contents_of(contents) == [["a"], [], ["b"]]
    assert '"NA"' in contents.findings[0].message


def test_bare_items_are_no_baskets():
    with pytest.raises(InputError, match="must be a list of items"):
        read_later(["a", "b"], Layout("lines"), AS_FOUND)


def test_a_row_is_offered_no_second_level_of_a_category():
    table = {"colour": ["red", "blue", "grey"] * 20, "size": ["big", "small"] * 30}
    found = outsample.baskets(table, threads=1)
    offered = found.predict({"colour": ["red"], "size": [None]})["item"]
    assert sorted(offered) == ["size=big", "size=small"]
    assert "hidden_levels" in [finding.code for finding in found.findings]


def test_a_hidden_level_is_sought_only_among_those_that_would_be_offered():
    """Popularity too is spared the levels of filled columns, so noise shows no gain over it."""
    rng = np.random.default_rng(0)
    table = {f"q{n}": rng.choice([*"abcdef"], 600).tolist() for n in range(8)}
    found = outsample.baskets(table, threads=1).recommender
    assert found.baseline.value == found.estimate.value == 1
    assert not found.beats_baseline
