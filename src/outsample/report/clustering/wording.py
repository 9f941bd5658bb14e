"""A clustering in plain sentences and tables, which the terminal and the page share."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from outsample.clustering.result import (
    LEAST_STABILITY,
    LEAST_STRENGTH,
    LEAST_VALLEY,
    Candidate,
    ClusterResult,
    Profile,
)
from outsample.data.words import counted, quoted
from outsample.measures.partitions import Agreement
from outsample.numerals import figure, percent
from outsample.report.opening import NEW_PICTURES, NEW_ROWS, Opening, settle, using
from outsample.report.text import named
from outsample.report.wording import in_doubt

RULE = (
    f"Clear takes a prediction strength of {LEAST_STRENGTH} and a stability of {LEAST_STABILITY} "
    f"on held-out rows, and a valley of {LEAST_VALLEY} standard errors between every two clusters."
)


def opening(result: ClusterResult, folder: Path | None) -> Opening:
    chosen, advice = result.chosen, settle(result.findings, "cluster again")
    unclear = chosen.k > 1 and not chosen.clear
    only_pictures = len(result.procedure.columns) == 1 and result.profiles[0].typical
    rows = NEW_PICTURES if only_pictures else NEW_ROWS
    if chosen.k == 1 and not result.procedure.fixed_k:
        advice = advice or "To divide the rows anyway, give --k."
    return Opening(
        headline(result),
        [conclusion(result), _gap(chosen) * chosen.clear],
        result.findings,
        [_gap(chosen) * (unclear and bool(result.procedure.splits))],
        advice,
        using(folder, rows=rows) * (chosen.k > 1 or not advice),
        sound=not unclear,
    )


def headline(result: ClusterResult) -> str:
    chosen = result.chosen
    if chosen.clear and in_doubt(result.findings):
        return f"{chosen.method} found {chosen.k} clusters, but do not trust them yet"
    if chosen.clear:
        return f"There are {chosen.k} clear clusters, found by {chosen.method}"
    if chosen.k > 1:
        return f"As asked, {chosen.method} made {chosen.k} clusters, but they are not clear"
    return "One cluster, as asked" if result.procedure.fixed_k else "There are no clear clusters"


def conclusion(result: ClusterResult) -> str:
    """Why the answer is what it is."""
    chosen = result.chosen
    if chosen.k == 1 and result.procedure.fixed_k:
        return ""
    if not result.procedure.splits:
        return f"{counted(len(result.labels), 'row')} are too few to judge clusters on."
    if chosen.k == 1:
        return (
            "None of the groupings tried was both reproducible on held-out rows and well "
            "separated, so every row is in cluster 0."
        )
    return (
        f"Fitted on half of the rows, they keep together {percent(chosen.strength or 0)} of the "
        f"other half's pairs, in the worst cluster; clear takes {percent(LEAST_STRENGTH)}."
    )


def size(profile: Profile, result: ClusterResult) -> str:
    return f"{counted(profile.rows, 'row')} ({percent(profile.rows / len(result.labels))})"


def distinctions(profile: Profile) -> Sequence[str]:
    return profile.traits or ["no single column sets it apart"]


def evidence_table(candidates: Sequence[Candidate]) -> list[list[str]]:
    """With a heading. A measure that was not worked out is left empty."""

    def row(each: Candidate) -> list[str]:
        values = (each.strength, each.stability, each.valley, each.silhouette, each.bic)
        cells = [
            "" if value is None else figure(value, decimals)
            for value, decimals in zip(values, (2, 2, 1, 2, 0), strict=True)
        ]
        return [each.method, str(each.k), "yes" if each.clear else "no", *cells]

    head = ["Method", "k", "Clear", "Strength", "Stability", "Valley", "Silhouette", "BIC"]
    return [head, *map(row, candidates)]


def agreement(truth: Agreement) -> str:
    return (
        f"Against {named(truth.column)}, which took no part, the adjusted Rand index is "
        f"{figure(truth.adjusted_rand, 2)} and the NMI is {figure(truth.nmi, 2)}."
    )


def truth_table(truth: Agreement, part: str = "cluster") -> list[list[str]]:
    head = [f"true \\ {part}", *map(str, range(truth.counts.shape[1]))]
    rows = zip(truth.labels, truth.counts.tolist(), strict=True)
    return [head, *([label, *(f"{n:,}" for n in counts)] for label, counts in rows)]


def columns(result: ClusterResult) -> str:
    procedure = result.procedure
    names = quoted(procedure.columns, 8) or "The sparse columns"
    units = "standardised" if procedure.scaled else "in their own units"
    words = f"{names}. Numbers are {units}{' (--no-scale overrules)' * procedure.scaled}."
    if procedure.kept_variance is not None:
        words += (
            f" {procedure.dimensions} principal components stand in for them, with "
            f"{percent(procedure.kept_variance)} of their variance."
        )
    return words


def rows(result: ClusterResult) -> Iterator[str]:
    procedure, total = result.procedure, len(result.labels)
    halvings = f", and judged on {procedure.splits} halvings" * bool(procedure.splits)
    if procedure.sample_rows == total:
        yield f"{total:,} clustered{halvings}."
        return
    yield f"{total:,} in all. Methods were compared on {procedure.sample_rows:,} of them{halvings}."
    if result.chosen.k > 1 and procedure.fitted_rows < total:
        yield f"The clusters were fitted on {procedure.fitted_rows:,}, and the rest assigned."


def _gap(chosen: Candidate) -> str:
    if chosen.clear:
        return "Held-out rows thin out between every two clusters."
    if chosen.valley is not None and chosen.valley < LEAST_VALLEY:
        return "Held-out rows do not clearly thin out between all of them: they may be slices."
    return "Other rows would give other clusters."
