"""Fitting each learner to its allowance of time and memory: race its paths, then cap its rows.

All of it follows from the table's shape, so the same command gives the same study anywhere.
"""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from outsample.learners.base import Learner, Shape
from outsample.learners.lines.grids import TEXT_CELLS
from outsample.learners.settings import Path
from outsample.learners.steps import path_cost

MEGABYTES = 1000  # for one job
MOST_CELLS = 20e6  # beyond this, a larger table gets no more time
TEXT_SHARE = 3.0  # of the time, for learners that read text word by word, as they tend to win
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


def allowance(shape: Shape, learner: Learner) -> float:
    """Seconds of one core. A large table gets more, mostly for the learners that tend to win."""
    cells = shape.rows * (shape.width + TEXT_CELLS * shape.sparse)
    share = TEXT_SHARE if shape.sparse else learner.time_share
    growth = math.sqrt(min(cells, MOST_CELLS)) / 1600
    effort = shape.by_effort(0.4, 1.0, 6.0) * math.sqrt(shape.outputs)
    return effort * share * (0.25 + math.pow(share, 0.8) * growth)


def saved_fits(learner: Learner, shape: Shape) -> int:
    """Tuning takes ten times the rows that the saved model does, so averaging is left to that."""
    if not learner.averages or learner.given:
        return 1
    return max(shape.by_effort(2, 3, 5) - bisect.bisect(STEADIER_ROWS, shape.rows), 1)


def schedule(
    learner: Learner, paths: Sequence[Path], shape: Shape, load: Workload, seconds: float
) -> Schedule | None:
    """The fullest way to run the learner within the allowance, if there is one."""

    def price(rows: int) -> tuple[float, float]:
        """The mean seconds, and the most memory, of one path."""
        costs = [path_cost(learner, replace(shape, rows=rows), path) for path in paths]
        return sum(c.seconds for c in costs) / len(costs), max(c.megabytes for c in costs)

    def planned(most_rows: int, racing: bool) -> Schedule:
        heats = _heats(len(paths), min(most_rows, min(load.choosing))) if racing else ()
        total, running = 0.0, float(len(paths))
        for rows in heats:
            total += load.races * running * price(rows)[0]
            running = survivors(int(running))
        if heats and load.races > 1:  # shared jobs fit the survivors of two races
            running = min(len(paths), 1.5 * running)
        for sizes, count in ((load.choosing, running), (load.scoring, 1.0)):
            total += sum(sizes.count(n) * count * price(min(n, most_rows))[0] for n in set(sizes))
        total += (fits - 1) * price(most_rows)[0]
        return Schedule(total, heats, most_rows if most_rows < largest else None, fits)

    fits = saved_fits(learner, shape)
    most_rows = largest = load.largest
    while most_rows >= min(FEWEST_ROWS, largest):
        if math.isinf(seconds) or price(most_rows)[1] <= MEGABYTES:
            for racing in (False, True):
                if (found := planned(most_rows, racing)).seconds <= seconds:
                    return found
        most_rows = _round_down(0.85 * most_rows)
    return None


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
