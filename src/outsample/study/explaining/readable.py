"""Models that can be read as they are: a tree's rules, coefficients, and telling words."""

from dataclasses import replace

import numpy as np

from outsample.learners.lines.model import CoefficientTable, LinearModel
from outsample.learners.steps import unwrap
from outsample.learners.trees.rules import Node, SingleTree
from outsample.study.choosing.decision import Decision
from outsample.study.choosing.linear import LINES
from outsample.study.contest import FINAL, Contest
from outsample.study.explaining.coefficients import summarise_linear
from outsample.study.explaining.equation import calibrated
from outsample.study.explaining.explanation import Readable
from outsample.study.explaining.importance import MOST_COLUMNS
from outsample.study.model import Member, Model

TREES = ("cart", "c45")
MOST_LEAVES, DEEPEST = 100, 20
MOSTLY = ", though mostly "
WORDS = 12  # for each class


def readable(contest: Contest, model: Model) -> Readable | None:
    """The saved model or the best single learner. Text and wide tables get the best linear one."""
    member = _member(contest, model)
    if member is None:
        return None
    dataset, target = contest.design.dataset, model.target
    inner, names = unwrap(member.fitted, dataset.features.names)
    if isinstance(inner, SingleTree):
        tree = inner.tree(names, target.labels)
        decision = contest.choice(FINAL, member.learner).decision
        top = as_decided(top_of(tree, MOST_LEAVES, DEEPEST), member, decision, target.labels)
        return Readable(member.learner, top, tree.leaves)
    if not isinstance(inner, LinearModel):
        return None
    job = contest.job(FINAL, member.learner, np.arange(len(dataset)))
    summary = summarise_linear(
        job.learner,
        member.settings,
        member.fitted,
        contest.design.bench.training(job.train),
        target.labels,
        1 if target.positive is None else target.positive,
        dataset.table.names,
    )
    assert summary is not None
    summary = calibrated(summary, member, model.schema)
    words = _telling_words(summary.coefficients, names.texts, target.labels)
    return Readable(member.learner, linear=summary, words=words or None)


def _member(contest: Contest, model: Model) -> Member | None:
    design, verdict = contest.design, contest.verdicts[FINAL]
    name = verdict.best_single if len(model.members) > 1 else model.members[0].learner
    sparse = design.bench.features.is_sparse
    if sparse or (design.shape.columns > MOST_COLUMNS and name not in TREES):
        losses = {
            line: design.goal.loss(contest.tuned[line].finalists[FINAL].candidate.value)
            for line in LINES
            if line in verdict.choices and (contest.entry(line).learner.takes_sparse or not sparse)
        }
        name = name if name in losses else min(losses, key=losses.__getitem__, default=name)
    saved = [member for member in model.members if member.learner == name]
    if saved:
        return saved[0]
    return contest.model(name=name).members[0] if name in (*TREES, *LINES) else None


def as_decided(node: Node, member: Member, decision: Decision, labels: tuple[str, ...]) -> Node:
    """With costs, a threshold or calibration, a leaf need not predict its commonest class."""
    if not node.shares:
        return node
    said = labels[decision.apply(member.calibration.apply(np.array([node.shares])))[0]]
    return replace(
        node,
        predicted=said if said == node.predicted else said + MOSTLY + node.predicted,
        children=tuple(as_decided(child, member, decision, labels) for child in node.children),
    )


def top_of(tree: Node, most_leaves: int, deepest: int) -> Node:
    """The deepest cut of the tree that is small enough, and at least its first split."""

    def cut(node: Node, depth: int) -> Node:
        return replace(node, children=tuple(cut(c, depth - 1) for c in node.children if depth))

    depth = 1
    while depth < deepest and cut(tree, depth + 1).leaves <= most_leaves:
        depth += 1
    return cut(tree, depth)


def _telling_words(
    table: CoefficientTable, texts: tuple[str, ...], labels: tuple[str, ...]
) -> dict[str, tuple[str, ...]]:
    """Whole words only: runs of characters say the same less clearly."""
    words = {
        place: term.removeprefix(prefix).removesuffix('"') + f" ({text})" * (len(texts) > 1)
        for place, term in enumerate(table.terms)
        for text in texts
        if term.startswith(prefix := f'{text} says "')
    }
    # Per unit favours rare words and per deviation common ones. Their product favours neither.
    strengths = table.estimates * np.abs(table.per_deviation)
    pulls = dict(zip(table.outputs or ["higher"], strengths.T, strict=True))
    if len(pulls) == 1:
        other = next((label for label in labels if label not in pulls), "lower")
        pulls[other] = -strengths[:, 0]
    telling = {
        name: [words[at] for at in np.argsort(-pull, kind="stable") if at in words and pull[at] > 0]
        for name, pull in pulls.items()
    }
    return {name: tuple(found[:WORDS]) for name, found in telling.items() if found}
