"""`outsample.sentences`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outsample.api.keywords import read_options
from outsample.api.unsupervised import Unsupervised
from outsample.data.documents import read_documents
from outsample.data.indexes import check_indexes
from outsample.data.lazy_polars import pl
from outsample.data.reading import Source
from outsample.data.roles import cells_for
from outsample.errors import whole_number
from outsample.inference.estimates import Estimate
from outsample.storage.folder import Location
from outsample.summarising.model import MOST_SENTENCES, SentenceModel, sentence_columns
from outsample.summarising.result import Choice, SentencesResult
from outsample.summarising.running import run

if TYPE_CHECKING:
    from outsample.report.screen import Screen

EXTRACTS = "sentences.csv"


def sentences(
    table: Source,
    text: str | None = None,
    n: int = 3,
    *,
    truth: Any = None,
    seed: int = 0,
    threads: int | None = None,
    out: Location | None = None,
    report: bool = True,
    show_rows: bool = False,
    **reading: Any,
) -> "Sentences":
    """Pick each document's `n` most salient sentences, verbatim, in order and without repeats.

    `text` names the column, unless `table` has only one or is a list of strings. `truth`, a
    column's name or an array, holds summaries: methods then compete by ROUGE on held-out documents.
    Nothing is written unless `out` names a folder.

    >>> sentences(["Hello. The pump leaks oil. Oil ruins rugs. Pump repairs cost."], n=1).sentences
    [['The pump leaks oil.']]
    """
    n, seed = whole_number("n", n, 1, MOST_SENTENCES), whole_number("--seed", seed, 0)
    options = read_options(sentences, reading)
    Sentences._check(out, table)
    check_indexes(table=table, truth=truth)
    documents = read_documents(table, text, options)
    summaries = None if truth is None else cells_for("truth", truth, documents.raw)
    found = Sentences(*run(documents, summaries, n, seed, threads), documents.raw)
    return found._finish(table, out, report, show_rows)


class Sentences(Unsupervised):
    """Each row's key sentences, and the `model` for new rows. `result` has it all."""

    kind = "sentences"
    result: SentencesResult
    model: SentenceModel

    def _repr_html_(self) -> str:
        from outsample.report.texts.sentences import sentences_notebook

        return sentences_notebook(self.result)

    @property
    def sentences(self) -> list[list[str]]:
        """A list for each row."""
        return [list(row) for row in self.result.sentences]

    @property
    def chosen(self) -> Choice:
        """The `.method`, and the number `.n` of sentences."""
        return self.result.chosen

    @property
    def estimate(self) -> Mapping[str, Estimate]:
        """`rouge1` and `rouge2` on new documents. It is empty without summaries."""
        return self.result.comparison.estimate if self.result.comparison else {}

    @property
    def leaderboard(self) -> "pl.DataFrame":
        """A row for each method, best first. It is empty without summaries."""
        entries = self.result.comparison.leaderboard if self.result.comparison else ()
        rows = [
            (e.method, *(each.value for each in e.estimate.values()), e.beaten) for e in entries
        ]
        schema = {"method": str, "rouge1": float, "rouge2": float, "beaten": bool}
        return pl.DataFrame(rows, schema, orient="row")

    def predict(self, rows: Source) -> list[list[str]]:
        """The sentences of each new row."""
        return self.model.predict(rows)

    @staticmethod
    def _screen(result: SentencesResult, folder: Path | None) -> "Screen":
        from outsample.report.texts.sentences import sentences_screen

        return sentences_screen(result, folder)

    def _page(self, show_rows: bool) -> str:
        from outsample.report.texts.sentences import sentences_page

        return sentences_page(self._shown(show_rows), show_rows)

    def _tables(self) -> dict[str, str | bytes]:
        added = sentence_columns(self.result.sentences, self.chosen.n)
        return {EXTRACTS: self._rows_with(EXTRACTS, added)}
