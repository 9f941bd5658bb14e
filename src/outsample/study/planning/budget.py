"""Fitting each learner to its allowance of time and memory: race its paths, then cap its rows.

All of it follows from the table's shape, so the same command gives the same study anywhere.
"""

import bisect
import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.settings import Path
from outsample.learners.steps import path_cost

MEGABYTES = 1000  # for one job
MOST_CELLS = 20e6  # beyond this, a larger table gets no more time
TEXT_SHARE = 3.0  # of the time, for learners that read text word by word, as they tend to win
TEXT_CELLS, TEXT_NONZEROS = (
    700,
    256,
)  # a short text counts as these dense cells, and has these terms
PREDICTING = 5.0  # times its allowance, for the held-out rows that no cap on training makes fewer
FEWEST_ROWS = 500  # a learner that cannot afford these is left out
FEWEST_RACING_ROWS = 400
STEADIER_ROWS = 15_000, 60_000, 200_000  # beyond each, one fit fewer is averaged
KEPT = 1 / 3  # of the paths after each heat, which has this share of the next heat's rows


@dataclass(frozen=True)
class Workload:
    """How many rows each fit of a plan trains on."""

    choosing: Sequence[int]  # these fit the whole grid
    scoring: Sequence[int]  # these fit only the chosen setting
    races: int  # one for each distinct selection
    held_out: tuple[int, int]  # the rows that all the choosing, and all the scoring, fits predict

    @property
    def largest(self) -> int:
        return max([*self.choosing, *self.scoring])


@dataclass(frozen=True)
class Schedule:
    """How one learner will be run."""

    seconds: float
    heats: tuple[int, ...] = ()  # the rows in each heat of its race
    most_rows: int | None = None
    saved_fits: int = 1  # how many times as many random fits the saved model averages
    predicting: float = 0.0  # the part of `seconds` for held-out rows beyond those in a `Cost`


def allowance(shape: Shape, learner: Learner) -> float:
    """Seconds of one core. A large table gets more, mostly for the learners that tend to win."""
    cells = shape.rows * (shape.width + TEXT_CELLS * shape.sparse)
    share = TEXT_SHARE if shape.sparse else learner.time_share
    growth = math.sqrt(min(cells, MOST_CELLS)) / 1600
    effort = shape.by_effort(0.4, 1.0, 6.0) * math.sqrt(shape.outputs)
    if shape.sparse:  # these lose most to a cap, so longer texts do not tighten it
        effort *= max(shape.nonzeros / TEXT_NONZEROS, 1)
    return effort * share * (0.25 + math.pow(share, 0.8) * growth)


def saved_fits(learner: Learner, shape: Shape) -> int:
    """Tuning takes ten times the rows that the saved model does, so averaging is left to that."""
    if not learner.averages or learner.given:
        return 1
    return max(shape.by_effort(2, 3, 5) - bisect.bisect(STEADIER_ROWS, shape.rows), 1)


class Scheduler:
    """Ways to run some paths. A time limit tries many allowances, so nothing is priced twice."""

    def __init__(self, learner: Learner, paths: Sequence[Path], shape: Shape, load: Workload):
        self.learner, self.paths, self.shape, self.load = learner, paths, shape, load
        self._prices: dict[int, Cost] = {}
        self._schedules: dict[tuple[int, bool], Schedule] = {}

    def within(self, seconds: float) -> Schedule | None:
        """The fullest way to run the learner within this allowance, if there is one."""
        most_rows = self.load.largest
        while most_rows >= min(FEWEST_ROWS, self.load.largest):
            if math.isinf(seconds) or self._price(most_rows).megabytes <= MEGABYTES:
                for way in (most_rows, False), (most_rows, True):
                    if way not in self._schedules:
                        self._schedules[way] = self._schedule(*way)
                    found = self._schedules[way]
                    fitting = found.seconds - found.predicting
                    if fitting <= seconds and found.predicting <= PREDICTING * seconds:
                        return found
            most_rows = _round_down(0.85 * most_rows)
        return None

    def _price(self, rows: int) -> Cost:
        """The mean times, and the most memory, of one path."""
        if rows not in self._prices:
            shape = replace(self.shape, rows=rows)
            costs = [path_cost(self.learner, shape, path) for path in self.paths]
            self._prices[rows] = Cost(
                statistics.fmean(cost.seconds for cost in costs),
                max(cost.megabytes for cost in costs),
                statistics.fmean(cost.each_further_row for cost in costs),
            )
        return self._prices[rows]

    def _schedule(self, most_rows: int, racing: bool) -> Schedule:
        load, paths, fits = self.load, len(self.paths), saved_fits(self.learner, self.shape)
        heats = _heats(paths, min(most_rows, min(load.choosing))) if racing else ()
        total, running = 0.0, float(paths)
        for rows in heats:
            total += load.races * running * self._price(rows).seconds
            running = survivors(int(running))
        if heats and load.races > 1:  # shared jobs fit the survivors of two races
            running = min(paths, 1.5 * running)
        predicting = 0.0
        for sizes, held_out, count in (
            (load.choosing, load.held_out[0], running),
            (load.scoring, load.held_out[1], 1.0),
        ):
            used = Counter(min(size, most_rows) for size in sizes)
            total += count * sum(n * self._price(rows).seconds for rows, n in used.items())
            further = max(held_out - sum(used.elements()) / 4, 0)
            predicting += count * further * self._price(max(used)).each_further_row
        total += (fits - 1) * self._price(most_rows).seconds
        cap = most_rows if most_rows < load.largest else None
        return Schedule(total + predicting, heats, cap, fits, predicting)


def survivors(paths: int) -> int:
    """How many paths go on from a heat."""
    return math.ceil(paths * KEPT)


def _heats(paths: int, rows: int) -> tuple[int, ...]:
    heats: list[int] = []
    while paths > 1 and rows * KEPT >= FEWEST_RACING_ROWS:
        paths, rows = survivors(paths), int(rows * KEPT)
        heats.insert(0, rows)
    return tuple(heats)


def _round_down(rows: float) -> int:
    """To two significant figures."""
    unit = 10 ** max(0, len(str(int(rows))) - 2)
    return int(rows // unit * unit)
