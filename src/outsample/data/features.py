"""Feature columns as blocks of numbers, which is all that a learner sees of a table."""

from dataclasses import dataclass, field, replace

import numpy as np

from outsample.arrays import Array, Sparse
from outsample.data.grams import Grams
from outsample.data.links.graph import Nodes


@dataclass(frozen=True)
class Names:
    """What the columns of each block are called, for rules, coefficients and messages."""

    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    levels: tuple[tuple[str, ...], ...] = ()  # for each category, sorted; a code is a position
    texts: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()  # those of the numbers that are parts of a date
    # Those of the numbers and categories that a fit's score may only rise with, or only fall with.
    increasing: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    ranks: tuple[tuple[str, tuple[int, ...]], ...] = ()  # of the levels of each such category
    exposure: str | None = None  # the number that a predicted rate is multiplied by
    embedded: tuple[str, ...] = ()  # the pictures, and those of the texts that have an encoder

    @property
    def columns(self) -> tuple[str, ...]:
        """The table's column behind each number, and then each category."""
        return (*map(self.column_of, self.numbers), *self.categories)

    @property
    def unstructured(self) -> tuple[str, ...]:
        """The columns of text or pictures, each once."""
        return tuple(dict.fromkeys(self.texts + self.embedded))

    def column_of(self, feature: str) -> str:
        """The table's column behind a feature. A date has several, as "sold (month)"."""
        return feature.rpartition(" (")[0] if feature in self.dates else feature

    def is_days(self, feature: str) -> bool:
        """Whether it is a date itself, in days since 1970, and not one of the date's cycles."""
        return feature in self.dates and feature.endswith(" (days)")

    @property
    def directions(self) -> Array:
        """For each number: 1 if it is increasing, -1 if decreasing, and 0 if it is free."""
        signs = dict.fromkeys(self.increasing, 1) | dict.fromkeys(self.decreasing, -1)
        return np.array([signs.get(name, 0) for name in self.numbers], np.int64)

    @property
    def monotone(self) -> bool:
        """Whether any column has a direction."""
        return bool(self.increasing or self.decreasing)


@dataclass(frozen=True)
class Features:
    """Rows of features, with nothing learned from them. Arrays are C-ordered and writable.

    A code only names a level: `names.levels` covers the whole table, so a fit must depend on the
    levels in its training rows alone.
    """

    names: Names
    numbers: Array  # float64, rows × columns; NaN is missing. A date becomes several numbers.
    codes: Array  # int32, rows × columns; -1 is missing or never seen
    texts: tuple[Array, ...] = ()  # an object array of str for each text column
    sparse: Sparse | None = None  # float64 numbers that are too wide to hold densely
    grams: tuple[Grams, ...] = field(default=(), repr=False, compare=False)  # follows `texts`
    # For each of `names.embedded`: float32, rows × its encoder's numbers; NaN is missing.
    embeddings: tuple[Array, ...] = field(default=(), kw_only=True)
    nodes: Nodes | None = None  # where the rows lie in a graph of links

    def __post_init__(self) -> None:
        if [id(grams.text) for grams in self.grams] != [id(text) for text in self.texts]:
            object.__setattr__(self, "grams", tuple(map(Grams, self.texts)))

    @classmethod
    def from_numbers(cls, numbers: Array, names: tuple[str, ...] | None = None) -> "Features":
        """A matrix as features, named x0, x1, ... unless told otherwise."""
        names = names or tuple(f"x{column}" for column in range(numbers.shape[1]))
        no_codes = np.empty((len(numbers), 0), np.int32)
        return cls(Names(numbers=names), np.require(numbers, np.float64, ["C", "W"]), no_codes)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_sparse(self) -> bool:
        """Whether there are texts, pictures or a sparse block, which learners take alike."""
        return bool(self.texts or self.embeddings) or self.sparse is not None

    @property
    def nonzeros(self) -> float:
        """About how many values a row has in those."""
        block = 0 if self.sparse is None else self.sparse.nnz / max(len(self), 1)
        block += sum(vectors.shape[1] for vectors in self.embeddings)
        return block + sum(grams.nonzeros for grams in self.grams)

    @property
    def exposure(self) -> Array | None:
        """Each row's exposure, if one of the numbers is that."""
        name = self.names.exposure
        return None if name is None else self.numbers[:, self.names.numbers.index(name)]

    def only_links(self) -> "Features":
        """The rows' places in the graph, and any exposure, which is a part of their labels."""
        name, exposure = self.names.exposure, self.exposure
        names = Names(numbers=(name,), exposure=name) if name else Names()
        numbers = self.numbers[:, :0] if exposure is None else exposure[:, None]
        return Features(names, numbers, self.codes[:, :0], nodes=self.nodes)

    def take(self, rows: Array) -> "Features":
        """These rows, in this order."""
        grams = tuple(grams.take(rows) for grams in self.grams)
        return replace(
            self,
            numbers=self.numbers.take(rows, axis=0),
            codes=self.codes.take(rows, axis=0),
            texts=tuple(taken.text for taken in grams),
            grams=grams,
            embeddings=tuple(vectors[rows] for vectors in self.embeddings),
            sparse=None if self.sparse is None else self.sparse[rows],
            nodes=self.nodes and self.nodes.take(rows),
        )
