"""Run one family through the plan, and keep only its finalist for each choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from outsample.arrays import Array
from outsample.engine.ledger import Ledger
from outsample.learners.settings import Path
from outsample.sampling.folds import sample
from outsample.sampling.plan import Plan, Split
from outsample.storage.values import storable
from outsample.study.choosing.goal import Goal
from outsample.study.choosing.settings import Candidate, best_of
from outsample.study.planning.lineup import Entry
from outsample.study.result import Trial
from outsample.study.tuning.judging import judged
from outsample.study.tuning.racing import race

FINAL = -1  # the choice that is saved comes after those of the rounds
TRAINING_ROWS_SCORED = 500  # for the training side of the complexity curves


@storable("best_setting")
@dataclass(frozen=True)
class Finalist:
    """A family's best setting for one choice, and its calibrated outputs."""

    candidate: Candidate
    inner: Array  # on the rows that chose it
    held_out: tuple[Array, ...]  # on the round's test rows: by the outer model, then each probe


@storable("tuned_learner")
@dataclass(frozen=True)
class Tuned:
    """What is left of a family's jobs. It has no finalists if every setting failed."""

    finalists: Mapping[int, Finalist]  # by round, and `FINAL`; absent where no setting suits
    trials: tuple[Trial, ...]
    failures: Mapping[int, str]
    seconds: float
    refit_seconds: float = 0.0  # as the jobs so far suggest


def tune(entry: Entry, plan: Plan, goal: Goal, ledger: Ledger) -> Tuned:
    """Fit the grid, choose a setting for each round and for the end, and predict with them."""
    choices = plan.choices
    paths = race(entry, choices, goal, ledger)
    largest = max(plan.final, key=lambda split: len(split.train))
    trained_on = ledger.training(largest).rows
    in_sample = Split(
        largest.train, sample(trained_on, ledger.workers.bench.strata, TRAINING_ROWS_SCORED, 0)
    )
    probed = [(*each.inner, *each.probes) for each in plan.rounds]
    needs = zip([*probed, (*plan.final, in_sample)], paths, strict=True)
    ledger.fetch((path, split) for splits, kept in needs for split in splits for path in kept)

    entered = [at for at in (*range(len(plan.rounds)), FINAL) if entry.paths_by_choice[at]]
    field = ledger.workers.map(lambda at: judged(paths[at], choices[at], goal, ledger), entered)
    reader = _Reader(entry, ledger)
    while True:
        field = [[c for c in candidates if c.member not in ledger.failures] for candidates in field]
        if not all(field):
            return Tuned({}, (), ledger.failures, ledger.seconds)
        best = {
            at: best_of(candidates, goal) for at, candidates in zip(entered, field, strict=True)
        }
        outers = {at: plan.rounds[at].outer for at in entered if at != FINAL}
        ledger.fetch((reader.path(best[at], outer), outer) for at, outer in outers.items())
        if not any(candidate.member in ledger.failures for candidate in best.values()):
            break

    def finalist(at: int) -> Finalist:
        scored = () if at == FINAL else (outers[at], *plan.rounds[at].probes)
        held_out = tuple(reader.outputs(best[at], [split]) for split in scored)
        return Finalist(best[at], reader.outputs(best[at], choices[at]), held_out)

    def trial(candidate: Candidate) -> Trial:
        fitted = goal.value(reader.outputs(candidate, [in_sample]), seen, candidate.decision)
        return Trial(entry.grid[candidate.member], candidate.value, fitted)

    seen = goal.truth_on([in_sample])
    finalists = dict(zip(entered, ledger.workers.map(finalist, entered), strict=True))
    last = field[-1] if FINAL in best else []
    trials = [trial(c) for c in sorted(last, key=lambda candidate: candidate.member)]
    rows = min(len(goal.truth), entry.schedule.most_rows or len(goal.truth))
    refit = ledger.seconds * rows / sum(len(job.train.rows) for job in ledger.jobs)
    return Tuned(finalists, tuple(trials), ledger.failures, ledger.seconds, refit)


def alone(entry: Entry, member: int) -> Path:
    """One setting of the grid as a path of its own."""
    return Path((entry.learner.with_defaults(entry.grid[member]),), (member,))


class _Reader:
    """One setting's outputs, from its path's job if that was run, or else from a job of its own."""

    def __init__(self, entry: Entry, ledger: Ledger) -> None:
        self.entry, self.ledger = entry, ledger
        self.paths = {member: path for path in entry.paths for member in path.members}

    def path(self, candidate: Candidate, split: Split) -> Path:
        whole = self.paths[candidate.member]
        return whole if self.ledger.covers(whole, split) else alone(self.entry, candidate.member)

    def outputs(self, candidate: Candidate, splits: Sequence[Split]) -> Array:
        path = self.path(candidate, splits[0])
        at = path.members.index(candidate.member)
        return candidate.calibration.apply(self.ledger.scores(path, splits, slice(at, at + 1))[0])
