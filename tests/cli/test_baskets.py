import json

import pytest

import outsample
from tests.associations.made_up import as_lists, with_a_rule
from tests.cli.running import refusal, run

HOSTILE = "=SUM(<b>1)"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    baskets = enumerate(as_lists(with_a_rule()))
    rows = [f"{n},{item.replace('p20', HOSTILE)}" for n, items in baskets for item in items]
    (folder / "shop.csv").write_text("\n".join(["order,product", *rows]))
    ran = run(f"outsample baskets {folder}/shop.csv --out {folder}/study --threads 1 --json")
    return folder, ran.json


def test_the_json_the_saved_study_and_python_agree(shop):
    folder, said = shop
    assert {(*rule["if"], rule["then"]) for rule in said["rules"]} >= {("p03", HOSTILE)}
    assert said["recommender"]["baseline"]["hit_rate@10"].keys() == {"value", "low", "high"}
    again = outsample.baskets(folder / "shop.csv", "order", "product", threads=2)
    assert json.loads(json.dumps(again.to_json())) == said
    assert run(f"outsample show {folder}/study --json").json == said
    assert f"p03 -> {HOSTILE}" in run(f"outsample show {folder}/study").out
    assert outsample.load(folder / "study").rules.equals(again.rules)


def test_an_items_name_stays_text(shop):
    page = (shop[0] / "study" / "report.html").read_text("utf-8")
    assert "&lt;b&gt;1" in page
    assert "<b>1" not in page
    assert f"'{HOSTILE}" in (shop[0] / "study" / "rules.csv").read_text()


def test_predict_ranks_ten_new_items_for_any_basket(shop):
    new = b"order,product\na,p03\nb,never seen\nc,\n"
    ran = run(f"outsample predict {shop[0]}/study -", stdin=new)
    assert list(ran.rows[0]) == ["basket", "rank", "item", "score"]
    assert [row["basket"] for row in ran.rows] == [*"a" * 10, *"b" * 10, *"c" * 10]
    assert f"'{HOSTILE}" in [row["item"] for row in ran.rows[:3]]
    assert "p03" not in [row["item"] for row in ran.rows[:10]]
    assert "never seen" in ran.err
    assert run(f"outsample predict {shop[0]}/study - --json", stdin=new).json["rows"] == 30


def test_one_item_baskets_give_no_rule_and_save_popularity(tmp_path):
    lines = b"tea\nmilk\ntea\n" * 10
    ran = run(f"outsample baskets - --layout lines --out {tmp_path}/study", stdin=lines)
    assert "No rule holds" in ran.out
    found = outsample.load(tmp_path / "study")
    assert found.recommender is None
    assert found.predict([[]])["item"].to_list() == ["tea", "milk"]


def test_a_bounded_search_says_so():
    found = outsample.baskets([[*range(50)]] * 24, threads=1)
    assert found.result.search.bounded
    assert "bounded_search" in [finding.code for finding in found.findings]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--basket order --item prodct", 'Did you mean "product"'),
        ("--basket order --item order", "the same column"),
        ("--time order", "--time needs"),
        ("--support 0", "--support cannot be"),
        ("--support 2.5", "--support cannot be"),
        ("--support 9999", "there are only"),
        ("--max-length 1", "--max-length cannot be"),
        ("--layout wide", "is not a layout"),
    ],
)
def test_bad_options_get_one_error(shop, tmp_path, options, words):
    assert words in refusal(f"outsample baskets {shop[0]}/shop.csv --out {tmp_path}/s {options}")
    assert not (tmp_path / "s").exists()


def test_too_few_baskets_are_refused():
    with pytest.raises(outsample.InputError, match="It takes 20 baskets"):
        outsample.baskets([["a", "b"], ["a"]])
