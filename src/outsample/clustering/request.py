"""The methods and numbers of clusters that a user asks for."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

from outsample.clustering.methods.hierarchy import LINKAGES
from outsample.clustering.sweep import METHODS, MIXTURES, Grid
from outsample.errors import InputError, listing, suggestion

USUAL_MOST = 10
WARD_MOST = 30  # further cuts of a tree cost next to nothing
MOST_CLUSTERS = 200
MOST_KS = 50
ROWS_FOR_A_CLUSTER = 4  # a pair in each half

_NAMES = {name: (name,) for name in METHODS} | {"mixture": (*MIXTURES,), "hierarchical": LINKAGES}
_ALIASES = {
    "gmm": "mixture",
    "gaussian_mixture": "mixture",
    "em": "mixture",
    "mclust": "mixture",
    "agglomerative": "hierarchical",
    "hclust": "hierarchical",
}


@dataclass(frozen=True)
class Request:
    """With no `ks`, the usual range is tried. A single k is fixed."""

    ks: tuple[int, ...]
    methods: tuple[str, ...]
    scale: bool
    seed: int

    @classmethod
    def of(
        cls,
        k: int | Iterable[int] | None,
        methods: str | Iterable[str] | None,
        scale: bool,
        seed: int,
    ) -> "Request":
        if not _is_whole(seed) or seed < 0:
            raise InputError(f"the seed cannot be {seed!r}.", "Give a whole number from 0.")
        return cls(_ks(k), _methods(methods), bool(scale), int(seed))

    @property
    def fixed(self) -> bool:
        return len(self.ks) == 1

    def grid(self, rows: int) -> Grid:
        """The ks for each method. Mixtures are also fitted with one component, for its BIC."""
        grid = {}
        for method in self.methods:
            most = min(WARD_MOST if method == "ward" else USUAL_MOST, rows // ROWS_FOR_A_CLUSTER)
            ks = [k for k in self.ks or range(2, most + 1) if k > 1]
            grid[method] = [1, *ks] if method in MIXTURES else ks
        return grid


def _ks(given: Any) -> tuple[int, ...]:
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    ks = list(islice(given, MOST_KS + 1)) if several else [given]
    if not ks or not all(_is_whole(k) and 1 <= k <= MOST_CLUSTERS for k in ks):
        hint = f"Give a whole number from 1 to {MOST_CLUSTERS}, or a range of them."
        raise InputError(f"k cannot be {given!r}.", hint)
    if len(ks) > MOST_KS:
        raise InputError(f"at most {MOST_KS} values of k can be tried.", "Narrow the range.")
    return tuple(sorted(set(map(int, ks))))


def _methods(given: str | Iterable[str] | None) -> tuple[str, ...]:
    lists = [given] if isinstance(given, str) else given or ()
    names = [name.strip().lower() for each in lists for name in str(each).split(",")]
    asked: set[str] = set()
    for name in filter(None, names):
        if name not in _NAMES:
            hint = f"{suggestion(name, _NAMES, _ALIASES)}Choose from {listing(_NAMES)}."
            raise InputError(f'there is no clustering method "{name}".', hint)
        asked.update(_NAMES[name])
    return tuple(method for method in METHODS if method in asked) or METHODS


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
