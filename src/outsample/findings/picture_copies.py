"""Copies of a picture: the same bytes, or the same picture saved again or resized."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.table import Embedded, Kind, Table
from outsample.finding import Finding, Tally
from outsample.findings.check import Overrides, noting, some_rows
from outsample.views.neighbours import nearest

# Distances between miniatures are root mean squares, in levels from 0 to 255.
FARTHEST = 4.0
OF_CONTRAST = 0.15  # of a miniature's own spread, since faint pictures are all near each other
OF_CROWD = 0.25  # of the distance to the last neighbour, for pictures that are all of one kind
NEIGHBOURS = 12
COMMON, COMMON_ROWS = 0.1, 10  # a picture in more rows than both is a placeholder
NAMED_PAIRS = 6
PROJECTIONS, MOST_PROJECTED = 64, 50_000
ROUNDING = 0.01  # in the distance between two projections of one miniature
TEST_PICTURES = "test_pictures"


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    pairs = find(dataset.table)
    if not pairs:
        return dataset
    groups = joined(pairs, len(dataset), dataset.groups)
    given = overrides.own_folds or dataset.time is not None or dataset.queries is not None
    if given or groups.max() < max(4, 2 * len(dataset.target.labels)):
        what = "If the splits part them, the estimate is too kind. Copies are in"
        serious = True
    else:
        what, serious = "Copies of a picture stay on one side of each split. They are in", False
        dataset = replace(dataset, groups=groups)
    return noting(
        dataset, _naming(f"{what} {{count}}", pairs).finding("picture_copies", (), serious)
    )


Pair = tuple[int, int, str]  # a row, an earlier row that it copies, and both their names


def find(table: Table) -> list[Pair]:
    """Each row whose picture an earlier row has, in any column. No label is read."""
    rows, cells = _pictures(table)
    first = originals(cells)
    common = np.bincount(first)[first] > max(COMMON * len(table), COMMON_ROWS)
    copies = np.flatnonzero((rows[first] != rows) & ~common)
    return [(rows[at], rows[first[at]], _both(cells[at], cells[first[at]])) for at in copies]


def joined(pairs: Sequence[Pair], rows: int, groups: Array | None = None) -> Array:
    """Codes of the groups, merged wherever a pair spans two."""
    groups = np.arange(rows) if groups is None else groups
    return _components(groups[np.array([pair[:2] for pair in pairs]).T], groups.max() + 1)[groups]


def between(train: Table, test: Table) -> Iterator[Finding]:
    """Name the test table's pictures that the training table has too."""
    (_, known), (rows, new) = _pictures(train), _pictures(test)
    cells = [*known, *new]
    first = originals(cells)
    common = np.bincount(first[: len(known)]) > max(COMMON * len(train), COMMON_ROWS)
    pairs = [
        (row, at, _both(cell, cells[at]))
        for row, cell, at in zip(rows, new, first[len(known) :], strict=True)
        if at < len(known) and not common[at]
    ]
    if pairs:
        yield _in_training(pairs)


def projections(table: Table) -> Array | None:
    """What a study keeps to know its pictures again: too few numbers to show any of them."""
    miniatures = Counter(cell.entry.miniature for cell in _pictures(table)[1])
    most = max(COMMON * len(table), COMMON_ROWS)
    kept = [each for each, count in miniatures.items() if count <= most]
    some = [kept[at] for at in some_rows(len(kept), MOST_PROJECTED)]
    return projected(some).astype(np.float32) if some else None


def seen_before(known: Array | None, test: Table) -> Iterator[Finding]:
    """As `between`, once only the training pictures' `projections` are left."""
    rows, cells = _pictures(test)
    if known is None or not cells:
        return
    copies = among(known, [cell.entry.miniature for cell in cells])
    if copies.any():
        yield _in_training([(rows[at], -1, f'"{cells[at]}"') for at in np.flatnonzero(copies)])


def originals(cells: Sequence[Embedded]) -> Array:
    """For each picture, the position of the first of its copies."""
    if not cells:
        return np.empty(0, np.int64)
    _, distinct, exact = np.unique([c.content for c in cells], True, True)
    codes = alike([cells[at].entry.miniature for at in distinct])[exact]
    return np.asarray(np.unique(codes, return_index=True)[1][codes])


def alike(miniatures: Sequence[bytes]) -> Array:
    """A code for each set of miniatures that differ by no more than saving and resizing do."""
    count = len(miniatures)
    if count < 2:
        return np.arange(count)
    levels = _levels(miniatures)
    points = levels.reshape(count, -1) / np.sqrt(levels[0].size)
    distances, others = nearest(points, None, min(NEIGHBOURS, count - 1))
    reach = _reach(levels, distances)
    own, rank = np.nonzero(distances <= np.minimum(reach[:, None], reach[others]))
    return _components(np.array([own, others[own, rank]]), count)


def among(known: Array, miniatures: Sequence[bytes]) -> Array:
    """Whether each is a copy of one of those that were `projected`."""
    distances = nearest(known.astype(float), projected(miniatures), min(NEIGHBOURS, len(known)))[0]
    reach = np.maximum(_reach(_levels(miniatures), distances), ROUNDING)
    return np.asarray(distances[:, 0] <= reach)


def _levels(miniatures: Sequence[bytes]) -> Array:
    """Miniatures × pixels × colours."""
    return np.frombuffer(b"".join(miniatures), np.uint8).reshape(len(miniatures), -1, 3)


def _reach(levels: Array, distances: Array) -> Array:
    """How far a copy may lie from each miniature, given how far its neighbours do."""
    contrast = np.sqrt(levels.var(axis=1, dtype=np.float32).mean(axis=1))
    crowd = distances[:, -1] if distances.shape[1] == NEIGHBOURS else np.inf
    return np.asarray(np.minimum(OF_CONTRAST * contrast, OF_CROWD * crowd).clip(max=FARTHEST))


def projected(miniatures: Sequence[bytes]) -> Array:
    """A random projection keeps distances to within about a tenth."""
    levels, size = _levels(miniatures), len(miniatures[0])
    # Stored studies rest on these directions, and only RandomState promises never to change.
    directions = np.random.RandomState(0).standard_normal((size, PROJECTIONS))
    return np.asarray((levels.reshape(-1, size) - 127.5) @ directions / np.sqrt(size * PROJECTIONS))


def _components(links: Array, count: int) -> Array:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(links.shape[1]), tuple(links)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def _pictures(table: Table) -> tuple[Array, list[Embedded]]:
    """Every picture, after its row."""
    columns = [v for c, v in zip(table.columns, table.values, strict=True) if c.kind is Kind.IMAGE]
    found = [(row, c) for row, cells in enumerate(zip(*columns, strict=True)) for c in cells if c]
    return np.array([row for row, _ in found], np.int64), [cell for _, cell in found]


def _both(copy: str, original: str) -> str:
    return f'"{copy}" again' if copy == original else f'"{copy}" is "{original}"'


def _in_training(pairs: Sequence[Pair]) -> Finding:
    what = "The score is too kind, as the training table has the picture of {count} of the test"
    return _naming(what, pairs).finding(TEST_PICTURES, serious=True)


def _naming(what: str, pairs: Sequence[Pair]) -> Tally:
    examples = tuple(dict.fromkeys(pair[2] for pair in pairs))[:NAMED_PAIRS]
    return Tally(f"{what}: {{examples}}.", len({pair[0] for pair in pairs}), "row", examples)
