"""Dropping the weaker paths on small samples, before the costly fits."""

from collections.abc import Sequence

from outsample.engine.cache import PredictionCache
from outsample.learners.settings import Path
from outsample.sampling.folds import sample
from outsample.sampling.resampling import Split
from outsample.study.planning.budget import survivors
from outsample.study.planning.lineup import LearnerPlan
from outsample.study.tuning.candidates import best_of, candidates_of
from outsample.tasks.objective import Objective

JUDGED_ROWS = 10_000


def race(
    planned: LearnerPlan,
    inner_splits: Sequence[Sequence[Split]],
    objective: Objective,
    cache: PredictionCache,
) -> list[list[Path]]:
    """The paths left for each selection. A race sees only the rows that its selection may see."""
    strata, seed = cache.workers.data.strata, cache.seed
    courses = [max(splits, key=lambda split: len(split.train)) for splits in inner_splits]
    races = [
        (course, tuple(path.positions for path in paths))
        for course, paths in zip(courses, planned.paths_by_selection, strict=True)
    ]
    running = dict(zip(races, map(list, planned.paths_by_selection), strict=True))

    def heat_of(course: Split, rows: int) -> Split:
        judged = sample(course.test, strata, JUDGED_ROWS, seed)
        return Split(sample(course.train, strata, rows, seed), judged)

    def best_loss(path: Path, heat: Split) -> float:
        best = best_of(candidates_of([path], [heat], objective, cache), objective)
        return objective.measure.loss(best.value)

    def ahead(paths: list[Path], heat: Split) -> list[Path]:
        ranked = sorted(filter(cache.works, paths), key=lambda path: best_loss(path, heat))
        return ranked[: survivors(len(paths))]

    for rows in planned.schedule.heats:
        by_course = {course: heat_of(course, rows) for course in courses}
        heats = [(paths, by_course[course]) for (course, _), paths in running.items()]
        cache.fetch((path, heat) for paths, heat in heats for path in paths)
        kept = cache.workers.map(lambda each: ahead(*each), heats)
        running = dict(zip(running, kept, strict=True))
    return [running[each] for each in races]
