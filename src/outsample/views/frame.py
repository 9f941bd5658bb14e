"""The features as the user's own columns, for a pipeline that does its own preparation."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features
from outsample.data.lazy_polars import pl
from outsample.storage.values import storable


@storable("frame_view")
@dataclass(frozen=True)
class Frame:
    """Numbers, then categories as strings, then text, then the numbers of each embedding."""

    def apply(self, features: Features) -> Any:
        """A pandas frame, which is what pipelines are written for; without pandas, a Polars one."""
        names = features.names
        columns = dict(zip(names.numbers, features.numbers.T, strict=True))
        columns |= zip(names.categories, map(_spelled, features.codes.T, names.levels), strict=True)
        columns |= zip(names.texts, features.texts, strict=True)
        for name, vectors in zip(names.embedded, features.embeddings, strict=True):
            columns |= {f"{name} embedding {n}": values for n, values in enumerate(vectors.T, 1)}
        if find_spec("pandas"):
            import pandas as pd

            return pd.DataFrame(columns).fillna(np.nan)
        return pl.DataFrame({name: values.tolist() for name, values in columns.items()})


@storable("document_view")
@dataclass(frozen=True)
class Documents:
    """The only text column, for a pipeline that starts with a vectoriser."""

    def apply(self, features: Features) -> Array:
        return features.texts[0]


def _spelled(codes: Array, levels: tuple[str, ...]) -> Array:
    return np.array([*levels, None], object)[codes]
