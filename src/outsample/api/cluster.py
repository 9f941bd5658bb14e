"""`outsample.cluster`."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outsample.api.keywords import read_options
from outsample.api.unsupervised import Unsupervised
from outsample.arrays import Array
from outsample.clustering.model import ClusterModel
from outsample.clustering.reading import read_subject
from outsample.clustering.request import Request
from outsample.clustering.result import Candidate, ClusterResult, Profile
from outsample.clustering.running import run
from outsample.data.lazy_polars import pl
from outsample.data.reading import Source
from outsample.data.roles import Roles
from outsample.measures.partitions import Agreement
from outsample.storage.folder import Location

if TYPE_CHECKING:
    from outsample.report.plots.menu import Plots
    from outsample.report.screen import Screen

LABELS = "clusters.csv"


def cluster(
    table: Source,
    k: int | Iterable[int] | None = None,
    *,
    methods: str | Iterable[str] | None = None,
    truth: Any = None,
    drop: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    embed: str | Sequence[str] = (),
    encoder: str | Sequence[str] = (),
    scale: bool = True,
    seed: int = 0,
    threads: int | None = None,
    out: Location | None = None,
    report: bool = True,
    show_rows: bool = False,
    **reading: Any,
) -> "Clustering":
    """Find clusters, and choose the method and their number by evidence on held-out rows.

    If no clusters are clear, the answer is one cluster. A single `k` fixes the number, and several
    are the numbers to choose among. `truth`, a column's name or an array, is only compared with the
    answer. Without `scale`, numbers keep their units. Further keywords say how the table is read,
    as in `compare`. Nothing is written unless `out` names a folder.

    >>> found = cluster("examples/penguins.csv", truth="species", drop=["island", "sex", "year"])
    >>> found.chosen.k, found.truth.adjusted_rand > 0.9
    (3, True)
    """
    request = Request.of(k, methods, scale, seed)
    options = read_options(cluster, reading, embed=embed, encoder=encoder, threads=threads)
    Clustering._check(out, table)
    subject = read_subject(table, truth, Roles(drop=drop, keep=keep), options)
    found = Clustering(*run(subject, request, threads), subject.raw)
    return found._finish(table, out, report, show_rows)


class Clustering(Unsupervised):
    """Each row's cluster, the `model` for new rows, and the evidence. `result` has it all."""

    kind = "cluster"
    result: ClusterResult
    model: ClusterModel

    def _repr_html_(self) -> str:
        from outsample.report.clustering.page import clustering_notebook

        return clustering_notebook(self.result)

    @property
    def labels(self) -> Array:
        """Each row's cluster. They are numbered from 0, largest first."""
        return self.result.labels

    @property
    def chosen(self) -> Candidate:
        """The `.method` and `.k`, their evidence, and whether the clusters are `.clear`."""
        return self.result.chosen

    @property
    def clusters(self) -> tuple[Profile, ...]:
        """Each cluster's `.rows`, and the `.traits` that set it apart."""
        return self.result.profiles

    @property
    def truth(self) -> Agreement | None:
        """The `.adjusted_rand` index, `.nmi` and `.counts` against known labels, if given."""
        return self.result.truth

    @property
    def evidence(self) -> "pl.DataFrame":
        """A row for each method and k."""
        schema = dict.fromkeys(self.chosen.to_json(), float) | {"method": str, "k": int}
        rows = [candidate.to_json() for candidate in self.result.candidates]
        return pl.DataFrame(rows, schema | {"clear": bool})

    @cached_property
    def plot(self) -> "Plots":
        """`pca()`, `manifold()`, `dendrogram()`, `silhouettes()`, `evidence()`: each a figure."""
        from outsample.report.clustering.plots import cluster_plots

        return cluster_plots(self.result)

    def predict(self, rows: Source) -> Array:
        """The cluster of each new row."""
        return self.model.predict(rows)

    @staticmethod
    def _screen(result: ClusterResult, folder: Path | None) -> "Screen":
        from outsample.report.clustering.terminal import clustering_screen

        return clustering_screen(result, folder)

    def _page(self, show_rows: bool) -> str:
        from outsample.report.clustering.page import clustering_page

        return clustering_page(self._shown(show_rows), show_rows)

    def _tables(self) -> dict[str, str | bytes]:
        return {LABELS: self._rows_with(LABELS, {"cluster": self.labels})}
