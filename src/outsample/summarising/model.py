"""The model that `sentences` saves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from outsample.arrays import Array, slices
from outsample.data.documents import as_table
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.data.schema import Schema
from outsample.data.table import Table
from outsample.finding import warn_of
from outsample.storage.layouts import parts_must_agree, require
from outsample.storage.values import storable
from outsample.summarising.corpus import Corpus
from outsample.summarising.rankers import Ranker

UNTRAINED = ("first", "centroid", "lexrank")  # simplest first; each is a property of a `Corpus`
MOST_SENTENCES = 100
BATCH = 5_000  # documents


@storable("sentence_model")
@dataclass(frozen=True, repr=False)
class SentenceModel:
    """Picks `n` sentences of each document. Only a learner's method has a `ranker`."""

    schema: Schema
    method: str
    n: int
    ranker: Ranker | None = None

    def __repr__(self) -> str:
        return f"SentenceModel({self.method}, n={self.n})"

    def check(self) -> None:
        require(self.ranker is not None or self.method in UNTRAINED, "the method is unknown")
        require(1 <= self.n <= MOST_SENTENCES, "the number of sentences is out of range")

    def predict(self, rows: Source, options: ReadOptions = AS_FOUND) -> list[list[str]]:
        """The sentences of each row of a table, or of each string of a list."""
        table = self.schema.read(as_table(rows, self.schema.columns[0].name), options)
        warn_of(table.findings)
        return self.extract(table.values[0])

    def outputs(self, table: Table) -> dict[str, Array]:
        """The columns that `outsample predict` adds."""
        return sentence_columns(self.extract(table.values[0]), self.n)

    @parts_must_agree()
    def extract(self, texts: Array) -> list[list[str]]:
        found = []
        for part in slices(len(texts), BATCH):
            corpus = Corpus(texts[part])
            best = corpus.best(self._scores(corpus), self.n)
            found += [[corpus.sentences[place] for place in places] for places in best]
        return found

    def _scores(self, corpus: Corpus) -> Array:
        if not corpus.sentences:
            return np.empty(0)
        if self.ranker is None:
            return np.asarray(getattr(corpus, self.method))
        return self.ranker.scores(corpus, np.arange(len(corpus.sentences)))


def sentence_columns(sentences: Sequence[Sequence[str]], n: int) -> dict[str, Array]:
    """A column for each place. A document with too few sentences leaves the last ones empty."""
    cells = np.array([[*row, *[""] * (n - len(row))] for row in sentences], object).reshape(-1, n)
    return {f"sentence_{place}": column for place, column in enumerate(cells.T, 1)}
