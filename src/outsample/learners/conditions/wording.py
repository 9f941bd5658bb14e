"""What the printed forms of rules and scorecards share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from outsample.arrays import Array
from outsample.data.features import Names
from outsample.learners.printing import Legend
from outsample.storage.values import storable
from outsample.views.conditions import Condition

GAPS = 'A gap or a new level meets only a condition that says "missing", "!=" or "not in".'


@storable("rule_listing")
@dataclass(frozen=True)
class Listing:
    """A decision list, as the report draws it."""

    target: str
    labels: tuple[str, ...]  # empty for a number
    positive: int
    rules: tuple[str, ...]
    outputs: Annotated[Array, "finite rules _"]
    weights: Annotated[Array, "amount rules"]

    @classmethod
    def of(cls, legend: Legend, rules: Sequence[str], scores: Array, weights: Array) -> "Listing":
        about = legend.target, legend.labels, legend.positive
        return cls(*about, tuple(rules), legend.outputs(scores), weights)


def about_conditions(
    conditions: Sequence[Condition], names: Names
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The features that they read, and their small print."""
    said = filter(None, (condition.small_print(names) for condition in conditions))
    features = dict.fromkeys(condition.name(names) for condition in conditions)
    return tuple(features), (GAPS, *dict.fromkeys(said)) if conditions else ()


def all_of(words: Sequence[str]) -> str:
    bracketed = (f"({each})" if each.endswith(" or missing") else each for each in words)
    return " and ".join(bracketed if len(words) > 1 else words)
