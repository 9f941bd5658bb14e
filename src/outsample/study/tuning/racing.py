"""Dropping the weaker paths on small samples, before the costly fits."""

from collections.abc import Callable, Sequence

from outsample.engine.cache import PredictionCache
from outsample.learners.settings import Path
from outsample.sampling.folds import sample
from outsample.sampling.resampling import Split
from outsample.study.planning.budget import survivors
from outsample.study.planning.lineup import LearnerPlan
from outsample.study.tuning.candidates import Candidate, best_of, candidates_of
from outsample.tasks.objective import Objective

JUDGED_ROWS = 10_000


def race(
    planned: LearnerPlan,
    inner_splits: Sequence[Sequence[Split]],
    objective: Objective,
    cache: PredictionCache,
    favoured: Callable[[Candidate, Sequence[Split]], bool] = lambda *_: True,
) -> list[list[Path]]:
    """The paths left for each selection. A race sees only the rows that its selection may see.

    Settings that are `favoured` go ahead of all the others.
    """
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

    def best_loss(path: Path, heat: Split) -> tuple[bool, float]:
        candidates = candidates_of([path], [heat], objective, cache)
        first = [each for each in candidates if favoured(each, [heat])]
        return not first, objective.measure.loss(best_of(first or candidates, objective).value)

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
