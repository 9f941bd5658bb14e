"""From a table to a finished clustering."""

from collections.abc import Iterator

import numpy as np

from outsample.arrays import Array
from outsample.clustering import maps
from outsample.clustering.describing import traits, with_typical_pictures
from outsample.clustering.judging import Judge, choose
from outsample.clustering.methods.hierarchy import LINKAGES
from outsample.clustering.methods.kmeans import Centres
from outsample.clustering.methods.mixture import Mixture
from outsample.clustering.model import ClusterModel, assigned
from outsample.clustering.reading import Subject
from outsample.clustering.request import Request
from outsample.clustering.result import (
    NO_CLUSTERS,
    Candidate,
    ClusterResult,
    Picture,
    Procedure,
    Profile,
)
from outsample.clustering.space import space_of
from outsample.clustering.sweep import Grid, Members, Partition, Sweep, distinct_rows
from outsample.data.features import Features
from outsample.data.words import counted
from outsample.engine.threads import Map, computing, usable_threads
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.measures.partitions import Agreement, silhouettes
from outsample.views.standard import MOST_LEVELS

SAMPLE_ROWS = 3_000  # the methods are compared on these, and some need memory for every pair
FITTED_ROWS = 100_000
FITTED_CELLS = 20_000_000


def run(
    subject: Subject, request: Request, threads: int | None
) -> tuple[ClusterResult, ClusterModel]:
    """Sweep a sample, judge each fit on halves of it, refit the choice and label every row."""
    with computing(usable_threads(threads)) as each:
        return _run(subject, request, each)


def _run(subject: Subject, request: Request, each: Map) -> tuple[ClusterResult, ClusterModel]:
    from scipy.spatial.distance import squareform

    table, features = subject.table, subject.table.features()
    fitted = _rows_to_fit(features, request.seed)
    learned_from = features.take(fitted)
    space = space_of(learned_from, request.scale)
    points = space.points(features)
    sample = _sample(points, fitted, request, table.source)
    grid = request.grid(len(sample))
    whole = Sweep(points[sample], space.floor, grid, [request.seed])
    distances = squareform(whole.distances)
    judge = Judge(features.take(sample), grid, request.scale, request.seed, each)
    candidates = judge.candidates(whole, distances)
    chosen = _chosen(candidates, request)

    partition: Partition = Centres(np.zeros((1, points.shape[1])))
    if chosen.k > 1:
        partition = whole.fits[chosen.method, chosen.k]
        partition = partition.refitted(points[fitted]) if len(fitted) > len(sample) else partition
    found = assigned(partition, points)
    numbers = _largest_first(found, chosen.k)
    labels = numbers[found]

    sizes = np.bincount(labels, minlength=chosen.k).tolist()
    described = traits(learned_from, labels[fitted], chosen.k, space)
    profiles = tuple(
        with_typical_pictures(profile, table, fitted[labels[fitted] == number])
        for number, profile in enumerate(map(Profile, sizes, described))
    )
    procedure = Procedure(
        table.names, request.scale, points.shape[1], space.kept_variance, len(sample),
        _rows_behind(partition, len(fitted)), judge.splits, request.fixed, request.seed,
    )  # fmt: skip
    result = ClusterResult(
        table.source, labels, table.row_numbers, chosen, candidates, profiles,
        Agreement.of(subject.truth, labels, chosen.k) if subject.truth else None,
        _picture(whole, distances, labels[sample], chosen), procedure,
        (*subject.findings, *_findings(features, chosen, grid, request)),
    )  # fmt: skip
    return result, ClusterModel(subject.schema, space, partition, numbers)


def _rows_to_fit(features: Features, seed: int) -> Array:
    """All of a small table, in order. Otherwise a random draw, so that any start of it is one."""
    if len(features) <= SAMPLE_ROWS:
        return np.arange(len(features))
    flags = sum(min(len(levels), MOST_LEVELS) for levels in features.names.levels)
    width = max(features.numbers.shape[1] + flags, 1)
    most = min(FITTED_ROWS, max(FITTED_CELLS // width, SAMPLE_ROWS))
    return np.random.default_rng(seed).permutation(len(features))[:most]


def _sample(points: Array, fitted: Array, request: Request, source: str) -> Array:
    """The rows on which methods are compared. Rare ones are added if k would be out of reach."""
    sample, needed = fitted[:SAMPLE_ROWS], max((*request.ks[:1], 2))
    if len(distinct_rows(points[sample])) >= needed:
        return sample
    distinct = distinct_rows(points)
    if len(distinct) == 1:
        raise InputError(
            f"{source} has rows that do not differ in any column that can be clustered on.",
            "`outsample inspect` shows the columns and their missing values.",
        )
    if len(distinct) < needed:
        raise InputError(
            f"{source} has only {len(distinct):,} distinct rows, so k cannot be {needed}.",
            "Give a smaller --k, or leave it out.",
        )
    return np.union1d(sample, distinct[:needed])


def _chosen(candidates: tuple[Candidate, ...], request: Request) -> Candidate:
    chosen = choose(candidates, insist=request.fixed)
    if chosen is None and request.fixed and request.ks[0] > 1:
        raise InputError(
            f"no method asked for puts rows in all of {request.ks[0]} clusters.",
            "Give a smaller --k, or add kmeans to --methods.",
        )
    return chosen or NO_CLUSTERS


def _largest_first(labels: Array, k: int) -> Array:
    """A new number for each cluster. Of two of the same size, the first met comes first."""
    first = np.full(k, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first, -np.bincount(labels, minlength=k))))


def _rows_behind(partition: Partition, offered: int) -> int:
    if isinstance(partition, Members):
        return len(partition.points)
    return partition.rows if isinstance(partition, Mixture) else offered


def _picture(whole: Sweep, distances: Array, labels: Array, chosen: Candidate) -> Picture:
    linkage = chosen.method if chosen.method in LINKAGES else "ward"
    return Picture(
        labels,
        silhouettes(distances, [labels])[0],
        *maps.principal_map(whole.points),
        maps.manifold_map(whole.neighbours, distances),
        linkage,
        whole.tree(linkage),
    )


def _findings(
    features: Features, chosen: Candidate, grid: Grid, request: Request
) -> Iterator[Finding]:
    gaps = np.isnan(features.numbers)
    if rows := int(gaps.any(axis=1).sum()):
        names = tuple(features.names.numbers[place] for place in np.flatnonzero(gaps.any(axis=0)))
        message = f"Missing numbers in {counted(rows, 'row')} were taken from the most similar row."
        yield Finding("missing_values", message, names)
    if not request.fixed and chosen.k > 1 and chosen.k == max(grid[chosen.method]):
        message = (
            f"{chosen.k} clusters is the most that {chosen.method} tried, so there may be more. "
            f"To look further, use --k {chosen.k}-{2 * chosen.k}."
        )
        yield Finding("most_clusters", message)
