"""`outsample.load`."""

from typing import Any

from outsample.api.saved import class_in
from outsample.storage.folder import Location


def load(folder: Location, trust: bool = False) -> Any:
    """Open a saved `Study` or `Clustering`. `Study.load` and `Clustering.load` insist on one.

    No stored code runs, unless the folder holds a pickle and `trust` is true.
    """
    return class_in(folder).load(folder, trust)
