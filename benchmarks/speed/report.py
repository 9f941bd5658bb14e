"""What explaining the model and drawing the page add to a study, against what they may add."""

import time
from functools import partial
from unittest import mock

import numpy as np

import outsample
from benchmarks.harness import Race
from benchmarks.tables import TARGETS, path_of
from outsample.explain import explain

LEAST_SECONDS, SHARE, MOST_MEGABYTES = 3.0, 0.15, 3.0


def added(table, target, **options):
    """All that --no-report skips. The first case includes importing Jinja."""
    marks = [time.process_time()]

    def marked(*arguments):
        marks.append(time.process_time())
        return explain(*arguments)

    with mock.patch("outsample.study.comparing.explain", marked):
        study = outsample.compare(table, target, threads=1, **options)
    from outsample.report.page import study_page

    megabytes = len(study_page(study.result).encode()) / 1e6
    ours, rest = time.process_time() - marks[1], marks[1] - marks[0]
    return Race(
        ours,
        f"the allowance on a study of {rest:.0f} s",
        max(LEAST_SECONDS, SHARE * rest),
        f"a page of {megabytes:.2f} MB",
        megabytes < MOST_MEGABYTES,
    )


def real(name, **options):
    return added(path_of(name), TARGETS[name], **options)


def made_up(rows, columns, **options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=rows) > 0
    return added(X, y, effort="quick", **options)


CASES = {
    "saheart": partial(real, "saheart"),
    "khan, quick": partial(real, "khan_train", effort="quick"),
    "letter, quick": partial(real, "letter", effort="quick"),
    "200 × 5,000, quick": partial(made_up, 200, 5_000, learners="lasso,forest,knn"),
    "1,000,000 × 30, quick": partial(made_up, 1_000_000, 30, learners="logistic,cart"),
}
