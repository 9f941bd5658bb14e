import numpy as np
import pytest

import outsample
from outsample.associations import comparing, recommenders
from outsample.associations.contents import Clicks, Contents
from outsample.associations.queries import hidden_items, next_clicks
from outsample.associations.rules import Search
from tests.associations.made_up import as_lists, as_matrix, by_size_alone, walks, with_a_rule

SEARCH = Search(None, 4)


def training(held):
    return recommenders.Training(as_matrix(held), None, SEARCH, 0)


@pytest.mark.parametrize("baskets", [15, 200])
def test_ease_equals_its_closed_form_with_fewer_baskets_than_items_or_more(baskets):
    train = training(by_size_alone(baskets))
    X = train.baskets.toarray().astype(float)
    for penalty, (_, ease) in zip(recommenders.PENALTIES, recommenders.ease(train), strict=True):
        inverse = np.linalg.inv(X.T @ X + penalty * X.sum(0).mean() * np.eye(X.shape[1]))
        expected = X @ (-inverse / np.diag(inverse))
        np.testing.assert_allclose(ease.scores(train.baskets)[X == 0], expected[X == 0], atol=1e-4)


def test_neighbours_add_up_cosines():
    train = training(by_size_alone(100))
    X = train.baskets.toarray()
    unit = X / np.linalg.norm(X, axis=0)
    *_, (_, links) = recommenders.neighbours(train)
    expected = X @ (unit.T @ unit)
    np.testing.assert_allclose(links.scores(train.baskets)[X == 0], expected[X == 0], atol=1e-5)


def test_a_rule_scores_only_where_all_its_conditions_are_met():
    rule = recommenders.BestRule(
        np.full(3, 0.1, "f"),
        np.array([0, 0]),
        np.array([0, 1]),
        np.array([2]),
        np.array([0.9], "f"),
    )
    scores = rule.scores(as_matrix(np.array([[1, 1, 0], [1, 0, 0]], "f")))
    assert scores[:, 2].tolist() == pytest.approx([0.9, 0.1])


def test_a_hidden_item_is_all_that_its_query_lacks():
    held = by_size_alone(100)
    queries = hidden_items(as_matrix(held), np.arange(100), np.random.default_rng(0))
    known, asked = queries.known.toarray(), np.arange(len(queries))
    assert known.any(axis=1).all()
    assert not known[asked, queries.hidden].any()
    known[asked, queries.hidden] = True
    assert (known == held[queries.baskets]).all()


def test_a_next_click_knows_only_its_visitors_earlier_clicks():
    visitors, pages, times = np.array([[0, 0, 0, 0, 0, 1], [4, 1, 2, 3, 4, 0], [1, 2, 2, 3, 4, 0]])
    clicks = Clicks.of(visitors, pages, times)
    queries = next_clicks(clicks, np.arange(5), 5, np.random.default_rng(0))
    assert queries.hidden.tolist() == [1, 2, 3]
    assert as_lists(queries.known.toarray()) == [["p04"], ["p04"], ["p01", "p02", "p04"]]
    assert as_lists(queries.latest.toarray())[2] == ["p01", "p02"]
    assert np.argwhere(clicks.steps(5).toarray()).tolist() == [[1, 3], [2, 3], [4, 1], [4, 2]]


def test_held_out_baskets_never_change_a_fit():
    held, rows = with_a_rule(), np.arange(400)
    changed = np.r_[held[:400], ~held[400:]]
    scores = []
    for table in (held, changed):
        train = comparing.training(Contents("", as_matrix(table), (), rows), rows, SEARCH, 0)
        fits = comparing.fitted(train, list(recommenders.METHODS))
        scores.append([each.scores(train.baskets, None, train.baskets) for _, each in fits])
    np.testing.assert_array_equal(*scores)


def test_the_estimate_covers_the_saved_models_hit_rate_on_new_baskets():
    found = outsample.baskets(as_lists(with_a_rule()), threads=1)
    new = as_matrix(with_a_rule(3000, seed=5))
    queries = hidden_items(new, np.arange(3000), np.random.default_rng(0))
    top = found.predict(as_lists(queries.known.toarray()))
    hidden = np.array([f"p{item:02}" for item in queries.hidden])[top["basket"].to_numpy() - 1]
    rate, estimate = (
        (top["item"].to_numpy() == hidden).sum() / len(queries),
        found.recommender.estimate,
    )
    assert estimate.low < rate < estimate.high


def test_with_time_the_order_of_clicks_is_learned():
    found = outsample.baskets(walks(), "visitor", "page", time="at", threads=1)
    assert (found.recommender.chosen, found.recommender.beats_baseline) == ("transitions", True)
    later = {"visitor": ["a", "a"], "page": [30, 7], "at": [2.0, 1.0]}
    assert found.predict(later, n=1).rows() == [("a", 1, "31", 1.0)]


def test_orders_with_one_date_each_have_items_hidden_from_the_later_ones():
    orders, products = np.nonzero(with_a_rule(300))
    table = {"order": orders, "product": products, "day": orders // 10}
    found = outsample.baskets(table, "order", "product", time="day", threads=1)
    assert (found.recommender.scheme, found.recommender.next_click) == ("time", False)
    assert len(found.predict({"order": [1], "product": [3]})) == 10


def test_a_catalogue_that_fits_in_the_top_ten_still_gets_the_best_order():
    found = outsample.baskets([["a", "b"], ["c", "d"], ["a", "b"], ["a"]] * 30, threads=1)
    assert found.predict([["c"]], n=1)["item"].to_list() == ["d"]
