"""Every pair of some models, compared on the measures that matter most."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from outsample.inference.estimates import Estimate
from outsample.inference.paired import ScoredModel, mcnemar, plain_rows
from outsample.measures.base import Measure
from outsample.measures.predictions import Predictions
from outsample.tasks.measures import measures_for

_COMPARED = ("auc", "accuracy", "cost", "log_loss", "mse", "mae", "ndcg", "map")


@dataclass(frozen=True)
class Comparison:
    """The measure of model `a` less that of `b`."""

    a: str
    b: str
    measure: str
    test: str  # "DeLong", "McNemar" or "paired"
    difference: Estimate
    p: float | None
    p_adjusted: float | None  # for the number of pairs compared on this measure, by Holm's method

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "difference": self.difference.to_json()}


def comparisons(
    models: Mapping[str, Predictions], also: Sequence[Measure] = ()
) -> tuple[Comparison, ...]:
    """One for each measure and each pair of models that both have what it needs."""
    possible = {m.name: m for predictions in models.values() for m in measures_for(predictions)}
    measures = {name: possible[name] for name in _COMPARED if name in possible}
    measures |= {measure.name: measure for measure in also}
    return tuple(each for measure in measures.values() for each in _compared_on(measure, models))


def _compared_on(measure: Measure, models: Mapping[str, Predictions]) -> Iterator[Comparison]:
    names = [name for name, predictions in models.items() if measure.applies_to(predictions)]
    if len(names) < 2:
        return
    pairs = list(itertools.combinations(names, 2))
    resampled = any(models[name].several_folds for name in names)  # which no exact test allows for
    if measure.name == "accuracy" and plain_rows(models[names[0]]) and not resampled:
        test, found = "McNemar", [mcnemar(models[a], models[b]) for a, b in pairs]
    else:
        read = {name: ScoredModel(measure, [models[name]]) for name in names}
        test = "DeLong" if measure.name == "auc" else "paired"
        found = [read[a].less(read[b]) for a, b in pairs]
    adjusted = holm([difference.p for difference in found])
    for (a, b), difference, p in zip(pairs, found, adjusted, strict=True):
        yield Comparison(a, b, measure.name, test, difference.estimate, difference.p, p)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """The p-values, raised so that the chance of any false finding among them is as stated."""
    adjusted: list[float | None] = [None] * len(p_values)
    ascending = sorted((p, place) for place, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for done, (p, place) in enumerate(ascending):
        adjusted[place] = highest = min(1.0, max(highest, p * (len(ascending) - done)))
    return adjusted
