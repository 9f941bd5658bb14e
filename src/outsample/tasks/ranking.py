"""Putting the rows of each query in order."""

from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import places_in_runs
from outsample.data.dataset import Dataset
from outsample.errors import InputError
from outsample.measures.catalogue import OF_RANKINGS
from outsample.measures.predictions import Predictions
from outsample.measures.ranking import NDCG
from outsample.tasks.base import Task
from outsample.tasks.calibration import FLATTEST, Calibration


class Ranking(Task):
    name = "rank"
    title = "Ranking by"
    units = "queries"
    served_by = ("rank", "regress")
    needs_queries = True
    measures = OF_RANKINGS
    default_measure = baseline_measure = NDCG
    familiar_measures = ("ndcg", "map", "mrr")
    miss_titles = ("Place given", "Place deserved")
    miss_unit = "place"

    def truth(self, dataset: Dataset, costs: Array | None = None) -> Predictions:
        if dataset.queries is None:
            name = dataset.role_names.get("query")
            hint = f'Add "{name}" to {dataset.table.source}.' if name else "Add --query COL."
            raise InputError("ranking needs to know which rows are ranked together.", hint)
        return replace(super().truth(dataset), queries=dataset.queries)

    def calibrate(
        self, scores: Array, truth: Predictions, votes: bool = False, linear: bool = False
    ) -> list[Calibration]:
        return [_line(each[:, 0], truth) for each in scores]

    def misses(self, rows: Predictions) -> tuple[Array, Array, Array]:
        assert rows.queries is not None
        given, ideal = (ranks_within(by, rows.queries) for by in (rows.answers, rows.truth))
        return given, ideal, rows.truth * (1 / np.log2(1 + ideal) - 1 / np.log2(1 + given))


def _line(scores: Array, truth: Predictions) -> Calibration:
    """Ranking scores on the scale of relevance, so that they can be blended."""
    spread = scores.std() or 1.0
    fitted = np.mean((scores - scores.mean()) * truth.truth) / spread
    slope = float(max(fitted, FLATTEST) / spread)
    return Calibration(slope, np.array([truth.truth.mean() - slope * scores.mean()]))


def ranks_within(scores: Array, queries: Array) -> Array:
    """Each row's place in its query, from 1 for the highest score. Ties keep the rows' order."""
    order = np.lexsort((-scores, queries))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = 1 + places_in_runs(queries[order])
    return ranks
