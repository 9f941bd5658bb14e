"""The page of a clustering: the answer first, and then its evidence."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from outsample.clustering.result import Candidate, ClusterResult, Profile
from outsample.data.words import counted
from outsample.measures.partitions import Agreement
from outsample.numerals import percent
from outsample.report import html
from outsample.report.blocks import (
    Block,
    Bullets,
    Cell,
    Figures,
    Folded,
    Heading,
    Paragraph,
    Section,
    Table,
    wide_table,
)
from outsample.report.clustering import plots, wording
from outsample.report.opening import ANY_STUDY
from outsample.report.sections.answer import notes

MOST_CELLS = 2_000  # in a cross-table
MOST_ACROSS = 12
FEWEST_DESCRIBED = 5  # rows; a summary of fewer gives their cells away
UNDESCRIBED = "not shown without --show-rows, since it would give single rows away"

MEANINGS = (
    "Strength: each half of the rows is clustered alone. This is the share of one half's pairs "
    "that the other half's clusters keep together, in the worst cluster.",
    "Stability: how well clusters from half of the rows agree, on the other half, with those from "
    "all of them, as an adjusted Rand index.",
    "Valley: how many standard errors fewer held-out rows lie between the two least separated "
    "clusters than if there were no clusters. It is worked out only where the strength is enough.",
    "Silhouette and BIC use every row of the sample. Higher is better, and neither decides.",
)


def clustering_page(result: ClusterResult, show_rows: bool = False) -> str:
    maps = Figures([*plots.pca(result), *plots.manifold(result)])
    shapes = [*plots.dendrogram(result), *plots.silhouettes(result)]
    sections = [
        Section("Clusters", [*_clusters(result, show_rows), maps]),
        Section("Leaderboard", [*_evidence(result)]),
        Section("Performance", [*against_truth(result.truth, "cluster")]),
        Section("Diagnostics", [Figures(shapes)]),
        Section("Method", [_procedure(result)]),
    ]
    subject = f"{PurePath(result.source).name} · {counted(len(result.labels), 'row')}"
    return html.page(
        subject, wording.opening(result, ANY_STUDY), [*notes(result.findings)], sections
    )


def clustering_notebook(result: ClusterResult) -> str:
    """The answer and the clusters. The plots are a call away."""
    details = [
        *_clusters(result, True),
        *against_truth(result.truth, "cluster"),
        _procedure(result),
        *notes(result.findings),
    ]
    return html.fragment(wording.opening(result, None), details)


def _clusters(result: ClusterResult, show_rows: bool) -> Iterator[Block]:
    rows = []
    for number, profile in enumerate(result.profiles):
        # A trait gives the cluster's mean and that of the other rows.
        shown = (
            show_rows or min(profile.rows, len(result.labels) - profile.rows) >= FEWEST_DESCRIBED
        )
        first, *others = wording.distinctions(profile) if shown else [UNDESCRIBED]
        share = percent(profile.rows / len(result.labels))
        rows.append([str(number), f"{profile.rows:,}", share, first])
        rows += [["", "", "", trait] for trait in others]
    if result.chosen.k > 1:
        head = ["Cluster", "Rows", "Share", "What sets it apart from the other rows"]
        yield Table(head, rows, words=[3], minor=[2])
        yield from _typical_pictures(result.profiles, show_rows)


def _typical_pictures(profiles: Sequence[Profile], show_rows: bool) -> Iterator[Block]:
    most = max(len(each.typical) for each in profiles)
    if most and not show_rows:
        yield Paragraph("--show-rows adds the most typical pictures of each cluster.", "note")
    elif most:
        rows: list[list[str | Cell]] = []
        for number, profile in enumerate(profiles):
            pairs = zip(profile.typical, profile.thumbnails, strict=False)
            cells = [Cell(PurePath(path).name, picture=picture) for path, picture in pairs]
            rows.append([str(number), *cells, *[""] * (most - len(cells))])
        yield Heading("The most typical pictures")
        places = range(1, most + 1)
        yield Table(["Cluster", *map(str, places)], rows, words=[*places])


def _evidence(result: ClusterResult) -> Iterator[Block]:
    if not (best := result.best_for_each_k):
        return
    yield Heading("Choosing the method and the number of clusters")
    yield Paragraph(f"{wording.RULE} Of the clear clusterings, the finest is chosen.")
    if panels := plots.evidence(result):
        yield Figures(panels)
        yield _table([each for each in best if each.k <= max(10, result.chosen.k + 1)], result)
        yield Folded("Every method and k", [_table(result.candidates, result)])
    else:
        yield _table(result.candidates, result)
    yield Bullets(MEANINGS)


def _table(candidates: Sequence[Candidate], result: ClusterResult) -> Table:
    head, *rows = wording.evidence_table(candidates)
    tagged: list[list[str | Cell]] = [
        [Cell(method, tag="saved" * (each == result.chosen)), *rest]
        for each, (method, *rest) in zip(candidates, rows, strict=True)
    ]
    return Table(head, tagged, minor=[4, 6, 7])


def against_truth(truth: Agreement | None, part: str) -> Iterator[Block]:
    """The cross-table of known labels and the parts that were found, such as clusters."""
    if truth is None:
        return
    yield Paragraph(wording.agreement(truth))
    if truth.counts.size > MOST_CELLS:
        yield Paragraph("The cross-table is too large to show. It is in study.json.", "note")
    else:
        head, *rows = wording.truth_table(truth, part)
        yield from wide_table(Table(head, rows), MOST_ACROSS)


def _procedure(result: ClusterResult) -> Bullets:
    rows = " ".join(wording.rows(result))
    seed = f"Seed: {result.procedure.seed}."
    return Bullets([f"Columns: {wording.columns(result)}", f"Rows: {rows}", seed])
