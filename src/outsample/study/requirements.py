"""Properties that the saved model can be asked to have, as in `--choose readable`.

Beside each learner's best setting, tuning keeps its best among those that a requirement admits.
The usual choosing then runs on those, inside each outer fold, so its estimate is honest too.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from outsample.data.table import Kind, Table
from outsample.learners.base import Learner
from outsample.learners.settings import Setting
from outsample.model.columns import objection_to_export
from outsample.study.options import Options
from outsample.study.result import READABLE

MOST_SIZE = 25  # terms, conditions or splits: about a page


class Requirement(ABC):
    """A frozen dataclass, whose `repr` says all that it asks."""

    name: ClassVar[str]
    blends: ClassVar[bool]  # a blend has the property if its members do

    @abstractmethod
    def suits(self, learner: Learner) -> bool:
        """Whether any of its fits may have the property."""

    @abstractmethod
    def admits(self, learner: Learner, setting: Setting, size: float) -> bool:
        """`size` is the largest of its fits': infinite for one that cannot be applied by hand."""

    @property
    @abstractmethod
    def kind(self) -> str:
        """What such a model is called."""

    @property
    @abstractmethod
    def unmet(self) -> tuple[str, str]:
        """The error and the hint, where the user insists and no model has the property."""

    def prepared(self, learner: Learner) -> Learner:
        """A learner that it suits, as it enters a study where the user insists."""
        return learner

    def objection(self, table: Table) -> tuple[str, str] | None:
        """The error and the hint, if no model of these columns can have the property."""
        return None


@dataclass(frozen=True)
class Readable(Requirement):
    """One model that prints in the table's own units, within a size."""

    name = READABLE
    blends = False

    most_size: int = MOST_SIZE

    def suits(self, learner: Learner) -> bool:
        return learner.form not in (None, "curve")

    def admits(self, learner: Learner, setting: Setting, size: float) -> bool:
        return size <= self.most_size

    @property
    def kind(self) -> str:
        return f"readable model up to size {self.most_size}"

    @property
    def unmet(self) -> tuple[str, str]:
        return (
            f"no model here can be read in the table's units within a size of {self.most_size}.",
            "Raise --max-size, or add lasso, rules or additive to --learners.",
        )

    def prepared(self, learner: Learner) -> Learner:
        return learner.changed(wanted=True, plain=True)

    def objection(self, table: Table) -> tuple[str, str] | None:
        kinds = {column.kind for column in table.columns if column.is_feature}
        if Kind.IMAGE not in kinds or kinds - {Kind.IMAGE, Kind.TEXT}:
            return None
        return "no model of pictures alone can be read.", "Leave out --choose readable."


@dataclass(frozen=True)
class InSql(Requirement):
    """A model that `export --to sql` covers."""

    name = "sql"
    blends = True

    def suits(self, learner: Learner) -> bool:
        return learner.in_sql

    def admits(self, learner: Learner, setting: Setting, size: float) -> bool:
        return True

    @property
    def kind(self) -> str:
        return "model that SQL can run"

    @property
    def unmet(self) -> tuple[str, str]:
        return (
            "SQL covers none of the learners here.",
            "Add lasso, additive or boosting to --learners, or export to ONNX.",
        )

    def objection(self, table: Table) -> tuple[str, str] | None:
        return objection_to_export(table.columns, table.sparse is not None)


def requirement_of(options: Options) -> Requirement:
    """The one that `--choose` names. Every other study reports on the best readable model."""
    readable = Readable(options.max_size or MOST_SIZE)
    return {each.name: each for each in (readable, InSql())}.get(options.choose or "", readable)
