"""A finished clustering as plain data, from which every report is made."""

from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

import numpy as np

from outsample.arrays import Array
from outsample.finding import Finding, findings_json
from outsample.measures.partitions import Agreement
from outsample.storage.layouts import require
from outsample.storage.upgrades import FORMAT
from outsample.storage.values import storable

LEAST_STRENGTH = 0.8
LEAST_STABILITY = 0.8
LEAST_VALLEY = 1.64  # the upper 5% point of a standard normal


@storable("cluster_candidate")
@dataclass(frozen=True)
class Candidate:
    """A method and a k, with the evidence for them. The first four measures use held-out rows."""

    method: str
    k: int
    strength: float | None = None  # prediction strength
    stability: float | None = None  # adjusted Rand index between half fits and the whole fit
    cohesion: float | None = None  # the share of neighbours in the same cluster
    valley: float | None = None  # a z score; only worked out where the strength is enough
    silhouette: float | None = None  # None unless there are k > 1 clusters with rows in them
    bic: float | None = None  # of mixtures; larger is better

    @property
    def clear(self) -> bool:
        """Whether the clusters come back in unseen rows, which thin out between every two."""
        return (
            (self.strength or 0) >= LEAST_STRENGTH
            and (self.stability or 0) >= LEAST_STABILITY
            and (self.valley or 0) >= LEAST_VALLEY
        )

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "clear": self.clear}


NO_CLUSTERS = Candidate("none", 1)


@storable("cluster_profile")
@dataclass(frozen=True)
class Profile:
    """A cluster's size, and what sets it apart from the other rows, most telling first."""

    rows: int
    traits: tuple[str, ...]
    typical: tuple[str, ...] = ()  # the paths of the pictures that are nearest to its mean
    thumbnails: tuple[bytes, ...] = field(default=(), repr=False)  # of those


@storable("cluster_map")
@dataclass(frozen=True)
class Picture:
    """The sample that was judged, ready to draw."""

    labels: Annotated[Array, "index rows"]
    silhouettes: Annotated[Array, "finite rows"]
    principal: Annotated[Array, "finite rows 2"]
    principal_shares: tuple[float, ...]  # of the variance
    manifold: Annotated[Array, "finite rows 2"]
    linkage: str
    merges: Annotated[Array, "amount _ 4"]  # as scipy.cluster.hierarchy.linkage gives them

    def check(self) -> None:
        """Raise unless the merges are a tree over the rows, in which a branch precedes its use."""
        rows, branches = len(self.labels), self.merges[:, :2]
        require(np.array_equal(np.sort(branches, None), np.arange(2 * rows - 2)), "a merge is lost")
        require(rows + np.arange(rows - 1) > branches.T, "a merge comes before its branch")


@storable("cluster_method")
@dataclass(frozen=True)
class Procedure:
    """What was clustered and how."""

    columns: tuple[str, ...]
    scaled: bool
    dimensions: int
    kept_variance: float | None  # if principal components stand in for the columns
    sample_rows: int  # on which the methods were compared
    fitted_rows: int  # on which the chosen one was fitted; the rest are assigned
    splits: int
    fixed_k: bool
    seed: int


@storable("cluster_result")
@dataclass(frozen=True)
class ClusterResult:
    """Clusters are numbered from 0, largest first."""

    source: str
    labels: Annotated[Array, "index rows < profiles"]
    row_numbers: Annotated[Array, "index rows"]
    chosen: Candidate
    candidates: tuple[Candidate, ...]
    profiles: tuple[Profile, ...]
    truth: Annotated[Agreement | None, {"counts": "amount _ profiles"}]
    picture: Annotated[Picture, {"labels": "index _ < profiles"}]
    procedure: Procedure
    findings: tuple[Finding, ...]

    @property
    def best_for_each_k(self) -> list[Candidate]:
        """The chosen candidate at its k, and elsewhere the one that comes closest to clear."""
        ranked = sorted(
            (c for c in self.candidates if c.silhouette is not None),
            key=lambda c: (c == self.chosen, c.clear, c.strength or 0),
            reverse=True,
        )
        return [next(c for c in ranked if c.k == k) for k in sorted({c.k for c in ranked})]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "task": "cluster",
            "rows": len(self.labels),
            "chosen": self.chosen.to_json(),
            "clusters": [
                {"cluster": number, "rows": profile.rows, "traits": list(profile.traits)}
                | ({"typical": list(profile.typical)} if profile.typical else {})
                for number, profile in enumerate(self.profiles)
            ],
            "truth": self.truth and self.truth.to_json(),
            "method": {**vars(self.procedure), "columns": list(self.procedure.columns)},
            "evidence": [candidate.to_json() for candidate in self.candidates],
            "findings": findings_json(self.findings),
            "labels": np.asarray(self.labels).tolist(),
        }
