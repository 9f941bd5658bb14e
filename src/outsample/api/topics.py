"""`outsample.topics`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outsample.api.keywords import read_options
from outsample.api.unsupervised import Unsupervised
from outsample.arrays import Array
from outsample.data.documents import read_documents
from outsample.data.indexes import check_indexes
from outsample.data.known_labels import known_labels
from outsample.data.lazy_polars import pl
from outsample.data.reading import Source
from outsample.data.roles import is_name
from outsample.errors import InputError, whole_number, whole_numbers
from outsample.measures.partitions import Agreement
from outsample.storage.folder import Location
from outsample.topic_models.model import TopicModel, share_columns
from outsample.topic_models.result import NO_TOPICS, Candidate, Topic, TopicsResult
from outsample.topic_models.running import MOST_TOPICS, run

if TYPE_CHECKING:
    from outsample.report.screen import Screen

SHARES = "topics.csv"


def topics(
    table: Source,
    text: str | None = None,
    k: int | Iterable[int] | None = None,
    *,
    truth: Any = None,
    seed: int = 0,
    threads: int | None = None,
    out: Location | None = None,
    report: bool = True,
    show_rows: bool = False,
    **reading: Any,
) -> "Topics":
    """Find what documents are about, and choose the method and k on held-out documents.

    `text` names the column, unless `table` has only one or is a list of strings. If no topics are
    clear, the answer is k = 1. A single `k` fixes the number, and several are the numbers to choose
    among. `truth`, a column's name or an array, is only compared with the answer. Nothing is
    written unless `out` names a folder.

    >>> found = topics("examples/tickets.csv", text="message", truth="team")
    >>> found.chosen.k, found.truth.nmi > 0.9
    (3, True)
    """
    ks = whole_numbers("k", k, 1, MOST_TOPICS, MOST_TOPICS)
    seed, options = whole_number("--seed", seed, 0), read_options(topics, reading)
    Topics._check(out, table)
    check_indexes(table=table, truth=truth)
    documents = read_documents(table, text, options)
    known = None if truth is None else known_labels(documents.raw, truth, options)
    if known is not None and is_name(truth) and known.target.name == documents.column:
        problem = f'the truth "{documents.column}" is the text itself.'
        raise InputError(problem, "Name a column of labels.")
    found = Topics(*run(documents, known, ks, seed, threads), documents.raw)
    return found._finish(table, out, report, show_rows)


class Topics(Unsupervised):
    """The topics, each row's shares of them, and the `model` for new rows. `result` has it all."""

    kind = "topics"
    result: TopicsResult
    model: TopicModel

    def _repr_html_(self) -> str:
        from outsample.report.texts.topics import topics_notebook

        return topics_notebook(self.result)

    @property
    def chosen(self) -> Candidate:
        """The `.method` and `.k`, their evidence, and whether the topics are `.clear`."""
        return self.result.chosen

    @property
    def topics(self) -> tuple[Topic, ...]:
        """Each topic's `.words`, `.sentences` and `.share`. The largest is first."""
        return self.result.topics

    @property
    def shares(self) -> Array:
        """Rows × topics. Each row sums to 1."""
        return self.result.shares

    @property
    def labels(self) -> Array:
        """Each row's main topic, or -1 if no topic has any of its words."""
        return self.result.labels

    @property
    def truth(self) -> Agreement | None:
        """The `.adjusted_rand` index, `.nmi` and `.counts` against known labels, if given."""
        return self.result.truth

    @property
    def evidence(self) -> "pl.DataFrame":
        """A row for each method and k."""
        schema = dict.fromkeys(NO_TOPICS.to_json(), float) | {"method": str, "k": int}
        rows = [candidate.to_json() for candidate in self.result.candidates]
        return pl.DataFrame(rows, schema | {"clear": bool})

    def predict(self, rows: Source) -> Array:
        """New rows × topics: the shares."""
        return self.model.predict(rows)

    @staticmethod
    def _screen(result: TopicsResult, folder: Path | None) -> "Screen":
        from outsample.report.texts.topics import topics_screen

        return topics_screen(result, folder)

    def _page(self, show_rows: bool) -> str:
        from outsample.report.texts.topics import topics_page

        return topics_page(self._shown(show_rows), show_rows)

    def _tables(self) -> dict[str, str | bytes]:
        added = {"topic": self.labels, **share_columns(self.shares)}
        return {SHARES: self._rows_with(SHARES, added)}
