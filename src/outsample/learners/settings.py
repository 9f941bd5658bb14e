"""Settings: what a learner may be told, and the grids and paths made of them."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from outsample.errors import InputError, listing, suggestion
from outsample.numerals import typed

Setting: TypeAlias = Mapping[str, Any]
Axes: TypeAlias = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Parameter:
    """One thing to set: a number from `low` to `high`, or one of `words`."""

    meaning: str
    default: Any
    low: float | None = None  # None where only words are allowed
    high: float = math.inf
    whole: bool = False
    above_low: bool = False  # `low` itself is not allowed
    words: tuple[str | bool | None, ...] = ()
    larger_is_simpler: bool = False

    def checked(self, name: str, value: Any) -> Any:
        """The value as a plain Python one, or an error that says what `name` takes."""
        if value is None or isinstance(value, str | bool | np.bool_):
            for word in self.words:
                if str(word).casefold() == str(value).casefold():
                    return word
        elif isinstance(value, numbers.Real) and self._holds(float(value)):
            whole = self.whole or isinstance(value, numbers.Integral)
            return int(float(value)) if whole else float(value)
        guess = suggestion(str(value), map(str, self.words))
        raise InputError(f"{name} cannot be {value!r}.", f"{guess}It takes {self.allowed}.")

    @property
    def allowed(self) -> str:
        """The allowed values, in words."""
        if self.low is None:
            return f"one of {listing(self.words)}"
        span = f"above {typed(self.low)}" if self.above_low else f"from {typed(self.low)}"
        if self.high < math.inf:
            span += f" up to {typed(self.high)}"
        words = f", or {listing(self.words)}" if self.words else ""
        return f"a {'whole ' if self.whole else ''}number {span}{words}"

    def simplest_first(self, values: Sequence[Any]) -> list[Any]:
        """Distinct values, in the order that breaks ties. Words keep their place after numbers."""
        distinct = list({repr(value): value for value in values}.values())
        words = [value for value in distinct if value is None or isinstance(value, str | bool)]
        figures = [value for value in distinct if all(value is not word for word in words)]
        return [*sorted(figures, reverse=self.larger_is_simpler), *words]

    def _holds(self, value: float) -> bool:
        if self.low is None or not math.isfinite(value) or (self.whole and value % 1):
            return False
        return (self.low < value if self.above_low else self.low <= value) and value <= self.high


@dataclass(frozen=True)
class Path:
    """Settings that share one fit, with defaults filled in, and their positions in the grid."""

    settings: tuple[Setting, ...]
    positions: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.settings)

    def __getitem__(self, name: str) -> Any:
        """The value that all the settings have in common."""
        return self.settings[0][name]

    def values(self, name: str) -> list[Any]:
        """Each setting's value. They may repeat, and come in any order."""
        return [setting[name] for setting in self.settings]


def values_given(name: str, values: Any) -> list[Any]:
    """What a user gave for a setting, one value or several, as a list."""
    listed = list(values) if isinstance(values, list | tuple | range | np.ndarray) else [values]
    if not listed:
        raise InputError(f"{name} has no values.", "Give at least one.")
    return listed


def describe(setting: Setting) -> str:
    """A setting for people to read, such as `C=0.1, kernel=rbf`."""
    return ", ".join(
        f"{name}={typed(value, 3)}" if isinstance(value, float) else f"{name}={value}"
        for name, value in setting.items()
    )
