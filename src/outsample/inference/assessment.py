"""Everything that is measured about one model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from outsample.inference.estimates import (
    Estimate,
    Evidence,
    estimates_json,
    nested_estimate,
    standard_estimate,
)
from outsample.measures.base import Measure
from outsample.measures.confusion import Confusion
from outsample.measures.predictions import Predictions
from outsample.storage.values import storable
from outsample.tasks.measures import measures_for


@storable("assessment")
@dataclass(frozen=True)
class Assessment:
    """Estimates by measure name. For many classes, `per_class` has them by label too."""

    estimates: Mapping[str, Estimate]
    titles: Mapping[str, str]  # what to call each measure, for people
    confusion: Confusion | None = None
    per_class: Mapping[str, Mapping[str, Estimate]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {"estimate": estimates_json(self.estimates)}
        if self.confusion is not None:
            document["confusion"] = self.confusion.to_json()
        if self.per_class:
            document["per_class"] = {k: estimates_json(v) for k, v in self.per_class.items()}
        return document


def assess(
    evidence: Predictions | Sequence[Evidence],
    labels: Sequence[str] = (),
    *,
    also: Sequence[Measure] = (),
    brief: bool = False,
    new_rows: float = math.inf,
) -> Assessment:
    """Every measure that applies, and those in `also`.

    Plain predictions get the standard intervals, and the repeats of a study get the nested ones.
    A `brief` assessment has only what ranks models: nothing descriptive, and nothing by class.
    A study's intervals can be for the score on just so many `new_rows`.
    """
    standard = isinstance(evidence, Predictions)
    repeats = [Evidence(evidence)] if isinstance(evidence, Predictions) else evidence
    first = repeats[0].nested
    usual = (m for m in measures_for(first) if not (brief and m.descriptive))
    measures = {m.name: m for m in (*usual, *also) if m.applies_to(first)}

    def estimates(repeats: Sequence[Evidence], of_one_class: bool) -> dict[str, Estimate]:
        return {
            name: standard_estimate(m, repeats[0].nested)
            if standard
            else nested_estimate(m, repeats, new_rows)
            for name, m in measures.items()
            if m.per_class or not of_one_class
        }

    labels = tuple(labels) or tuple(map(str, range(first.classes)))
    confusion = None
    if first.classes and first.predicted is not None:
        confusion = Confusion(labels, np.mean([repeat.nested.table for repeat in repeats], axis=0))
    by_label = {
        label: estimates([repeat.against_rest(code) for repeat in repeats], True)
        for code, label in enumerate(labels if first.classes > 2 and not brief else ())
    }
    titles = {name: measure.title for name, measure in measures.items()}
    return Assessment(estimates(repeats, False), titles, confusion, by_label)
