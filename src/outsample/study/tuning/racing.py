"""Dropping the weaker paths on small samples, before the costly fits."""

from collections.abc import Sequence

from outsample.engine.ledger import Ledger
from outsample.learners.settings import Path
from outsample.sampling.folds import sample
from outsample.sampling.plan import Split
from outsample.study.choosing.goal import Goal
from outsample.study.choosing.settings import best_of
from outsample.study.planning.budget import survivors
from outsample.study.planning.lineup import Entry
from outsample.study.tuning.judging import judged

JUDGED_ROWS = 10_000


def race(
    entry: Entry, choices: Sequence[Sequence[Split]], goal: Goal, ledger: Ledger
) -> list[list[Path]]:
    """The paths left for each choice. A race sees only the rows that its choice may see."""
    strata, seed = ledger.workers.bench.strata, ledger.seed
    courses = [max(splits, key=lambda split: len(split.train)) for splits in choices]
    running = {course: list(entry.paths) for course in courses}

    def best_loss(path: Path, heat: Split) -> float:
        return goal.loss(best_of(judged([path], [heat], goal, ledger), goal).value)

    def ahead(course: Split) -> list[Path]:
        paths = [path for path in running[course] if ledger.works(path)]
        ranked = sorted(paths, key=lambda path: best_loss(path, heats[course]))
        return ranked[: survivors(len(running[course]))]

    for rows in entry.schedule.heats:
        heats = {
            course: Split(
                sample(course.train, strata, rows, seed),
                sample(course.test, strata, JUDGED_ROWS, seed),
            )
            for course in running
        }
        ledger.fetch((path, heats[course]) for course, paths in running.items() for path in paths)
        running = dict(zip(running, ledger.workers.map(ahead, running), strict=True))
    return [running[course] for course in courses]
