"""Made-up tables of seven shapes, with skewed amounts, counts, gaps and categories."""

from dataclasses import dataclass

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Recipe:
    rows: int
    numbers: int
    levels: tuple[int, ...]  # of each category
    classes: int  # 0 for a numeric target
    learner: str  # of the saved model, which the peer has too
    text: bool = False


RECIPES = {
    "tiny": Recipe(100, 4, (3,), 2, "logistic"),
    "medium": Recipe(2_000, 16, (2, 4, 7, 12), 0, "forest"),
    "tall": Recipe(100_000, 8, (3, 8), 2, "boosting"),
    "wide": Recipe(150, 3_000, (), 2, "logistic"),
    "many-class": Recipe(2_000, 11, (4,), 40, "knn"),
    "many-level": Recipe(3_000, 6, (5, 500, 500), 0, "ridge"),
    "text": Recipe(2_000, 1, (), 2, "logistic", text=True),
}


def tables(recipe):
    """A table to learn from and one of new rows, of the same size. The target is `y`."""
    rng, rows = np.random.default_rng(2027), 2 * recipe.rows
    hidden = rng.normal(size=(rows, 6))  # what the columns and the target have in common
    signal = hidden @ rng.normal(size=(6, recipe.classes or 1))
    signal[:, 0] += hidden[:, 0] * hidden[:, 1] + np.abs(hidden[:, 2])
    columns = {f"x{place}": number(rng, hidden, place) for place in range(recipe.numbers)}
    for place, levels in enumerate(recipe.levels):
        codes = rng.choice(levels, rows, p=zipf(levels))
        signal += rng.normal(0, 0.7, (levels, signal.shape[1]))[codes]
        columns[f"kind{place}"] = [f"k{code}" for code in codes]
    if recipe.text:
        columns["text"] = documents(rng, hidden)
    noisy = signal + rng.gumbel(size=signal.shape)
    labels = [f"class {code:02}" for code in noisy.argmax(axis=1)]
    columns["y"] = labels if recipe.classes else noisy[:, 0].round(3)
    frame = pl.DataFrame(columns, nan_to_null=True)
    return frame[: recipe.rows], frame[recipe.rows :]


def number(rng, hidden, place):
    """In turn a measurement, an amount, a count, and a measurement with gaps."""
    value = hidden[:, place % 6] + rng.normal(0, 0.5 + place / 20, len(hidden))
    value /= value.std()
    if place % 4 == 1:
        return np.exp(3 + value).round(2)
    if place % 4 == 2:
        return rng.poisson(np.exp(1.5 + value / 2))
    gaps = (place % 40 == 3) & (rng.random(len(hidden)) < 0.05)
    return np.where(gaps, np.nan, (50 + 10 * value).round(2))


def documents(rng, hidden):
    """About 25 words each, from a vocabulary of 5,000 whose use follows the hidden values."""
    syllables = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
    words = np.array(["".join(rng.choice(syllables, rng.integers(1, 5))) for _ in range(5000)])
    leanings, usual = rng.normal(0, 0.4, (6, len(words))), zipf(len(words))
    odds = (usual * np.exp(row @ leanings) for row in hidden)
    return [" ".join(rng.choice(words, rng.integers(5, 45), p=p / p.sum())) for p in odds]


def zipf(count):
    odds = 1 / np.arange(2, count + 2)
    return odds / odds.sum()
