"""Models that can be read as they are: a tree's rules, coefficients, and telling words."""

from dataclasses import replace

import numpy as np

from outsample.explain.coefficients import summarise_linear
from outsample.explain.context import Context
from outsample.explain.equation import calibrated
from outsample.explain.explanation import Readable
from outsample.explain.importance import MOST_COLUMNS
from outsample.learners.lines.model import CoefficientTable, LinearModel
from outsample.learners.steps import unwrap
from outsample.learners.trees.rules import Node
from outsample.model.model import Model
from outsample.sampling.resampling import FINAL

MOST_LEAVES, DEEPEST = 100, 20
MOST_LINES = 2_000  # that a result keeps
WORDS = 12  # for each class


def readable(context: Context, model: Model) -> Readable | None:
    """The saved model or the best single learner. Text and wide tables get the best linear one."""
    shown = _shown(context, model)
    if shown is None or (printed := shown.printout()) is None:
        return None
    dataset, target, [member] = context.dataset, model.target, shown.members
    inner, names = unwrap(member.fitted, dataset.features.names)
    # The small print quotes each column's extreme cells, and a page may be sent on.
    lines = printed.lines if len(printed.lines) <= MOST_LINES else ()
    printed = replace(printed, lines=lines, small_print=())
    if isinstance(tree := printed.drawing, Node):
        top, printed = top_of(tree, MOST_LEAVES, DEEPEST), replace(printed, drawing=None)
        return Readable(member.learner, top, tree.leaves, printout=printed)
    if not isinstance(inner, LinearModel):
        return Readable(member.learner, printout=printed)
    job = context.job(FINAL, member.learner, np.arange(len(dataset)))
    summary = summarise_linear(
        job.learner,
        member.settings,
        member.fitted,
        context.data.training(job.train),
        target.labels,
        1 if target.positive is None else target.positive,
        dataset.table.names,
    )
    assert summary is not None
    summary = calibrated(summary, member, model.schema)
    words = _telling_words(summary.coefficients, names.texts, target.labels)
    return Readable(member.learner, linear=summary, words=words or None, printout=printed)


def _shown(context: Context, model: Model) -> Model | None:
    specs = context.final.members
    name = context.final.best_single if len(model.members) > 1 else model.members[0].learner
    sparse = context.data.features.is_sparse
    if sparse or (context.shape.columns > MOST_COLUMNS and specs[name].learner.form != "tree"):
        # Of equally good lines, one that was made for the task reads best.
        losses = {
            line: (context.objective.measure.loss(spec.value), len(spec.learner.tasks))
            for line, spec in specs.items()
            if spec.learner.form == "line" and (spec.learner.takes_sparse or not sparse)
        }
        name = name if name in losses else min(losses, key=losses.__getitem__, default=name)
    saved = [member for member in model.members if member.learner == name]
    if saved:
        return replace(model, members=tuple(saved), ensemble=context.final.ensemble(name))
    return None if specs[name].learner.form in (None, "curve") else context.fit(FINAL, name)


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
