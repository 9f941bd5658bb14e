"""`outsample.load`."""

from typing import Any

from outsample.api.study import Study
from outsample.storage.folder import Location, holds_a_clustering


def load(folder: Location, trust: bool = False) -> Any:
    """Open a saved `Study` or `Clustering`. `Study.load` and `Clustering.load` insist on one.

    No stored code runs, unless the folder holds a pickle and `trust` is true.
    """
    if holds_a_clustering(folder):
        from outsample.api.cluster import Clustering

        return Clustering.load(folder)
    return Study.load(folder, trust)
