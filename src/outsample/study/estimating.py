"""Step 4, estimate: what the outer folds say of the whole procedure, and of each learner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.engine.workers import Workers
from outsample.findings.unmet_goal import nearest_to
from outsample.inference.assessment import Assessment, assess
from outsample.inference.estimates import Evidence
from outsample.inference.paired import (
    ScoredModel,
    baseline_measure,
    beats_baseline,
    difference,
    tied_with_best,
)
from outsample.learners.catalogue import BASELINE
from outsample.measures.predictions import Predictions
from outsample.model.ensemble import BLEND, pooled
from outsample.model.specification import Selection
from outsample.sampling.resampling import FINAL
from outsample.study.planning.plan import Plan
from outsample.study.result import Chosen, LeaderboardRow
from outsample.study.tuning.learner import TunedLearner


@dataclass(frozen=True)
class Estimates:
    evidence: Sequence[Evidence]  # of the whole procedure, for each repeat
    assessment: Assessment
    leaderboard: tuple[LeaderboardRow, ...]  # best first
    chosen: Chosen
    beats_baseline: bool
    held_out: Predictions  # the first of every row that has one, in the table's order
    rows: Array


def estimate(
    plan: Plan,
    tuned: Mapping[str, TunedLearner],
    selections: Mapping[int, Selection],
    workers: Workers,
) -> Estimates:
    """From predictions that tuning has already made, so nothing is fitted."""
    final, measure, criterion = selections[FINAL], plan.objective.measure, plan.objective.criterion
    names, folds = list(final.ensembles), _OuterFolds(plan, tuned, selections)
    whole, *each = workers.map(folds.evidence, [None, *names])
    evidence = dict(zip(names, each, strict=True))
    tied = tied_with_best(criterion, evidence)

    def row(name: str) -> LeaderboardRow:
        estimates = assess(evidence[name], also=[measure], brief=True).estimates
        seconds = sum(tuned[member].seconds for member in final.ensemble(name).weights)
        trials = () if name == BLEND else tuned[name].trials
        return LeaderboardRow(name, final.settings(name), estimates, tied[name], seconds, trials)

    ranked = sorted(names, key=lambda name: -ScoredModel(criterion, evidence[name]).merit)
    lead = None
    if final.winner == BLEND:
        lead = difference(measure, evidence[BLEND], evidence[final.best_single]).estimate
    decision, asked = final.ensemble().decision, plan.eligibility.insisted
    settings = final.for_saving().settings(final.winner)
    assessment = assess(whole, plan.dataset.target.labels, also=[measure])
    chosen = Chosen(final.winner, settings, decision.threshold, asked, final.best_single, lead)
    if goal := plan.objective.goal:
        nearest = nearest_to(goal, decision, assessment.estimates[goal.measure])
        chosen = replace(chosen, goal=goal, nearest=nearest)
    judged = baseline_measure(whole[0].nested, plan.dataset.exposure is not None)
    return Estimates(
        whole,
        assessment,
        tuple(workers.map(row, ranked)),
        chosen,
        beats_baseline(whole, evidence[BASELINE], judged),
        *_each_row_once(whole),
    )


def evidence_of(
    plan: Plan, tuned: Mapping[str, TunedLearner], selections: Mapping[int, Selection]
) -> list[Evidence]:
    """Of the whole procedure that made these selections."""
    return _OuterFolds(plan, tuned, selections).evidence(None)


@dataclass(frozen=True)
class _OuterFolds:
    plan: Plan
    tuned: Mapping[str, TunedLearner]
    selections: Mapping[int, Selection]

    def evidence(self, name: str | None) -> list[Evidence]:
        """For each repeat, predictions by models that were chosen and fitted without the rows."""
        return [self._repeat(folds, name) for folds in self.plan.resampling.repeats]

    def _repeat(self, positions: Sequence[int], name: str | None) -> Evidence:
        resampling = self.plan.resampling
        folds = [resampling.outer_folds[at] for at in positions]
        ensembles = [self.selections[at].ensemble(name) for at in positions]
        truth = self.plan.objective.truth_on([fold.outer for fold in folds])

        def predicted_by(model: int, truth: Predictions = truth) -> Predictions:
            outputs = [
                each.combine(
                    {m: self.tuned[m].best_settings[at].held_out[model] for m in each.weights}
                )
                for at, each in zip(positions, ensembles, strict=True)
            ]
            return pooled(ensembles, outputs, truth)

        nested, own = predicted_by(0), self._own(positions, name, truth)
        rows = np.concatenate([fold.outer.test for fold in folds])
        if resampling.name == "holdout":
            probed = rows.searchsorted(folds[0].probes[0].test)
            refit = predicted_by(1, truth.take(probed)), nested.take(probed)
            return Evidence(nested, own, (), rows, refit)
        count = min(len(fold.probes) for fold in folds)
        return Evidence(nested, own, [predicted_by(1 + probe) for probe in range(count)], rows)

    def _own(
        self, positions: Sequence[int], name: str | None, truth: Predictions
    ) -> Predictions | None:
        """The final selection's predictions of these folds' rows, where those rows chose it."""
        resampling, ensemble = self.plan.resampling, self.selections[FINAL].ensemble(name)
        outputs = {m: self.tuned[m].best_settings[FINAL].inner for m in ensemble.weights}
        if resampling.name == "bootstrap":  # no final split is an outer fold here, so use them all
            return ensemble.predictions(outputs, self.plan.objective.truth_on(resampling.final))
        ends = np.cumsum([len(split.test) for split in resampling.final])
        spans = {
            split: np.arange(end - len(split.test), end)
            for split, end in zip(resampling.final, ends, strict=True)
        }
        outers = [resampling.outer_folds[at].outer for at in positions]
        if any(outer not in spans for outer in outers):
            return None
        places = np.concatenate([spans[outer] for outer in outers])
        return ensemble.predictions({m: each[places] for m, each in outputs.items()}, truth)


def _each_row_once(evidence: Sequence[Evidence]) -> tuple[Predictions, Array]:
    rows, first = np.unique(np.concatenate([each.rows for each in evidence]), return_index=True)
    repeats = [each.nested for each in evidence]
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(each, name) for each in repeats])
        for name in ("truth", "predicted", "scores", "weights", "groups", "folds", "queries")
        if getattr(repeats[0], name) is not None
    }
    return replace(repeats[0], **joined).take(first), rows
