"""Measures of how items are ordered within each query.

Tied items count as the mean over all their orders, so neither ties nor the order of rows can
flatter a ranking. An item is relevant if its relevance is above 0. A query with no relevant item
has no better or worse order, and is left out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import order_by_code
from outsample.errors import InputError
from outsample.measures.base import Measure, Needs, Reading
from outsample.measures.limits import Limits, Span, share_limits
from outsample.measures.predictions import Predictions


class Lists:
    """The items of the queries that have a relevant one: query by query, best score first."""

    def __init__(self, predictions: Predictions) -> None:
        queries = predictions.queries
        assert queries is not None
        relevant = np.bincount(queries, predictions.truth > 0)
        rows = np.flatnonzero(relevant[queries])
        self.left_out = int(np.count_nonzero(np.bincount(queries)) - np.count_nonzero(relevant))
        self.rows = rows[_best_first(predictions.answers[rows], queries[rows])]
        self.gain = np.maximum(predictions.truth[self.rows], 0, dtype=np.float64)
        new_query = _changes(queries[self.rows])
        new_tie = new_query | _changes(predictions.answers[self.rows])
        self.query, self.query_starts = new_query.cumsum() - 1, np.flatnonzero(new_query)
        self._tie, self._tie_starts = new_tie.cumsum() - 1, np.flatnonzero(new_tie)
        items = np.arange(len(rows))
        self.rank = items - self.query_starts[self.query] + 1
        self.tied_above = items - self._tie_starts[self._tie]
        self.tied = np.bincount(self._tie)[self._tie]

    def in_tie(self, values: Array) -> Array:
        """For each item, the sum over the items that tie with it, itself included."""
        return np.asarray(np.bincount(self._tie, values)[self._tie])

    def above_tie(self, values: Array) -> Array:
        """For each item, the sum over its query's items with a higher score."""
        before = values.cumsum() - values
        at_tie, at_query = before[self._tie_starts], before[self.query_starts]
        return np.asarray(at_tie[self._tie] - at_query[self.query])

    def by_query(self, values: Array, depth: float = math.inf) -> Array:
        """For each query, the sum over its first `depth` ranks."""
        return np.bincount(self.query, values * (self.rank <= depth))


def _best_first(values: Array, queries: Array) -> Array:
    order = np.argsort(values)[::-1]
    return order.take(order_by_code(queries[order]))


def _changes(values: Array) -> Array:
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes


def ndcg(lists: Lists, depth: float) -> Array:
    """Relevance discounted by the logarithm of the rank, as a share of the best order's."""
    discount = 1 / np.log2(lists.rank + 1)
    ideal = lists.gain[_best_first(lists.gain, lists.query)]
    gained = lists.by_query(discount * lists.in_tie(lists.gain) / lists.tied, depth)
    return gained / lists.by_query(discount * ideal, depth)


def precision(lists: Lists, depth: float) -> Array:
    return lists.by_query(lists.in_tie(lists.gain > 0) / lists.tied, depth) / depth


def average_precision(lists: Lists, depth: float) -> Array:
    relevant = (lists.gain > 0).astype(np.float64)
    in_tie = lists.in_tie(relevant)
    # Given that a rank holds a relevant item, the others of its tie are spread evenly.
    others = lists.tied_above * (in_tie - 1) / np.maximum(1, lists.tied - 1)
    found = lists.above_tie(relevant) + 1 + others
    precisions = in_tie / lists.tied * found / lists.rank
    return lists.by_query(precisions, depth) / lists.by_query(relevant)


def reciprocal_rank(lists: Lists, depth: float) -> Array:
    from scipy.special import gammaln

    def log_choose(n: Array, k: Array) -> Array:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    relevant = (lists.gain > 0).astype(np.float64)
    in_tie, below = lists.in_tie(relevant), lists.tied - lists.tied_above - 1
    # A rank holds the first relevant item when the tie's other relevant items all fall below it.
    able = (lists.above_tie(relevant) == 0) & (in_tie > 0) & (below >= in_tie - 1)
    ways = log_choose(below[able], in_tie[able] - 1) - log_choose(lists.tied[able], in_tie[able])
    chance = np.zeros(len(relevant))
    chance[able] = np.exp(ways)
    return lists.by_query(chance / lists.rank, depth)


@dataclass(frozen=True)
class RankMeasure(Measure):
    """The mean over queries of a figure for each. A query weighs the mean of its rows' weights."""

    formula: Callable[[Lists, float], Array]
    depth: float = math.inf
    needs: Needs = field(default="numbers", kw_only=True)

    def at(self, ranks: str) -> "RankMeasure":
        """The same measure over so many of the first ranks."""
        if not ranks.isdecimal() or not 0 < float(ranks) < 1e9:
            problem = f'"{self.name}@{ranks}" needs a number of ranks after the @.'
            raise InputError(problem, f"For example: {self.name}@5")
        depth = int(ranks)
        title = f"{self.title.partition('@')[0]}@{depth}"
        return replace(self, name=f"{self.name}@{depth}", title=title, depth=depth)

    def read(self, predictions: Predictions) -> Reading:
        lists = Lists(predictions)
        weights = np.ones(len(lists.query_starts))
        if predictions.weights is not None and len(weights):
            weights = lists.by_query(predictions.weights[lists.rows]) / np.bincount(lists.query)
        if not weights.any():
            return Reading.undefined("no query has a relevant item")
        figures, shares = self.formula(lists, self.depth), weights / weights.sum()
        value, queries = min(1.0, float(figures @ shares)), int(np.count_nonzero(shares))
        if queries == 1:
            return Reading(value, None, "one query gives no interval")
        influence = np.zeros(len(predictions))
        influence[lists.rows[lists.query_starts]] = (figures - value) * shares
        reason = f"queries left out for having no relevant item: {lists.left_out}"
        return Reading(value, influence, reason if lists.left_out else None, queries)

    def limits(self, predictions: Predictions, span: Span) -> Limits:
        queries = predictions.effective_size(predictions.truth > 0, grouped=True)
        return share_limits(span, math.inf, queries)


NDCG = RankMeasure("ndcg", "NDCG@10", ndcg, 10)
PRECISION = RankMeasure("precision", "Precision@10", precision, 10)
MAP = RankMeasure("map", "MAP", average_precision)
MRR = RankMeasure("mrr", "MRR", reciprocal_rank)
