"""How long a whole study should take. It follows from the plan, and steers nothing in it.

`python -m benchmarks.expected_time --fitted` runs the tables that the constants come from.
"""

from collections.abc import Sequence

from outsample.engine.jobs import JobData
from outsample.engine.threads import thread_count
from outsample.learners.base import Shape
from outsample.study.options import Options
from outsample.study.planning.budget import Workload
from outsample.study.planning.lineup import LearnerPlan
from outsample.views.row_products import span_pays

START_SECONDS = 1.3  # loading libraries and kernels
USED = 0.7  # of the learners' prices, which each count work that they share


def expected_seconds(
    lineup: Sequence[LearnerPlan],
    data: JobData,
    shape: Shape,
    load: Workload,
    options: Options,
    predicting: float = 0.0,
) -> float:
    """From the start of the command to its end, once the kernels are compiled.

    `predicting` is the seconds that the rows with no target take.
    """
    fitting = USED * sum(each.schedule.seconds for each in lineup)
    fitting += _preparing(lineup, data, shape, load)
    explaining = 0.3 + 0.1 * fitting if options.report else 0.03 * fitting
    shared = fitting + _choosing(lineup, shape, load) + explaining
    total = (
        START_SECONDS + _reading(data, shape) + predicting + shared / thread_count(options.threads)
    )
    return min(total, options.time_limit or total)


def _reading(data: JobData, shape: Shape) -> float:
    """The table, its findings, and counting the terms of its text."""
    features = data.features
    text = sum(grams.characters for grams in features.grams)
    block = 0 if features.sparse is None else features.sparse.nnz
    return shape.columns * (1.2e-4 + 2e-7 * len(features)) + 4e-7 * text + 1e-6 * block


def _preparing(lineup: Sequence[LearnerPlan], data: JobData, shape: Shape, load: Workload) -> float:
    """The steps and views that learners share, on each distinct training set."""
    total = 0.0
    for cap in {each.schedule.most_rows for each in lineup}:
        sharing = sum(each.schedule.most_rows == cap for each in lineup)
        sizes = [min(size, cap or size) for size in (*load.choosing, *load.scoring)]
        # Those that there is no room to keep are made again for each learner.
        lost = max(1 - data.room / (sum(sizes) + sum(load.held_out)), 0)
        total += (1 + lost * (sharing - 1) / 4) * sum(_one_set(shape, rows) for rows in sizes)
    return total


def _one_set(shape: Shape, rows: int) -> float:
    nonzeros = rows * shape.nonzeros * shape.sparse
    scores = 1 if span_pays(rows, nonzeros, shape.outputs) else shape.outputs
    return shape.width * (1e-5 + 5e-8 * rows) + nonzeros * (8e-8 + 6e-8 * scores)


def _choosing(lineup: Sequence[LearnerPlan], shape: Shape, load: Workload) -> float:
    """Calibrating and measuring every setting, blending, and the estimate."""
    settings, scores = sum(len(each.grid) for each in lineup), sum(load.held_out) * shape.outputs
    return settings * load.races * 2e-4 + scores * (1e-8 * settings + 1e-7 * len(lineup))
