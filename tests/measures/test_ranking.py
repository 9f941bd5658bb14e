import itertools
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from outsample.inference.estimates import standard_estimate
from outsample.measures.predictions import Predictions
from outsample.tasks.measures import find_measure
from tests.predictions import ranked

NAMES = {
    "ndcg": "nDCG@10",
    "ndcg@3": "nDCG@3",
    "map": "AP",
    "map@4": "AP@4",
    "mrr": "RR",
    "precision": "P@10",
    "precision@2": "P@2",
}


@pytest.mark.parametrize("name", NAMES)
def test_ranking_measures_equal_ir_measures(name):
    ir_measures = pytest.importorskip("ir_measures")
    rows = ranked()
    judged, run = {}, {}
    for item, query in enumerate(map(str, rows.queries)):
        judged.setdefault(query, {})[str(item)] = int(rows.truth[item])
        run.setdefault(query, {})[str(item)] = float(rows.predicted[item])
    theirs = ir_measures.parse_measure(NAMES[name]).calc_aggregate(judged, run)
    assert find_measure(name, "rank").value(rows) == pytest.approx(theirs)


def test_ndcg_with_ties_equals_scikit_learns():
    rows = ranked(digits=0)
    lists = [rows.take(rows.queries == query) for query in range(30)]
    theirs = np.mean([ndcg_score([one.truth], [one.predicted], k=10) for one in lists])
    assert find_measure("ndcg", "rank").value(rows) == pytest.approx(theirs)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("scores", [[1, 1, 1, 1, 1], [2, 1, 1, 1, 0], [1, 0, 1, 0, 1]])
def test_tied_items_score_the_mean_over_all_their_orders(name, scores):
    measure = find_measure(name, "rank")
    tied = Predictions(np.array([0, 2, 0, 1, 3.0]), np.array(scores), queries=np.zeros(5, int))
    orders = (tied.predicted + np.array(order) / 10 for order in itertools.permutations(range(5)))
    mean = np.mean([measure.value(replace(tied, predicted=order)) for order in orders])
    assert measure.value(tied) == pytest.approx(mean)


def test_a_query_with_no_relevant_item_is_left_out_and_counted():
    rows, ndcg = ranked(), find_measure("ndcg", "rank")
    emptied = replace(rows, truth=rows.truth * (rows.queries > 1))
    estimate = standard_estimate(ndcg, emptied)
    assert estimate.value == pytest.approx(ndcg.value(rows.take(rows.queries > 1)))
    assert estimate.reason == "queries left out for having no relevant item: 2"
    assert standard_estimate(ndcg, replace(rows, truth=rows.truth * 0)).value is None
