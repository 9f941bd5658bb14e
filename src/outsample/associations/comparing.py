"""Choosing a recommender, and the nested estimate of how often it finds a hidden item."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.associations.contents import Clicks, Contents, incidence, ruled_out
from outsample.associations.model import BATCH_CELLS, TOP, Recommender
from outsample.associations.queries import Queries, hidden_items, next_clicks
from outsample.associations.recommenders import METHODS, MOST_ITEMS, Training
from outsample.associations.result import Recommending, Standing
from outsample.associations.rules import Search
from outsample.data.codes import positions
from outsample.engine.threads import computing
from outsample.inference.estimates import Evidence, nested_estimate
from outsample.inference.paired import difference
from outsample.measures.labels import ACCURACY
from outsample.measures.predictions import Predictions
from outsample.sampling import schemes
from outsample.sampling.folds import Population
from outsample.sampling.resampling import Resampling, Split

FOLDS = 4
FEWEST_QUERIES = 10
# Beyond these, one holdout is precise enough or many fits are slow.
LARGE_BASKETS, LARGE_RANK = 50_000, 1_000
BASELINE = "popularity"
_GAINS = np.r_[1 / np.log2(2 + np.arange(TOP)), 0]  # of NDCG, by rank


class Setting(NamedTuple):
    method: str
    words: str
    from_latest: bool


@dataclass(frozen=True)
class Trials:
    """Where each setting ranked each hidden item, for each training set."""

    queries: Queries
    settings: list[Setting]
    ranks: dict[bytes, Array]  # by training rows: settings × queries, where they were asked

    def on(self, split: Split) -> Array:
        return self.ranks[split.train.tobytes()][:, self.queries.among(split.test)]

    def choice(self, splits: Sequence[Split], method: str | None) -> int:
        """The best setting, of one method or of any. A tie goes to the simpler.

        NDCG decides, since a hit rate cannot tell first place from tenth.
        """
        found = sum(_GAINS[self.on(split)].sum(axis=1) for split in splits)
        allowed = [method in (None, setting.method) for setting in self.settings]
        return int(np.where(allowed, found, -1).argmax())

    def evidence(self, plan: Resampling, method: str | None = None) -> list[Evidence]:
        outer = [fold.outer for fold in plan.outer_folds]
        choices = [self.choice(fold.inner, method) for fold in plan.outer_folds]
        own = self._pooled(outer, [self.choice(plan.final, method)] * len(outer))
        probes = zip(*(fold.probes for fold in plan.outer_folds), strict=True)
        probed = [self._pooled(splits, choices) for splits in probes] if len(outer) > 1 else []
        return [Evidence(self._pooled(outer, choices), own, probed)]

    def _pooled(self, splits: Sequence[Split], choices: Sequence[int]) -> Predictions:
        hits = [self.on(split)[at] < TOP for split, at in zip(splits, choices, strict=True)]
        asked = np.concatenate([self.queries.among(split.test) for split in splits])
        baskets, groups = np.unique(self.queries.baskets[asked], return_inverse=True)
        return Predictions(
            np.ones(len(asked), np.int64), np.concatenate(hits).astype(np.int64), classes=2,
            groups=groups if len(baskets) < len(asked) else None,
            folds=np.repeat(np.arange(len(hits)), [len(each) for each in hits]),
        )  # fmt: skip


def best_recommender(
    contents: Contents, columns: Sparse, search: Search, seed: int, threads: int
) -> tuple[Recommending | None, Array, Recommender]:
    """The evidence, the items on offer, and the winner fitted on all baskets.

    `columns` has the category column of each item. With too few items to hide there is no
    evidence, and popularity is saved.
    """
    dates = None
    if contents.clicks is not None and not contents.clicks.are_ordered:
        dates = contents.clicks.beginnings(contents.matrix.shape[0])
        contents = replace(contents, clicks=None)
    plan, queries = planned(contents, np.random.default_rng(seed), dates)
    whole = Training(contents.matrix, contents.clicks, search, seed)
    if sum(len(queries.among(fold.outer.test)) for fold in plan.outer_folds) < FEWEST_QUERIES:
        return None, whole.items, next(fitted(whole, [BASELINE]))[1]
    trained = partial(training, contents, search=search, seed=seed)
    trials = _tried(plan, queries, ruled_out(queries.known, columns), trained, threads)
    chosen = trials.settings[trials.choice(plan.final, None)]
    methods = dict.fromkeys(setting.method for setting in trials.settings)
    standings = [
        Standing(
            method,
            _described(trials.settings[trials.choice(plan.final, method)]),
            nested_estimate(ACCURACY, trials.evidence(plan, method)),
        )
        for method in methods
    ]
    evidence = trials.evidence(plan)
    result = Recommending(
        chosen.method,
        nested_estimate(ACCURACY, evidence),
        difference(ACCURACY, evidence, trials.evidence(plan, BASELINE)).estimate,
        tuple(standings),
        plan.name,
        len(evidence[0].nested),
        contents.clicks is not None,
    )
    with computing(1):
        return result, whole.items, dict(fitted(whole, [chosen.method]))[chosen]


def planned(
    contents: Contents, rng: np.random.Generator, dates: Array | None = None
) -> tuple[Resampling, Queries]:
    """The splits of baskets, perhaps by their `dates`, or of clicks, and what they are asked."""
    clicks, (baskets, items) = contents.clicks, contents.matrix.shape
    rows = baskets if clicks is None else len(clicks.times)
    population = Population(np.zeros(rows, np.int64), time=clicks.times if clicks else dates)
    if baskets > LARGE_BASKETS or min(baskets, items) > LARGE_RANK:
        plan = schemes.holdout(population, rng, choose_again=True)
    elif population.time is None:
        plan = schemes.nested(population, FOLDS, 1, rng)
    else:
        plan = schemes.in_time_order(population, FOLDS)
    held_out = np.sort(np.concatenate([split.test for split in plan.final]))
    if clicks is None:
        return plan, hidden_items(contents.matrix, held_out, rng)
    return plan, next_clicks(clicks, held_out, items, rng)


def training(contents: Contents, rows: Array, search: Search, seed: int) -> Training:
    if contents.clicks is None:
        return Training(contents.matrix[rows], None, search, seed)
    past = contents.clicks.take(rows)
    begun = np.unique(past.baskets)
    past = Clicks(positions(past.baskets, begun), past.items, past.times)
    matrix = incidence(past.baskets, past.items, (len(begun), len(contents.items)))
    return Training(matrix, past, search, seed)


def fitted(train: Training, methods: Sequence[str]) -> Iterator[tuple[Setting, Recommender]]:
    for method in methods:
        views = [False] if train.clicks is None or method == BASELINE else [False, True]
        if method == "transitions":
            views = views[1:]
        for words, scorer in METHODS[method](train) if views else ():
            for latest in views:
                yield Setting(method, words, latest), Recommender(scorer, latest)


def ranks(train: Training, queries: Queries, barred: Sparse, asked: Array) -> dict[Setting, Array]:
    """For each setting, the hidden items' ranks from 0, with `TOP` for any miss."""
    place = np.full(train.whole.shape[1], -1)
    place[train.items] = np.arange(len(train.items))
    asked = asked[place[queries.hidden[asked]] >= 0]  # the others are misses for all
    batches = [
        (
            part,
            queries.known[part][:, train.items],
            None if queries.latest is None else queries.latest[part][:, train.items],
            barred[part][:, train.items],
            place[queries.hidden[part], None],
        )
        for part in np.array_split(asked, 1 + len(asked) * MOST_ITEMS // BATCH_CELLS)
    ]
    found = {}
    for setting, recommender in fitted(train, list(METHODS)):
        found[setting] = np.full(len(queries), TOP, np.uint8)
        for part, known, latest, bars, hidden in batches:
            scores = recommender.scores(known, latest, bars)
            own = np.take_along_axis(scores, hidden, axis=1)
            ahead = (scores > own) | ((scores == own) & (np.arange(len(train.items)) < hidden))
            found[setting][part] = np.minimum(np.count_nonzero(ahead, axis=1), TOP)
    return found


def _tried(
    plan: Resampling,
    queries: Queries,
    barred: Sparse,
    training_on: Callable[[Array], Training],
    threads: int,
) -> Trials:
    """One fit for each distinct training set, which answers all that its splits ask."""
    jobs: dict[bytes, list[Split]] = {}
    for fold in plan.outer_folds:
        for split in (fold.outer, *fold.inner, *fold.probes, *plan.final):
            jobs.setdefault(split.train.tobytes(), []).append(split)

    def work(splits: list[Split]) -> dict[Setting, Array]:
        asked = queries.among(np.concatenate([split.test for split in splits]))
        return ranks(training_on(splits[0].train), queries, barred, asked)

    with computing(threads) as each:
        found = each(work, jobs.values())
    tables = (np.array(list(answers.values())) for answers in found)
    return Trials(queries, list(found[0]), dict(zip(jobs, tables, strict=True)))


def _described(setting: Setting) -> str:
    return ", ".join(filter(None, [setting.words, "from the last click" * setting.from_latest]))
