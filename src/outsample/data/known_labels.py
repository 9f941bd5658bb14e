"""Labels that take no part in a study, and are only compared with its answer."""

from typing import Any

from outsample.data.cells import RawTable
from outsample.data.options import ReadOptions
from outsample.data.roles import cells_for
from outsample.data.target import Outcomes, read_target
from outsample.errors import InputError


def known_labels(raw: RawTable, truth: Any, options: ReadOptions) -> Outcomes:
    """`truth` is a column's name, or an array beside the table."""
    known = read_target(raw, cells_for("truth", truth, raw), "classify", None, options)
    if not known.known.any():
        raise InputError(
            f'the truth "{known.target.name}" has nothing in it.',
            "Name another column, or leave out --truth.",
        )
    return known
