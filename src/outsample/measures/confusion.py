"""The confusion matrix, with its labels."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from outsample.arrays import Array
from outsample.numerals import count
from outsample.storage.values import storable


@storable("confusion")
@dataclass(frozen=True, eq=False)
class Confusion:
    """Rows by true label (down) and predicted label (across); with repeats, the mean over them."""

    labels: tuple[str, ...]
    counts: Annotated[Array, "amount labels labels"]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype, copy=copy)

    def __repr__(self) -> str:
        cells = [["true \\ predicted", *self.labels]]
        for label, counts in zip(self.labels, self.tolist(), strict=True):
            cells.append([label, *map(count, counts)])
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in cells)

    def tolist(self) -> list[list[float]]:
        whole = (self.counts == self.counts.round()).all() and self.counts.max() < 2**53
        return list((self.counts.astype(int) if whole else self.counts).tolist())

    def to_json(self) -> dict[str, Any]:
        axes = {"rows": "true", "columns": "predicted"}
        return {**axes, "labels": list(self.labels), "counts": self.tolist()}
