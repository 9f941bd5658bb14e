"""What sets each cluster apart, in the table's own columns and units."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from outsample.arrays import Array
from outsample.clustering.result import Profile
from outsample.clustering.space import Space
from outsample.data.features import Features
from outsample.data.table import Kind, Table, vectors_of
from outsample.data.words import quoted
from outsample.numerals import decimals_for, figure, percent
from outsample.views.embeddings import Centred
from outsample.views.sparse import SparseDesign
from outsample.views.standard import centre_and_scale

MOST_TRAITS = 4
MOST_TERMS = 4
MOST_PICTURES = 4
LEAST_GAP = 0.3  # between a cluster and the other rows, in standard deviations

Trait: TypeAlias = tuple[float, str]  # the gap, and the words for it


def traits(features: Features, labels: Array, k: int, space: Space) -> list[tuple[str, ...]]:
    """For each cluster, the columns in which it differs most from the other rows."""
    sides = (labels == np.arange(k)[:, None]).astype(float)
    sources = [_numbers(features, sides), _levels(features, labels, k)]
    if space.columns.sparse is not None:
        sources.append(_terms(features, sides, space))
    sources += [_embedding(view, features, sides) for view in space.columns.embeddings]
    found: list[list[Trait]] = [[] for _ in range(k)]
    for cluster, trait in (each for source in sources for each in source):
        if trait[0] >= LEAST_GAP and 0 < sides[cluster].sum() < len(labels):
            found[cluster].append(trait)
    ranked = (sorted(each, key=lambda trait: -trait[0]) for each in found)
    return [tuple(words for _, words in each[:MOST_TRAITS]) for each in ranked]


def with_typical_pictures(profile: Profile, table: Table, rows: Array) -> Profile:
    """No words say what an encoder sees, so the first column of pictures gives examples."""
    for column, cells in zip(table.columns, table.values, strict=True):
        if column.kind is Kind.IMAGE and column.encoder and any(cells[rows]):
            from outsample.encoders.pictures import thumbnail

            known = np.fromiter(filter(None, cells[rows]), object)
            vectors = vectors_of(known, column.encoder.width)
            order = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).argsort(kind="stable")
            paths = tuple(dict.fromkeys(map(str, known[order])))[:MOST_PICTURES]
            return replace(profile, typical=paths, thumbnails=tuple(map(thumbnail, paths)))
    return profile


def _numbers(features: Features, sides: Array) -> Iterator[tuple[int, Trait]]:
    present = ~np.isnan(features.numbers)
    counts = np.maximum(present.sum(axis=0), 1)
    mean, spread = centre_and_scale(features.numbers, ~present, np.ones(len(features)))
    values = np.where(present, (features.numbers - mean) / spread, 0.0)
    spread[np.isinf(spread)] = 0.0
    sums, known = sides @ values, sides @ present
    inside, outside = _means(sums, known)
    gaps = np.where((known > 0) & (known < counts), inside - outside, 0.0)
    for cluster, gap in enumerate(gaps):
        for column in np.argsort(-np.abs(gap), kind="stable")[:MOST_TRAITS]:
            name = features.names.numbers[column]
            here, there = (
                _shown(
                    mean[column] + spread[column] * z, spread[column], features.names.is_days(name)
                )
                for z in (inside[cluster, column], outside[cluster, column])
            )
            direction = "high" if gap[column] > 0 else "low"
            words = f"{direction} {name}: mean {here}, against {there}"
            yield cluster, (abs(gap[column]), words)


def _levels(features: Features, labels: Array, k: int) -> Iterator[tuple[int, Trait]]:
    names = features.names
    for name, levels, codes in zip(names.categories, names.levels, features.codes.T, strict=True):
        seen, codes = np.unique(codes, return_inverse=True)
        counts = np.bincount(labels * len(seen) + codes, minlength=k * len(seen)).reshape(k, -1)
        inside, outside = _means(counts, counts.sum(axis=1, keepdims=True))
        share = counts.sum(axis=0) / len(labels)
        # Dividing by a rare level's own tiny spread would make a trait of a handful of rows.
        gaps = (inside - outside) / np.maximum(np.sqrt(share * (1 - share)), 0.4)
        for cluster, place in enumerate(gaps.argmax(axis=1)):
            level = "missing" if seen[place] < 0 else quoted([levels[seen[place]]])
            shares = (
                f"{percent(inside[cluster, place])}, against {percent(outside[cluster, place])}"
            )
            yield cluster, (gaps[cluster, place], f"{name} is {level}: {shares}")


def _terms(features: Features, sides: Array, space: Space) -> Iterator[tuple[int, Trait]]:
    assert space.columns.sparse is not None
    matrix = space.columns.sparse.apply(features)
    names = SparseDesign(space.columns.view, space.columns.sparse).column_names(features.names)
    names = names[len(names) - matrix.shape[1] :]
    inside, outside = _means(sides @ matrix, sides.sum(axis=1, keepdims=True))
    telling = np.array([' contains "' not in name for name in names])  # words, not parts of them
    for cluster, gaps in enumerate((inside - outside) * telling):
        best = [term for term in np.argsort(-gaps, kind="stable")[:MOST_TERMS] if gaps[term] > 0]
        yield cluster, (float(bool(best)), f"more often: {', '.join(names[term] for term in best)}")


def _embedding(view: Centred, features: Features, sides: Array) -> Iterator[tuple[int, Trait]]:
    """Its numbers mean nothing one by one, so they make one trait."""
    matrix = view.apply(features)
    inside, outside = _means(sides @ matrix, sides.sum(axis=1, keepdims=True))
    gaps = np.linalg.norm(inside - outside, axis=1) / (np.sqrt(matrix.var(axis=0).sum()) or 1.0)
    for cluster, gap in enumerate(gaps):
        yield cluster, (float(gap), f"alike in {view.column}, as its encoder sees it")


def _means(sums: Array, counts: Array) -> tuple[Array, Array]:
    """Within each cluster, and outside it."""
    others = counts.sum(axis=0) - counts
    return sums / np.maximum(counts, 1), (sums.sum(axis=0) - sums) / np.maximum(others, 1)


def _shown(value: float, spread: float, is_date: bool) -> str:
    """To about a tenth of the column's spread."""
    if is_date:
        return str(np.datetime64(round(value), "D"))
    return figure(value, decimals_for([spread]) - 1)
