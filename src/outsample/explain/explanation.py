"""What the report says of how a model works, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from outsample.arrays import Array
from outsample.explain.coefficients import LinearSummary
from outsample.inference.estimates import Estimate
from outsample.learners.printing import Printout
from outsample.learners.trees.rules import Node
from outsample.storage.values import storable


@storable("importance")
@dataclass(frozen=True)
class Importance:
    """How much worse the study's measure gets when one column is shuffled among held-out rows."""

    harms: Mapping[str, Estimate]  # by column, the greatest first
    rows: int  # that were shuffled
    training_rows: int  # the most that a model behind it had
    columns_in_all: int  # more than `harms` has, where a wide table was screened

    @property
    def leading(self) -> list[str]:
        """A column whose shuffling helped by chance is in use, so it precedes the idle ones."""
        return sorted(self.harms, key=lambda name: self.harms[name].value == 0)

    intact: float | None = None  # the measure on those rows with nothing shuffled


@storable("dependence")
@dataclass(frozen=True)
class Dependence:
    """The mean prediction if every row had each of these values in one column."""

    column: str
    values: Annotated[Array, "finite _"]  # numbers, or positions in `levels`
    levels: tuple[str, ...]  # empty for a number
    outputs: tuple[str, ...]  # the classes whose probability it is; empty for a number
    means: Annotated[Array, "float values _"]  # values × outputs


@storable("boundaries")
@dataclass(frozen=True)
class Boundaries:
    """The leading learners, refitted on two dimensions so that their decisions can be seen."""

    axes: tuple[str, str]
    labels: tuple[str, ...]  # the commonest classes
    points: Annotated[Array, "finite rows 2"]
    classes: Annotated[Array, "index rows < labels"]  # of those rows, as positions in `labels`
    across: Annotated[Array, "finite _"]
    up: Annotated[Array, "finite _"]
    # By learner: up × across × classes; the highest is predicted.
    scores: Annotated[Mapping[str, Array], "float up across _"]


@storable("miss")
@dataclass(frozen=True)
class Miss:
    """A held-out row that was predicted badly."""

    row: int  # in the file, from 1
    truth: str
    predicted: str
    amount: float  # the probability given to the true class, the error, or the ideal rank
    cells: Mapping[str, str]
    thumbnail: bytes = b""  # a JPEG of its picture, if it has one


@storable("breakdown_level")
@dataclass(frozen=True)
class Level:
    name: str
    rows: int
    estimates: Mapping[str, Estimate]
    # In a study: the same without the luck of the fits, which all levels share and gaps cancel.
    of_rows_alone: Mapping[str, Estimate] | None = None


@storable("breakdown")
@dataclass(frozen=True)
class Breakdown:
    """The measures within the levels of one column."""

    column: str
    levels: tuple[Level, ...]


@storable("readable_model")
@dataclass(frozen=True)
class Readable:
    """A model that can be read: the best single learner or else the best linear one."""

    learner: str
    tree: Node | None = None  # its top, if it is large
    leaves: int = 0  # of the whole tree
    linear: LinearSummary | None = None
    words: Mapping[str, tuple[str, ...]] | None = None  # by what they point to, strongest first
    printout: Printout | None = None  # without its lines, if they are very many


@storable("column_effect")
@dataclass(frozen=True)
class Effect:
    """One column's reasons over many rows."""

    column: str
    size: float  # their mean size; with many classes, the probability that they move
    direction: str = ""  # "up", "down" or "mixed" as a number grows; "levels" for a category
    levels: tuple[str, ...] = ()  # of the common ones, those that put it highest and lowest
    label: str | None = None  # of many classes, the one that the direction is about


@storable("explained_row")
@dataclass(frozen=True)
class ExplainedRow:
    row: int  # in the file, from 1
    label: str | None  # of many classes, the predicted one, whose probability is explained
    base: float
    predicted: float
    reasons: tuple[tuple[str, str | None, float], ...]  # the strongest: column, cell and amount


@storable("reason_summary")
@dataclass(frozen=True)
class ReasonSummary:
    effects: tuple[Effect, ...]  # the largest first
    rows: int
    examples: tuple[ExplainedRow, ...]


@storable("explanation")
@dataclass(frozen=True)
class Explanation:
    importance: Importance | None = None
    dependences: tuple[Dependence, ...] = ()
    boundaries: Boundaries | None = None
    readable: Readable | None = None
    misses: tuple[Miss, ...] = ()
    breakdowns: tuple[Breakdown, ...] = ()
    reasons: ReasonSummary | None = None
