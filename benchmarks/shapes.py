"""Tables of any size and of unlike shapes, as files for the command."""

import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl

from benchmarks.matrix.recipes import Table
from benchmarks.matrix.tables import features_and_target, hidden_values, zipf
from benchmarks.tables import path_of

VOCABULARY = 20_000


@dataclass(frozen=True)
class Sample:
    rows: pl.DataFrame | list[str]  # or the lines of a LIBSVM file
    target: str = "y"

    def written(self, folder):
        """The file and its target, as arguments."""
        if isinstance(self.rows, list):
            (folder / "table.svm").write_text("\n".join(self.rows))
            return folder / "table.svm", "--target", "label"
        self.rows.write_csv(folder / "table.csv")
        return folder / "table.csv", "--target", self.target


def real(name, target=None, rows=None):
    """The target is the last column unless it is named."""
    frame = pl.read_csv(path_of(name), infer_schema=False)
    return Sample(frame.sample(rows, seed=0) if rows else frame, target or frame.columns[-1])


def mixed(rows, numbers, levels=(), classes=2):
    rng = np.random.default_rng(0)
    recipe = Table(rows=rows, numbers=numbers, levels=levels, classes=classes, learner="")
    X, y = features_and_target(recipe, hidden_values(rows, rng), rng)
    return Sample(X.with_columns(y=np.char.mod("class %d", y) if classes else y))


def _draws(rows, length, classes, rng):
    """Each row's class, and terms with Zipf's frequencies, bent a little by that class."""
    y, terms = rng.integers(classes, size=rows), np.empty((rows, length), int)
    for code in range(classes):
        odds = zipf(VOCABULARY) * np.exp(rng.normal(0, 2.5 / length**0.5, VOCABULARY))
        terms[y == code] = rng.choice(VOCABULARY, (np.sum(y == code), length), p=odds / odds.sum())
    return y, terms


def documents(rows, length, classes=2):
    """In sentences of 15 words."""
    rng = np.random.default_rng(0)
    syllables = ["".join(pair) for pair in itertools.product("bcdfghklmnprstvw", "aeiou")]
    words = np.array(["".join(rng.choice(syllables, 1 + n % 4)) for n in range(VOCABULARY)], object)
    y, terms = _draws(rows, length, classes, rng)
    texts = [
        " ".join(" ".join(row[at : at + 15]).capitalize() + "." for at in range(0, length, 15))
        for row in words[terms]
    ]
    return Sample(pl.DataFrame({"text": texts, "y": [f"class {code}" for code in y]}))


def sparse_rows(rows, width, length=30):
    """Counts of terms, whose columns are spread over this width in the same order."""
    y, terms = _draws(rows, length, 2, np.random.default_rng(0))
    counted = (zip(*np.unique(row, return_counts=True), strict=True) for row in terms)
    cells = (" ".join(f"{1 + at * width // VOCABULARY}:{n}" for at, n in row) for row in counted)
    return Sample([f"{label} {row}" for label, row in zip(y, cells, strict=True)])
