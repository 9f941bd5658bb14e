"""Sentences scored by a ranking learner, for which each document is a query."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.codes import commonest, positions
from outsample.data.features import Features
from outsample.learners.base import Fitted, Learner
from outsample.learners.lambdamart import LambdaMART
from outsample.learners.pairwise import Pairwise
from outsample.storage.values import storable
from outsample.summarising.corpus import Corpus
from outsample.views.rows import Rows, TrainingSet

CUES = 100  # the words in most documents, such as "we" or "said", each a feature
BATCH = 50_000  # sentences


@storable("sentence_ranker")
@dataclass(frozen=True)
class Ranker:
    cues: Annotated[Array, "bytes _"]
    fitted: Fitted

    def scores(self, corpus: Corpus, rows: Array) -> Array:
        """For the sentences at these positions."""
        scores, described = np.zeros(len(rows)), traits(corpus)
        for part in slices(len(rows), BATCH):
            features = _features(corpus, described, rows[part], self.cues)
            scores[part] = self.fitted.predict(Rows(features))[0, :, 0]
        return scores


def learners(sentences: int) -> list[Learner]:
    """Each has one setting, and the simpler goes first."""
    trees = LambdaMART(n_estimators=60, num_leaves=8, learning_rate=0.1, max_bin=63)
    return [Pairwise(C=30 / max(sentences, 1)), trees]


def training_set(corpus: Corpus, rows: Array, relevance: Array) -> tuple[Array, TrainingSet]:
    """The cue words of these sentences, and the sentences as learners take them."""
    terms, counts = corpus.counts
    cells, queries = counts[rows].tocoo(), corpus.document[rows]
    in_documents = np.unique(queries[cells.row] * len(terms) + cells.col) % max(len(terms), 1)
    cues = terms[commonest(np.bincount(in_documents), CUES)]
    features = _features(corpus, traits(corpus), rows, cues)
    return cues, TrainingSet(features, relevance[rows], 0, groups=queries, queries=queries)


def fit(learner: Learner, cues: Array, train: TrainingSet, seed: int) -> Ranker:
    (path,) = learner.paths(learner.given_grid())
    return Ranker(cues, learner.fit(train, path, seed).pick(0))


def traits(corpus: Corpus) -> Array:
    """Where each sentence stands, how long it is and how central. Saved rankers rely on these."""
    place, siblings, length = corpus.place, corpus.siblings, corpus.lengths
    where = [place == 0, place == 1, place == siblings - 1, np.log1p(place), place / siblings]
    size = [np.log(length), length * siblings / corpus.in_document(length), np.log(siblings)]
    opening = corpus.likeness((place == 0).astype(np.float64))
    return np.column_stack([*where, *size, corpus.centroid, corpus.centrality, opening])


def _features(corpus: Corpus, described: Array, rows: Array, cues: Array) -> Features:
    terms, counts = corpus.counts
    says = counts[rows][:, positions(cues, terms)].toarray() > 0
    return Features.from_numbers(np.hstack([described[rows], says]))
