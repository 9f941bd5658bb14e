"""Steps that keep only some of the table's columns, or of the features made from them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from outsample.data.features import Features, Names
from outsample.errors import CannotFitError
from outsample.storage.values import storable
from outsample.views.native import seen_levels
from outsample.views.rows import Rows, TrainingSet
from outsample.views.standard import MOST_LEVELS
from outsample.views.steps.condensing import condensed
from outsample.views.steps.exposure import per_exposure
from outsample.views.steps.fences import fences
from outsample.views.steps.selection import FeatureSelection
from outsample.views.steps.step import Learned, through
from outsample.views.steps.subsets import best_subset


@storable("kept_columns")
@dataclass(frozen=True)
class KeptColumns:
    """By name, so that it reads a table that has only these as it does one with more."""

    columns: tuple[str, ...]

    def apply(self, features: Features) -> Rows:
        names = features.names
        dense = self.dense(names).apply(features).features
        grams = tuple(
            g for n, g in zip(names.texts, features.grams, strict=True) if n in self.columns
        )
        texts = tuple(each.text for each in grams)
        pairs = zip(names.embedded, features.embeddings, strict=True)
        embeddings = tuple(vectors for name, vectors in pairs if name in self.columns)
        kept = self.renamed(names)
        return Rows(replace(dense, names=kept, texts=texts, grams=grams, embeddings=embeddings))

    def renamed(self, names: Names) -> Names:
        texts = tuple(name for name in names.texts if name in self.columns)
        embedded = tuple(name for name in names.embedded if name in self.columns)
        return replace(self.dense(names).renamed(names), texts=texts, embedded=embedded)

    def dense(self, names: Names) -> FeatureSelection:
        """The same step, for the numbers and the categories."""
        kept = set(self.columns)
        return FeatureSelection.of(np.flatnonzero([n in kept for n in names.columns]), names)


def fewest_columns(train: TrainingSet, most: int) -> Learned:
    """The columns that predict best together. A date or a text is one, and an exposure is free."""
    _, searched = through(train, (per_exposure,), (fences,))
    features, names = searched.features, searched.features.names
    if len({*names.columns, *names.unstructured}) <= most:
        return None
    owners, blocks = [*names.columns[: len(names.numbers)]], [features.numbers]
    for name in names.unstructured:
        as_numbers = condensed(_keeping(searched, [name])[1])
        assert as_numbers is not None
        blocks.append(as_numbers[1].features.numbers)
        owners += [name] * blocks[-1].shape[1]
    if names.unstructured:
        numbers = np.hstack(blocks)
        names = replace(names, numbers=tuple(owners), texts=(), embedded=())
        searched = searched.with_features(Features(names, numbers, features.codes))
    places = {name: place for place, name in enumerate(dict.fromkeys([*owners, *names.categories]))}
    best = best_subset(searched, [places[name] for name in (*owners, *names.categories)], most)
    exposure = train.features.names.exposure
    return _keeping(train, [*np.array([*places], object)[best], *filter(None, [exposure])])


def plain_columns(train: TrainingSet) -> Learned:
    """Without text and categories of many levels, which would be turned into other numbers."""
    names = train.features.names
    many = (len(levels) > MOST_LEVELS for levels in train.shared(seen_levels))
    gone = {name for name, too_many in zip(names.categories, many, strict=True) if too_many}
    if not gone and not train.features.is_sparse:
        return None
    kept = dict.fromkeys(name for name in names.columns if name not in gone)
    if not kept.keys() - {names.exposure}:
        raise CannotFitError("a readable model needs numbers, dates or categories of few levels")
    return _keeping(train, kept)


def genetic_selection(train: TrainingSet, count: int | None) -> Learned:
    """The features that predict best together, where `selection` tests each by itself."""
    names = train.features.names
    if (features := len(names.numbers) + len(names.categories)) <= (count or 1):
        return None
    step = FeatureSelection.of(best_subset(train, range(features), count), names)
    return step, train.with_features(step.apply(train.features).features)


def _keeping(train: TrainingSet, columns: Collection[str]) -> tuple[KeptColumns, TrainingSet]:
    step = KeptColumns(tuple(columns))
    return step, train.with_features(step.apply(train.features).features)
