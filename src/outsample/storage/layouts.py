"""What the arrays of each stored class must look like. A value is checked as it is read."""

from typing import Any

import numpy as np


def require(holds: Any, otherwise: str) -> None:
    """Refuse a stored value unless this holds everywhere."""
    if not np.all(holds):
        raise ValueError(otherwise)
