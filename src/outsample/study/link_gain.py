"""How much did the links add? A few leading learners are tuned again without them.

Both sides choose among the same learners on the same splits, so the difference is paired, and owes
nothing to a blend or to a wider search.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

from outsample.engine.clock import now
from outsample.engine.workers import Workers, working
from outsample.finding import Finding
from outsample.inference.estimates import Estimate, Evidence, nested_estimate
from outsample.inference.paired import difference
from outsample.learners.catalogue import BASELINE
from outsample.measures.base import Measure
from outsample.model.specification import Selection
from outsample.study.estimating import evidence_of
from outsample.study.planning.lineup import line_up
from outsample.study.planning.plan import Plan, workload
from outsample.study.planning.request import Request
from outsample.study.planning.rows import job_data, study_shape
from outsample.study.progress import Progress
from outsample.study.result import LinkGain, LinkSummary
from outsample.study.selecting import select
from outsample.study.tuning.learner import TunedLearner
from outsample.study.tuning.scheduling import tune
from outsample.tasks.measures import find_measure

PLAINEST = ("accuracy", "r2")  # measures that are given beside the study's own, where they suit


def link_summary(
    plan: Plan,
    tuned: Mapping[str, TunedLearner],
    final: Selection,
    workers: Workers,
    measured: Mapping[str, Estimate],
    deadline: float,
) -> LinkSummary | None:
    """`measured` is the study's estimate. A time limit may leave no time to find the gain."""
    if plan.linked is None:
        return None
    graph = plan.linked.graph
    summary = LinkSummary(len(graph), graph.count, graph.directed, graph.weighted)
    if now() >= deadline:
        return summary
    names = _leaders(plan, final)
    ours = _evidence(plan, {name: tuned[name] for name in tuned if name in names}, workers)
    bare = _without_links(plan, names)
    options, timed = plan.options, math.isfinite(deadline)
    with working(bare.data, options.threads, options.scheduler, None, timed) as others:
        retuned = tune(bare, others, Progress(), deadline).learners
        theirs = _evidence(bare, retuned, others)
    if timed and len(retuned) < len(bare.learners):
        return summary
    target = plan.dataset.target
    plain = (find_measure(n, target.task, target.classes) for n in PLAINEST if n in measured)
    gains = {each.name: _gain(each, ours, theirs) for each in (*plain, plan.objective.measure)}
    learners = tuple(name for name in retuned if name != BASELINE)
    return replace(summary, learners=learners, gains=gains)


def harm_of(links: LinkSummary | None) -> tuple[Finding, ...]:
    """A note, if the links made the plainest measure worse beyond chance."""
    gain = next(iter(links.gains.values())).gain if links and links.gains else Estimate(None)
    message = "The links make the model worse, beyond chance. Run the study without --links."
    return (Finding("harmful_links", message),) if gain.high is not None and gain.high < 0 else ()


def _leaders(plan: Plan, final: Selection) -> set[str]:
    """The best learner, the best that reads features, and the best line, which text suits."""
    loss = plan.objective.measure.loss
    ranked = sorted(final.members.values(), key=lambda spec: loss(spec.value))
    readers = [s.learner for s in ranked if s.learner.uses_features and not s.learner.takes_links]
    lines = [each for each in readers if each.form == "line"]
    lines.sort(key=lambda each: plan.shape.sparse and not each.takes_sparse)
    return {BASELINE, final.best_single, *(each.name for each in (*readers[:1], *lines[:1]))}


def _without_links(plan: Plan, names: set[str]) -> Plan:
    dataset = plan.dataset
    dataset = replace(dataset, table=replace(dataset.table, nodes=None), unlabelled=None)
    # The same features, whose words have been counted already.
    vars(dataset)["features"] = replace(plan.dataset.features, nodes=None)
    data = job_data(dataset)
    shape = study_shape(data, plan.resampling, plan.options.effort)
    learners = [each.learner for each in plan.learners if each.name in names]
    if not shape.columns and not shape.sparse:
        learners = [each for each in learners if not each.uses_features]
    elif any(each.uses_features and not each.takes_links for each in learners):
        learners = [each for each in learners if not each.takes_links]
    request = Request(learners, frozenset(), plan.eligibility)
    load = workload(plan.resampling, len(dataset))
    lineup, _ = line_up(request, dataset.target.task, shape, load, None)
    bare = replace(plan, dataset=dataset, data=data, shape=shape, learners=lineup, left_out=())
    return _among(bare, [each.name for each in lineup])


def _among(plan: Plan, names: Collection[str]) -> Plan:
    eligibility = replace(plan.eligibility, eligible=frozenset(names), insisted=None)
    return replace(plan, eligibility=eligibility)


def _evidence(plan: Plan, tuned: Mapping[str, TunedLearner], workers: Workers) -> list[Evidence]:
    """Of choosing the best single one of these."""
    plan = _among(plan, tuned)
    return evidence_of(plan, tuned, select(plan, tuned, workers))


def _gain(measure: Measure, ours: list[Evidence], theirs: list[Evidence]) -> LinkGain:
    pair = (ours, theirs) if measure.greater_is_better else (theirs, ours)
    gain = difference(measure, *pair).estimate
    return LinkGain(nested_estimate(measure, ours), nested_estimate(measure, theirs), gain)
