"""The standard view as in R: column by column, with a baseline level for each category."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.views.rows import TrainingSet
from outsample.views.standard import standard


class Term(NamedTuple):
    """`values` are the table's, less `origin` and divided by `unit`."""

    name: str
    column: str
    values: Array
    origin: float = 0.0
    unit: float = 1.0


def terms_of(train: TrainingSet, order: Sequence[str] = ()) -> list[Term]:
    """With an intercept they span what the standard view does. Columns follow `order`."""
    view, names = train.shared(standard), train.features.names
    plain = zip(view.column_names(names), train.encoded(view).T, strict=True)
    terms = []
    for column, origin, unit in zip(names.numbers, view.centre, view.scale, strict=True):
        terms.append(Term(column, column, next(plain)[1], origin, unit))
    for position in view.gapped:
        name, values = next(plain)
        terms.append(Term(name, names.numbers[position], values))
    for column, kept in zip(names.categories, view.levels, strict=True):
        levels = [next(plain) for _ in kept]
        terms += [Term(name, column, values) for name, values in levels[1:]]
        if levels and (others := 1 - np.sum([values for _, values in levels], axis=0)).any():
            terms.append(Term(f"{column} is missing or rare", column, others))
    columns = dict.fromkeys([*order, *names.numbers, *names.categories])
    places = {column: place for place, column in enumerate(columns)}
    return sorted(terms, key=lambda term: places[term.column])
