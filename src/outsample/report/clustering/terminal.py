"""A clustering for a terminal: the answer first, and the next command last."""

from pathlib import Path

from outsample.clustering.result import ClusterResult
from outsample.report.clustering import wording
from outsample.report.screen import WARNING, WIDTH, Screen
from outsample.report.terminal import parts

MOST_CLUSTERS = 12  # described, or in a cross-table
MOST_KS = 6


def clustering_screen(result: ClusterResult, folder: Path | None) -> Screen:
    screen, chosen = Screen(), result.chosen
    parts.warnings(screen, result.findings)
    screen.say(wording.headline(result), WARNING if chosen.k > 1 and not chosen.clear else "bold")
    screen.say(wording.conclusion(result))
    screen.gap()
    if chosen.k > 1:
        _clusters(screen, result)
    _evidence(screen, result)
    _truth(screen, result)
    screen.item("Columns", [wording.columns(result)])
    screen.item("Rows", [" ".join(wording.rows(result))])
    screen.item("Notes", [finding.message for finding in result.findings if not finding.serious])
    if folder is not None:
        parts.saved_files(screen, folder, "Labels", "clusters.csv")
    return screen


def _clusters(screen: Screen, result: ClusterResult) -> None:
    most_traits = 3 if result.chosen.k <= 4 else 1
    for number, profile in enumerate(result.profiles[:MOST_CLUSTERS]):
        screen.say(wording.size(profile, result), lead=f"Cluster {number}: ")
        for trait in wording.distinctions(profile)[:most_traits]:
            screen.say(trait, lead="  ")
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
