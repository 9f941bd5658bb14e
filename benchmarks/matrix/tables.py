"""Made-up inputs, with skewed amounts, counts, gaps, categories, words and three clusters."""

from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from benchmarks.links import write_accounts
from benchmarks.matrix.recipes import Baskets, Documents, Graph, Partly, Pictures, Table

SEED = 314
HIDDEN, TOPICS = 6, 5
QUERIES, EXPLAINED = 1_000, 30
NONZEROS = 60  # in a sparse row


def write(recipe):
    """Into the working folder. The target is `label`, which is what a LIBSVM file calls it."""
    WRITERS[type(recipe)](recipe, np.random.default_rng(SEED))


def tables(recipe, rng):
    """A table to learn from, as many new rows, the first of those, and rows to set limits by."""
    rows = recipe.rows
    hidden = hidden_values(2 * rows + QUERIES, rng)
    X, y = features_and_target(recipe, hidden, rng)
    new = np.arange(rows, 2 * rows)
    parts = {"table": np.arange(rows), "new": new, "queries": new[:QUERIES], "few": new[:EXPLAINED]}
    for name, part in (parts | {"spare": np.arange(2 * rows, len(y))}).items():
        if recipe.sparse_columns:
            dump_svmlight_file(X[part], y[part], name)
        else:
            labels = np.char.mod("class %02d", y[part]) if recipe.classes else y[part]
            X[part].with_columns(label=labels).write_csv(name)


def hidden_values(rows, rng):
    """What the columns and the target have in common."""
    centres = rng.normal(size=(3, HIDDEN))
    centres -= centres.mean(axis=0)
    return 1.2 * centres[rng.integers(3, size=rows)] + rng.normal(0, 0.5, (rows, HIDDEN))


def features_and_target(recipe, hidden, rng):
    signal = hidden @ rng.normal(size=(HIDDEN, recipe.classes or 1))
    signal[:, 0] += hidden[:, 0] * hidden[:, 1] + np.abs(hidden[:, 2])
    columns = {f"x{place}": number(rng, hidden, place) for place in range(recipe.numbers)}
    for place, levels in enumerate(recipe.levels):
        codes = rng.choice(levels, len(hidden), p=zipf(levels))
        signal += rng.normal(0, 0.7, (levels, signal.shape[1]))[codes]
        columns[f"kind{place}"] = np.char.mod("k%d", codes)
    if recipe.words:
        words = vocabulary(8_000, rng)
        drawn = leaning_draws(hidden, len(words), recipe.words, rng)
        columns["text"] = [" ".join(words[each]) for each in drawn]
    X = pl.DataFrame(columns, nan_to_null=True)
    if recipe.sparse_columns:
        drawn = leaning_draws(hidden, recipe.sparse_columns, NONZEROS, rng)
        drawn[0][0] = recipe.sparse_columns - 1  # a LIBSVM file is as wide as its last index
        cells = np.repeat(np.arange(len(drawn)), [*map(len, drawn)]), np.concatenate(drawn)
        X = sparse.csr_matrix((np.ones(len(cells[0])), cells))
    noisy = signal - signal.mean(axis=0) + rng.gumbel(size=signal.shape)
    return X, noisy.argmax(axis=1) if recipe.classes else noisy[:, 0].round(3)


def number(rng, hidden, place):
    """In turn a measurement, an amount, a count, and a measurement with gaps."""
    value = hidden[:, place % HIDDEN] + rng.normal(0, 0.3 + place / 40, len(hidden))
    value /= value.std()
    if place % 4 == 1:
        return np.exp(3 + value).round(2)
    if place % 4 == 2:
        return rng.poisson(np.exp(1.5 + value / 2))
    gaps = (place % 40 == 3) & (rng.random(len(hidden)) < 0.05)
    return np.where(gaps, np.nan, (50 + 10 * value).round(2))


def leaning_draws(hidden, things, mean_count, rng):
    """For each row some of the things, of which a few are common, as its hidden values favour."""
    leanings = rng.normal(0, 0.4, (things, HIDDEN))
    offered = rng.choice(things, (len(hidden), 5 * mean_count), p=zipf(things))
    counts = rng.integers(mean_count // 2, 3 * mean_count // 2 + 1, len(hidden))
    return [
        each[np.argsort(rng.gumbel(size=len(each)) + leanings[each] @ row)[-count:]]
        for each, row, count in zip(offered, hidden, counts, strict=True)
    ]


def baskets(recipe, rng):
    """A row for each basket and item. Half of a basket's items come from one aisle of twenty."""
    basket = np.repeat(np.arange(recipe.baskets), 2 + rng.poisson(4, recipe.baskets))
    aisles = rng.integers(recipe.items // 20, size=recipe.baskets)[basket]
    nearby = 20 * aisles + rng.choice(20, len(basket), p=zipf(20))
    anywhere = rng.choice(recipe.items, len(basket), p=zipf(recipe.items))
    items = np.char.mod("item %d", np.where(rng.random(len(basket)) < 0.5, nearby, anywhere))
    pl.DataFrame({"basket": basket, "item": items}).unique(maintain_order=True).write_csv("table")


def documents(recipe, rng):
    """Most of a document's sentences are on its own topic. Those end in a full stop."""
    words, usual = vocabulary(6_000, rng), zipf(6_000)
    own = rng.integers(TOPICS, size=recipe.documents)
    strays = rng.random((recipe.documents, recipe.sentences)) < 0.3
    topics = (own[:, None] + strays * rng.integers(1, TOPICS, strays.shape)) % TOPICS
    drawn = np.empty((*topics.shape, 14), int)
    for topic in range(TOPICS):
        odds = usual * np.exp(rng.normal(0, 1.5, len(words)))
        at = topics == topic
        drawn[at] = rng.choice(len(words), (at.sum(), 14), p=odds / odds.sum())
    texts = [
        " ".join(
            " ".join(words[s]).capitalize() + ".!"[int(stray)]
            for s, stray in zip(*each, strict=True)
        )
        for each in zip(drawn, strays, strict=True)
    ]
    pl.DataFrame({"text": texts, "label": own}).write_csv("table")


def partly_labelled(recipe, rng):
    X, y = features_and_target(Table(0, 12, (), 4, ""), hidden_values(recipe.rows, rng), rng)
    labels = pl.Series(np.char.mod("class %02d", y))
    X.with_columns(label=pl.when(pl.row_index() < recipe.labelled).then(labels)).write_csv("table")


def graph(recipe, _):
    write_accounts(Path(), recipe.rows, 10 * recipe.rows)


def pictures(recipe, rng):
    """Coloured blotches, which are wide in one class and tall in the other."""
    for number in range(recipe.pictures):
        name, shape = [("wide", (24, 4, 3)), ("tall", (4, 24, 3))][number % 2]
        Path("pictures", name).mkdir(parents=True, exist_ok=True)
        blotches = Image.fromarray(rng.integers(256, size=shape, dtype=np.uint8))
        blotches.resize((640, 480), Image.Resampling.BICUBIC).save(f"pictures/{name}/{number}.jpg")


def vocabulary(size, rng):
    syllables = [first + second for first in "bcdfghklmnprstvw" for second in "aeiou"]
    return np.array(["".join(rng.choice(syllables, rng.integers(2, 5))) for _ in range(size)])


def zipf(count):
    odds = 1 / np.arange(2, count + 2)
    return odds / odds.sum()


WRITERS = {
    Table: tables,
    Baskets: baskets,
    Documents: documents,
    Partly: partly_labelled,
    Graph: graph,
    Pictures: pictures,
}
