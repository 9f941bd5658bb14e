"""A typed value as text again."""

import numpy as np

from outsample.data.table import Column, Kind

MISSING = "(missing)"
LONGEST = 200  # characters


def spelled(column: Column, value: float | int | str) -> str:
    if isinstance(value, str):
        return value[:LONGEST] or MISSING
    if isinstance(value, int):
        return column.levels[value][:LONGEST] if value >= 0 else MISSING
    if np.isnan(value):
        return MISSING
    if column.kind is not Kind.DATE:
        return f"{value:.10g}"
    moment = np.datetime64(round(value * 1440), "m")
    return str(moment if column.timed else moment.astype("datetime64[D]")).replace("T", " ")
