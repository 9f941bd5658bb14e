"""The matrices that learners make of their features."""

from itertools import combinations_with_replacement

import numpy as np

from outsample.data.codes import positions
from outsample.exporting.describing.columns import Block
from outsample.exporting.graph import Value, apply, filled, flag, join, log, missing, where
from outsample.views.bins import Ranks
from outsample.views.native import Native
from outsample.views.powers import Powers
from outsample.views.standard import Standard


def standardised(view: Standard, block: Block) -> Value:
    scaled = filled((block.numbers - view.centre) * (1 / view.scale), 0.0)
    codes = join(block.codes)[np.repeat(np.arange(len(view.levels)), [*map(len, view.levels)])]
    levels = flag(apply("=", codes, np.concatenate([[], *view.levels])))
    return join([scaled, flag(missing(block.numbers[view.gapped])), levels])


def with_powers(view: Powers, block: Block) -> Value:
    parts, columns = [standardised(view.standard, block)], range(len(view.standard.centre))
    for degree in range(2, view.degree + 1):
        factors = np.reshape([*combinations_with_replacement(columns, degree)], (-1, degree)).T
        product = parts[0][factors[0]]
        for factor in factors[1:]:
            product *= parts[0][factor]
        parts.append(product)
    return join(parts)


def softened(value: Value) -> Value:
    """2 asinh(x / 2), by logarithms: ONNX Runtime has no asinh for doubles."""
    half = apply("min", apply("abs", value) * 0.5, 1e30)
    return log(half + apply("sqrt", half * half + 1)) * where(value > 0, 2.0, -2.0)


def for_trees(view: Ranks | Native, block: Block) -> Value:
    if isinstance(view, Native):
        numbers = filled(block.numbers, view.fill)
        tables = [positions(block.every_code(at), seen) for at, seen in enumerate(view.levels)]
    else:
        numbers = block.numbers
        tables = [
            ranks[np.minimum(block.every_code(at), len(ranks) - 1)]
            for at, ranks in enumerate(view.ranks)
        ]
    return join([numbers, *(block.by_level(at, table) for at, table in enumerate(tables))])
