"""The first half of choosing: the best setting within one family."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from outsample.arrays import Array
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable
from outsample.study.choosing.calibration import Calibration
from outsample.study.choosing.decision import Decision
from outsample.study.choosing.goal import Goal, first_best


@storable("candidate")
@dataclass(frozen=True)
class Candidate:
    """A setting, with what was fitted to its out-of-fold scores and how it then did."""

    member: int  # its position in the grid
    calibration: Calibration
    decision: Decision
    value: float


def judge(
    members: Sequence[int],
    scores: Array,
    calibrations: Sequence[Calibration],
    truth: Predictions,
    goal: Goal,
) -> Iterator[Candidate]:
    """Calibrate each setting's raw scores, fix its threshold, and measure it."""
    for member, raw, calibration in zip(members, scores, calibrations, strict=True):
        outputs = calibration.apply(raw)
        decision = goal.decision(outputs, truth)
        yield Candidate(member, calibration, decision, goal.value(outputs, truth, decision))


def best_of(candidates: Iterable[Candidate], goal: Goal) -> Candidate:
    """The best, or the simplest of the equally good."""
    ordered = sorted(candidates, key=lambda candidate: candidate.member)
    return ordered[first_best([goal.loss(candidate.value) for candidate in ordered])]
