"""The rows with no target, and which of them each fit may see."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.data.features import Features


class Tie(NamedTuple):
    """Something that rows of both kinds have, such as a group or a time."""

    labelled: Array
    unlabelled: Array


@dataclass(frozen=True, eq=False)
class Pool:
    features: Features
    groups: tuple[Tie, ...] = ()  # codes, where -1 is a group that no labelled row has
    time: Tie | None = None

    def __len__(self) -> int:
        return len(self.features)

    @property
    def is_split(self) -> bool:
        """Whether one fit may see other rows than another."""
        return self.time is not None or any((tie.unlabelled >= 0).any() for tie in self.groups)

    @property
    def ties(self) -> list[Array]:
        """All that decides which fit sees which rows."""
        return [side for tie in (*self.groups, self.time or ()) for side in tie]

    def seen_with(self, train: Array) -> Array:
        """A mask: none of a group that is held out, and none later than the training rows."""
        seen = np.ones(len(self), bool)
        for labelled, unlabelled in self.groups:
            seen &= (unlabelled < 0) | np.isin(unlabelled, labelled[train])
        if self.time is not None:
            seen &= self.time.unlabelled <= self.time.labelled[train].max()
        return seen
