"""The methods and numbers of clusters that a user asks for."""

from collections.abc import Iterable
from dataclasses import dataclass

from outsample.clustering.methods.hierarchy import LINKAGES
from outsample.clustering.sweep import METHODS, MIXTURES, Grid
from outsample.errors import InputError, listing, suggestion, whole_number, whole_numbers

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
        ks = whole_numbers("k", k, 1, MOST_CLUSTERS, MOST_KS)
        return cls(ks, _methods(methods), bool(scale), whole_number("--seed", seed, 0))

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
