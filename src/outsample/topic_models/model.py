"""The model that `topics` saves."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.documents import as_table
from outsample.data.grams import count_single_words
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.data.schema import Schema
from outsample.data.table import Table
from outsample.finding import warn_of
from outsample.storage.layouts import parts_must_agree, require
from outsample.storage.values import storable
from outsample.topic_models.lda import LDA
from outsample.topic_models.nmf import NMF
from outsample.topic_models.vocabulary import Vocabulary

NO_TOPIC = -1


@storable("topic_model")
@dataclass(frozen=True, repr=False)
class TopicModel:
    """Gives new documents their topics. With one topic, nothing is `fitted`."""

    schema: Schema
    vocabulary: Vocabulary
    fitted: NMF | LDA | None
    overall: Annotated[Array, "amount _"]  # each topic's share of the training documents

    def __repr__(self) -> str:
        return f"TopicModel(k={len(self.overall)})"

    def check(self) -> None:
        shape = len(self.overall), len(self.vocabulary)
        require(self.fitted is None or self.fitted.words.shape == shape, "topics lack their words")

    def predict(self, rows: Source, options: ReadOptions = AS_FOUND) -> Array:
        """Documents × topics: the shares of each row of a table, or of each string of a list."""
        table = self.schema.read(as_table(rows, self.schema.columns[0].name), options)
        warn_of(table.findings)
        return self._placed(table)[0]

    def outputs(self, table: Table) -> dict[str, Array]:
        """The columns that `outsample predict` adds."""
        shares, labels = self._placed(table)
        return {"predicted": labels, **share_columns(shares)}

    def place(self, counts: Sparse) -> tuple[Array, Array]:
        """Shares and main topics. A document with no known word has the overall shares."""
        if self.fitted is None:
            return np.ones((counts.shape[0], 1)), np.zeros(counts.shape[0], np.int64)
        shares = shares_of(self.fitted, self.vocabulary.weighted(counts))
        known = shares.any(axis=1)
        shares[~known] = self.overall
        return shares, np.where(known, shares.argmax(axis=1), NO_TOPIC)

    @parts_must_agree()
    def _placed(self, table: Table) -> tuple[Array, Array]:
        return self.place(self.vocabulary.counts(count_single_words(table.values[0])))


def shares_of(fitted: NMF | LDA, weighted: Sparse) -> Array:
    """Each row sums to 1, or to 0 if no topic has any of its words."""
    amounts = fitted.amounts(weighted).astype(np.float64)
    return np.asarray(amounts / np.maximum(amounts.sum(axis=1, keepdims=True), 1e-300))


def share_columns(shares: Array) -> dict[str, Array]:
    return {f"share_{topic}": column for topic, column in enumerate(shares.T)}
