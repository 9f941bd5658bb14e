"""Would fewer columns do? The best single learner, on the best so many of them."""

from collections.abc import Sequence
from dataclasses import replace

from outsample.engine.jobs import usable
from outsample.explain.context import Context
from outsample.inference.estimates import standard_estimate
from outsample.study.learning_curve import enough_folds
from outsample.study.result import ColumnPoint

COUNTS = (1, 2, 3, 5, 8, 12, 20, 40)


def column_curve(context: Context, most: int | None) -> tuple[ColumnPoint, ...]:
    """Each fit searches its own rows, with the setting and calibration of its own outer fold."""
    if most is None:
        return ()
    names = context.data.features.names
    everything = len({*names.columns, *names.unstructured} - {names.exposure})
    counts = sorted({count for count in (*COUNTS, most) if count < everything} | {everything})
    points = (_point(context, enough_folds(context), count) for count in counts)
    return tuple(filter(None, points))


def _point(context: Context, folds: Sequence[int], count: int) -> ColumnPoint | None:
    name, outers = (
        context.final.best_single,
        [context.resampling.outer_folds[at].outer for at in folds],
    )
    jobs = [context.job(at, name, o.train, o.test) for at, o in zip(folds, outers, strict=True)]
    jobs = [replace(job, learner=job.learner.changed(most_columns=count)) for job in jobs]
    outputs = []
    for at, outcome in zip(folds, context.workers.run(jobs), strict=True):
        if outcome.scores is None or not usable(outcome.scores).all():
            return None
        outputs.append(context.selections[at].members[name].calibration.apply(outcome.scores[0]))
    predictions = context.pooled(folds, name, outputs, context.objective.truth_on(outers))
    return ColumnPoint(count, standard_estimate(context.objective.measure, predictions))
