"""Step 3, select: for each outer fold and for the end, one learner or a blend of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.engine.workers import Workers
from outsample.inference.paired import tied_with_best
from outsample.learners.catalogue import BASELINE
from outsample.measures.predictions import Predictions
from outsample.model.ensemble import BLEND, Ensemble
from outsample.model.specification import MemberSpec, Selection
from outsample.sampling.resampling import FINAL
from outsample.study.blending import blend, likelihood_gain
from outsample.study.planning.plan import Plan
from outsample.study.planning.request import Eligibility
from outsample.study.result import SIMPLEST
from outsample.study.tuning.candidates import Candidate
from outsample.study.tuning.learner import TunedLearner
from outsample.tasks.objective import Objective, first_best


def select(
    plan: Plan, tuned: Mapping[str, TunedLearner], workers: Workers, required: bool = False
) -> dict[int, Selection]:
    """The same choosing, on each outer fold's inner predictions and then for the saved model.

    If the requirement is `required`, `tuned` must be as `at_their_admitted` gives it.
    """
    planned = {each.name: each for each in plan.learners}

    def spec(name: str, candidate: Candidate) -> MemberSpec:
        each = planned[name]
        best = each.grid[candidate.position], candidate.calibration, candidate.value
        fitting = each.schedule.most_rows, plan.options.seed, each.schedule.saved_fits
        return MemberSpec(each.learner, *best, *fitting)

    def selection(at: int) -> Selection:
        best = {name: t.best_settings[at] for name, t in tuned.items() if at in t.best_settings}
        candidates = {name: each.candidate for name, each in best.items()}
        outputs = {name: each.inner for name, each in best.items()}
        splits = plan.resampling.inner_splits[at]
        truth = plan.objective.truth_on(splits)
        copies = len(truth) / len(np.unique(np.concatenate([split.test for split in splits])))
        eligibility = _among_admitted(plan.eligibility, tuned, at) if required else plan.eligibility
        if eligibility.required:
            eligibility = replace(eligibility, insisted=None)
        # Learners that train on the same rows find the same columns.
        teams = {n: (planned[n].schedule.most_rows, planned[n].learner.plain) for n in candidates}
        teams = teams if plan.options.max_columns else {}
        chosen = choose(candidates, outputs, truth, plan.objective, eligibility, copies, teams)
        return Selection({name: spec(name, each) for name, each in candidates.items()}, *chosen)

    positions = [*range(len(plan.resampling.outer_folds)), FINAL]
    return dict(zip(positions, workers.map(selection, positions), strict=True))


def at_their_admitted(tuned: Mapping[str, TunedLearner]) -> dict[str, TunedLearner]:
    """Each learner at its best setting that the requirement admits, wherever it has one."""
    return {
        n: replace(t, best_settings={**t.best_settings, **t.admitted}) for n, t in tuned.items()
    }


def _among_admitted(anyone: Eligibility, tuned: Mapping[str, TunedLearner], at: int) -> Eligibility:
    admitted = {name for name, each in tuned.items() if at in each.admitted} & anyone.eligible
    blends = {BLEND} & anyone.eligible if anyone.requirement.blends else set()
    return replace(anyone, eligible=frozenset((admitted or {BASELINE}) | blends), insisted=None)


def choose(
    candidates: Mapping[str, Candidate],
    outputs: Mapping[str, Array],
    truth: Predictions,
    objective: Objective,
    eligibility: Eligibility,
    copies: float,
    teams: Mapping[str, object] | None = None,
) -> tuple[dict[str, Ensemble], str, str]:
    """Every ensemble, the winner and the best single learner, from candidates given simplest first.

    Their calibrated out-of-fold `outputs` hold `copies` predictions of each row, on average.
    Where there are `teams`, only those of the best single learner's may blend.
    """
    criterion = objective.criterion
    ensembles = {name: Ensemble({name: 1.0}, each.decision) for name, each in candidates.items()}
    singles = [name for name in candidates if name in eligibility.eligible] or list(candidates)
    winner = single = singles[first_best([criterion.loss(candidates[n].value) for n in singles])]
    if BLEND in eligibility.eligible:
        team = [name for name in singles if not teams or teams[name] == teams[single]]
        priors = {name: eligibility.priors[name] for name in team if name in eligibility.priors}
        priors = priors or dict.fromkeys(team, 1.0)
        ensembles[BLEND] = blend(
            {name: outputs[name] for name in priors}, truth, objective, priors, copies
        )
        pair = {name: [ensembles[name].predictions(outputs, truth)] for name in (BLEND, single)}
        gain = likelihood_gain(
            [ensembles[name].combine(outputs) for name in (BLEND, single)], truth
        )
        mixed = len(ensembles[BLEND].weights) > 1 and single != BASELINE
        enough = gain > objective.task.blend_margin * copies
        if mixed and enough and tied_with_best(criterion, pair)[BLEND]:
            winner = BLEND
    if eligibility.insisted == SIMPLEST:
        scored = {
            name: [ensembles[name].predictions(outputs, truth)] for name in [*singles, winner]
        }
        tied = tied_with_best(criterion, scored)
        winner = next((name for name in scored if tied[name]), winner)
    elif eligibility.insisted is not None:
        winner = eligibility.insisted
    return ensembles, winner, single
