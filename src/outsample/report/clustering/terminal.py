"""A clustering for a terminal."""

from pathlib import Path

from outsample.clustering.result import ClusterResult
from outsample.data.words import quoted
from outsample.report.clustering import wording
from outsample.report.screen import WIDTH, Screen
from outsample.report.terminal import parts

MOST_CLUSTERS = 12  # described, or in a cross-table
MOST_KS = 4


def clustering_screen(result: ClusterResult, folder: Path | None) -> Screen:
    opened = wording.opening(result, folder)
    screen = parts.opening(opened)
    if result.chosen.k > 1:
        _clusters(screen, result)
    _evidence(screen, result)
    _truth(screen, result)
    screen.item("Columns", [wording.columns(result)])
    screen.item("Rows", [" ".join(wording.rows(result))])
    parts.notes(screen, result.findings)
    parts.saved_files(screen, folder, opened, Labels="clusters.csv")
    return screen


def _clusters(screen: Screen, result: ClusterResult) -> None:
    most_traits = 3 if result.chosen.k <= 4 else 1
    for number, profile in enumerate(result.profiles[:MOST_CLUSTERS]):
        screen.say(wording.size(profile, result), lead=f"Cluster {number}: ")
        for trait in wording.distinctions(profile)[:most_traits]:
            screen.say(trait, lead="  ")
        if profile.typical:
            screen.say(f"typical: {quoted(profile.typical[:most_traits])}", lead="  ")
    if hidden := len(result.profiles[MOST_CLUSTERS:]):
        screen.say(f"{hidden} more in the report, or add --json.", "dim")
    screen.gap()


def _evidence(screen: Screen, result: ClusterResult) -> None:
    """Each method at a fixed k. Otherwise the best method at the ks nearest to the choice."""
    if result.procedure.fixed_k:
        shown = [each for each in result.candidates if each.silhouette is not None]
    else:
        closest = sorted(result.best_for_each_k, key=lambda each: abs(each.k - result.chosen.k))
        shown = sorted(closest[:MOST_KS], key=lambda each: each.k)
    if shown:
        styles = ["bold" if each == result.chosen else "" for each in shown]
        screen.table(wording.evidence_table(shown), ["dim", *styles])
        screen.say(wording.RULE, "dim")
        screen.gap()


def _truth(screen: Screen, result: ClusterResult) -> None:
    if result.truth is None:
        return
    screen.say(wording.agreement(result.truth))
    table = wording.truth_table(result.truth)
    width = sum(min(max(map(len, column)), 32) + 2 for column in zip(*table, strict=True))
    if len(result.truth.labels) <= MOST_CLUSTERS and width <= WIDTH:
        screen.table(table)
    screen.gap()
