"""Methods compared by ROUGE in nested cross-validation, in which outer folds are inner folds."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from outsample.arrays import Array
from outsample.data.codes import random_blocks
from outsample.data.documents import copies_of
from outsample.engine.threads import Map
from outsample.errors import CannotFitError
from outsample.inference.estimates import Estimate, Evidence, nested_estimate
from outsample.inference.paired import ScoredModel
from outsample.measures.losses import MeanLoss
from outsample.measures.predictions import Predictions
from outsample.summarising import rankers
from outsample.summarising.corpus import Corpus
from outsample.summarising.model import UNTRAINED
from outsample.summarising.result import Comparison, Entry
from outsample.summarising.rouge import MEASURES, Summary

FOLDS = 4
MEAN = MeanLoss("rouge", "ROUGE", lambda rows: rows.answers, greater_is_better=True)

Scores = Mapping[str, Array]  # for each method, documents × measures


class Summarised:
    """Documents with their summaries. `relevance` is what the learners are to rank sentences by."""

    def __init__(self, texts: Array, summaries: Array, n: int, seed: int) -> None:
        self.corpus, self.n, self.seed = Corpus(texts), n, seed
        self.copies = copies_of(texts)
        self.folds = random_blocks(len(texts), self.copies, FOLDS, seed)
        wanted = [Summary(text) for text in summaries]
        owners = [wanted[document] for document in self.corpus.document]
        words = list(map(Summary.words, owners, self.corpus.sentences))
        self.relevance = _relevance(self.corpus, owners, words, n)

        @cache
        def rouge(document: int, places: tuple[int, ...]) -> tuple[float, float]:
            return wanted[document].rouge([word for place in places for word in words[place]])

        self._rouge = rouge

    def rouge(self, scores: Array, documents: Array) -> Array:
        """Of the best sentences by these scores. Documents that were not asked for get NaN."""
        best = self.corpus.best(scores, self.n)
        found = np.full((len(best), len(MEASURES)), np.nan)
        found[documents] = [self._rouge(document, best[document]) for document in documents]
        return found

    def fit(self, rows: Array, only: str | None = None) -> dict[str, rankers.Ranker]:
        """Each learner that can be fitted to these sentences."""
        cues, train = rankers.training_set(self.corpus, rows, self.relevance)
        fitted = {}
        for learner in rankers.learners(len(rows)):
            if only in (None, learner.name):
                with suppress(CannotFitError):
                    fitted[learner.name] = rankers.fit(learner, cues, train, self.seed)
        return fitted

    def held_out(self, folds: Sequence[int]) -> Scores:
        """The learners' scores in these folds, when they are trained on the others."""
        held = np.isin(self.folds, folds)
        tested, found = held[self.corpus.document], {}
        for name, ranker in self.fit(np.flatnonzero(~tested)).items():
            scores = np.zeros(len(tested))
            scores[tested] = ranker.scores(self.corpus, np.flatnonzero(tested))
            found[name] = self.rouge(scores, np.flatnonzero(held))
        return found


def compare(documents: Summarised, column: str, each: Map) -> Comparison:
    """The first of the leaderboard is the choice. The estimate is of choosing so."""
    folds, everything = documents.folds, np.arange(len(documents.folds))
    plain = {m: documents.rouge(getattr(documents.corpus, m), everything) for m in UNTRAINED}
    left_out = [*combinations(range(FOLDS), 1), *combinations(range(FOLDS), 2)]
    fits = dict(zip(map(frozenset, left_out), each(documents.held_out, left_out), strict=True))
    learned = [m for m in fits[frozenset([0])] if all(m in fit for fit in fits.values())]

    def out_of_fold(*unseen: int) -> Scores:
        """Each document scored by models that saw neither its own fold nor these."""
        by_fold = [fits[frozenset([fold, *unseen])] for fold in range(FOLDS)]
        return plain | {m: np.stack([f[m] for f in by_fold])[folds, everything] for m in learned}

    outer = out_of_fold()
    winners = [_ranked(out_of_fold(fold), folds != fold)[0] for fold in range(FOLDS)]
    nested = np.stack([outer[winner] for winner in winners])[folds, everything]
    order = _ranked(outer, everything)
    copied = documents.copies.max() + 1 < len(folds)
    rows = Predictions(np.zeros(len(folds)), groups=documents.copies if copied else None)

    def by_measure(scores: Array) -> dict[str, Predictions]:
        columns = zip(MEASURES, scores.T, strict=True)
        return {name: replace(rows, predicted=values, folds=folds) for name, values in columns}

    chosen = by_measure(nested)
    entries = tuple(_entry(method, by_measure(outer[method]), chosen) for method in order)
    own = by_measure(outer[order[0]])
    estimate = {name: _estimate(Evidence(chosen[name], own[name])) for name in MEASURES}
    return Comparison(column, len(folds), estimate, entries)


def _relevance(
    corpus: Corpus, summaries: Sequence[Summary], words: Sequence[list[str]], n: int
) -> Array:
    """About each sentence's ROUGE beside n - 1 average ones of its document, less the lowest."""
    wanted, lengths = np.array([*map(len, summaries)]), np.array([*map(len, words)])
    shared = np.mean([*map(Summary.rouge, summaries, words)], axis=1) * (lengths + wanted)
    others = (np.minimum(n, corpus.siblings) - 1) / corpus.siblings
    size = wanted + lengths + others * corpus.in_document(lengths)
    rouge = (shared + others * corpus.in_document(shared)) / np.maximum(size, 1)
    least = np.full(corpus.documents, np.inf)
    np.minimum.at(least, corpus.document, rouge)
    return np.asarray((rouge - least[corpus.document]).round(3))


def _ranked(scores: Scores, rows: Array) -> list[str]:
    """By the mean of both measures. A tie goes to the simpler method."""
    return sorted(scores, key=lambda method: -scores[method][rows].mean())


def _entry(method: str, own: Mapping[str, Predictions], chosen: Mapping[str, Predictions]) -> Entry:
    behind = {
        name: ScoredModel(MEAN, [chosen[name]]).less(ScoredModel(MEAN, [own[name]])).estimate
        for name in MEASURES
    }
    return Entry(method, {name: _estimate(Evidence(own[name])) for name in MEASURES}, behind)


def _estimate(evidence: Evidence) -> Estimate:
    estimate = nested_estimate(MEAN, [evidence])
    return replace(estimate, high=estimate.high and min(estimate.high, 1.0))
