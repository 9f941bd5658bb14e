"""What explaining may spend. Prices come from learners' `cost`, and never from the clock."""

from collections.abc import Iterator
from dataclasses import replace

from outsample.learners.steps import shape_for
from outsample.study.contest import FINAL, Contest
from outsample.study.tuning.family import alone

LEAST_SECONDS = 0.5  # of one core
SHARE = 0.04  # of the study's fitting
PREDICTING = 0.2  # the part of a learner's cost that is taken to be its predictions
CELL_SECONDS = 1e-8  # of copying and encoding one feature of one row


def allowance(contest: Contest) -> float:
    """Seconds of one core for each of refitting and predicting."""
    return max(LEAST_SECONDS, SHARE * sum(e.schedule.seconds for e in contest.design.entries))


def fitting(contest: Contest, at: int, rows: int) -> float:
    """Seconds to fit the winning family, as round `at` tuned it, on up to this many rows."""
    return sum(seconds for seconds, _ in _fits(contest, at, rows))


def predicting(contest: Contest, at: int, rows: int) -> float:
    """Seconds for that model to predict one row. A cost covers a quarter as many as it fits."""
    by_member = (PREDICTING * seconds / (used / 4) for seconds, used in _fits(contest, at, rows))
    return CELL_SECONDS * contest.design.shape.width + sum(by_member)


def _fits(contest: Contest, at: int, rows: int) -> Iterator[tuple[float, int]]:
    """For each member, its cost and the rows that it is allowed."""
    for member in contest.choice(at, contest.verdicts[FINAL].winner).weights:
        entry = contest.entry(member)
        used = min(rows, entry.schedule.most_rows or rows)
        shape = replace(shape_for(entry.learner, contest.design.shape), rows=used)
        path = alone(entry, contest.tuned[member].finalists[at].candidate.member)
        yield entry.learner.cost(shape, path).seconds, used
