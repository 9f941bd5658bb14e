"""From a family's predictions on some splits to its candidates."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from outsample.engine.ledger import Ledger
from outsample.learners.settings import Path
from outsample.sampling.plan import Split
from outsample.study.choosing.goal import Goal
from outsample.study.choosing.linear import calibrations
from outsample.study.choosing.settings import Candidate, judge


def judged(
    paths: Sequence[Path], splits: Sequence[Split], goal: Goal, ledger: Ledger
) -> list[Candidate]:
    """Every setting of these paths that has never failed, measured on the splits' test rows."""
    paths = [path for path in paths if ledger.works(path)]
    if not paths:
        return []
    ledger.workers.bench.clock.check()
    members = np.concatenate([path.members for path in paths])
    working = ~np.isin(members, list(ledger.failures))
    scores = np.concatenate([ledger.scores(path, splits) for path in paths])
    scores = scores if working.all() else scores[working]
    settings = [*compress((each for path in paths for each in path.settings), working)]
    truth = goal.truth_on(splits)
    fitted = calibrations(ledger.learner, settings, scores, truth)
    return list(judge(members[working].tolist(), scores, fitted, truth, goal))
