"""A risk score: a few conditions with whole points. Each shorter card is met on the way."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array, slices
from outsample.errors import CannotFitError
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.conditions.points import Search, Support, whole_points
from outsample.learners.conditions.wording import about_conditions
from outsample.learners.printing import Legend, Printout
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.numerals import figure
from outsample.storage.values import storable
from outsample.views.conditions import BINS, Condition, Offered, offered
from outsample.views.rows import Rows, TrainingSet

TWO_CLASSES = "a scorecard is for two classes"
MOST_COLUMNS = 150  # are kept of a table that is much wider
ADDING = "Add the points of the conditions that a row meets, and look up the total."
LETTERS = 78  # across the table of risks


@storable("risk_table")
@dataclass(frozen=True)
class RiskTable:
    """A card, as the report draws it."""

    label: str  # whose probability the risk is
    conditions: tuple[str, ...]
    points: Annotated[Array, "finite conditions"]
    totals: Annotated[Array, "finite _"]
    risks: Annotated[Array, "amount totals"]

    def lines(self) -> Iterator[str]:
        """The totals across, each over its risk."""
        title = f"P({self.label})"
        across, width = max((LETTERS - len(title)) // 6, 4), max(len(title), 5)
        for block in slices(len(self.totals), across):
            yield f"{'total':{width}}" + "".join(f"{each:6d}" for each in self.totals[block])
            yield f"{title:{width}}" + "".join(
                f"{figure(each, 3):>6}" for each in self.risks[block]
            )


@storable("card")
@dataclass(frozen=True)
class Card:
    """The log odds of the second class are `intercept` + `slope` × the total of the points."""

    conditions: tuple[Condition, ...]
    points: Annotated[Array, "finite conditions"]
    intercept: float
    slope: float

    def totals(self, test: Rows) -> Array:
        totals = np.zeros(len(test))
        for condition, points in zip(self.conditions, self.points, strict=True):
            totals += points * condition.holds(test.features)
        return totals

    def scores(self, totals: Array) -> Array:
        return np.column_stack([np.zeros(len(totals)), self.intercept + self.slope * totals])


@storable("cards")
@dataclass(frozen=True)
class Cards:
    cards: tuple[Card, ...]  # for each setting

    def predict(self, test: Rows) -> Array:
        return np.array([card.scores(card.totals(test)) for card in self.cards])

    def pick(self, index: int) -> "Cards":
        return Cards((self.cards[index],))

    def sizes(self) -> Array:
        return np.array([len(card.conditions) for card in self.cards])

    def printout(self, legend: Legend) -> Printout:
        """More points always mean more risk of the positive class."""
        card, sign = self.cards[0], 1 if legend.positive else -1
        order = np.argsort(-sign * card.points, kind="stable")
        words = tuple(card.conditions[at].words(legend.names) for at in order)
        points = sign * card.points[order]
        totals = np.array(sorted(_subset_sums(points.tolist())))
        outputs = legend.outputs(card.scores(sign * totals))
        risks = outputs[:, legend.positive]
        drawing = RiskTable(legend.labels[legend.positive], words, points, totals, risks)
        lines = [f"{each:+3d} if {said}" for each, said in zip(points, words, strict=True)]
        lines += drawing.lines()
        features, small_print = about_conditions(card.conditions, legend.names)
        decided = legend.decision.apply(outputs)
        notes = (ADDING, _cut_off(drawing.label, totals, decided == legend.positive))
        return Printout(
            "The scorecard", tuple(lines), len(words), "condition", features, notes, small_print,
            drawing,
        )  # fmt: skip


class Scorecard(Learner):
    """A few conditions with small whole points, and a table from their total to the risk.

    Settings: `max_conditions` and `max_points`, all from one fit.
    """

    name = "scorecard"
    summary = "a few conditions with whole points, whose total gives the risk"
    in_sql = True
    parameters: ClassVar = {
        "max_conditions": Parameter("the most conditions on the card", 5, 1, 30, whole=True),
        "max_points": Parameter("the most points for one condition", 5, 1, 100, whole=True),
    }
    along = ("max_conditions", "max_points")
    tasks = ("classify",)
    takes_many_classes = False
    takes_directions = True
    time_share = 0.4
    blend_prior = 0.0
    form = "sum"

    def axes(self, shape: Shape) -> Sequence[Axes]:
        usual = [1, 2, 3, 5, 7, 10]
        sizes = {"max_conditions": shape.by_effort(usual[:-1], usual, [*range(1, 13)])}
        return [sizes | {"select": [MOST_COLUMNS]} if shape.columns > 2 * MOST_COLUMNS else sizes]

    def by_default(self, shape: Shape) -> bool:
        return shape.classes == 2 and shape.effort == "thorough"

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        return None if shape.classes == 2 else TWO_CLASSES

    def fit(self, train: TrainingSet, path: Path, seed: int) -> Cards:
        if train.classes != 2:
            raise CannotFitError(TWO_CLASSES)
        choice, sizes, supports = train.shared(offered), path.values("max_conditions"), []
        for support in itertools.islice(
            Search(choice, train.directions).supports(), max(sizes) + 1
        ):
            train.checkpoint()
            supports.append(support)
        pairs = zip(sizes, path.values("max_points"), strict=True)
        return Cards(tuple(_card(supports[: size + 1][-1], most, choice) for size, most in pairs))

    def cost(self, shape: Shape, path: Path) -> Cost:
        size, cells = max(path.values("max_conditions")), shape.rows * shape.columns
        weighed = size * shape.columns * min(shape.rows, BINS)  # conditions held × cuts
        seconds = size * (1e-3 + 2e-7 * shape.rows + 1e-9 * size * cells + 2e-7 * weighed)
        return Cost(seconds, 3e-5 * cells + 2e-4 * weighed)


def _cut_off(label: str, totals: Array, flagged: Array) -> str:
    if flagged.all() or not flagged.any():
        return f'{"Every" if flagged.all() else "No"} total predicts "{label}".'
    return f'A total of {totals[flagged].min()} or more predicts "{label}".'


def _card(support: Support, most: int, choice: Offered) -> Card:
    points, line = whole_points(support, most)
    conditions = (choice.condition(support.conditions[at]) for at in np.flatnonzero(points))
    return Card(tuple(conditions), points[points != 0], *line.tolist())


def _subset_sums(points: Sequence[int]) -> set[int]:
    totals = {0}
    for each in points:
        totals |= {total + each for total in totals}
    return totals
