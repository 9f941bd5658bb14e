"""Which rows with no target a study may learn from, and what ties them to the labelled rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from outsample.arrays import Array
from outsample.data.dataset import Dataset
from outsample.data.levels import Lookup
from outsample.data.options import AS_FOUND
from outsample.data.table import Kind, Table
from outsample.data.unlabelled import Unlabelled
from outsample.data.words import counted
from outsample.engine.unlabelled import Pool, Tie
from outsample.errors import listing
from outsample.findings import copies, layout, picture_copies
from outsample.findings.identifiers import without_counters
from outsample.findings.likeness import fingerprints
from outsample.learners.base import Learner
from outsample.numerals import count


def pool_of(dataset: Dataset, whole: Dataset, sealed: Dataset | None = None) -> Pool | None:
    """`whole` is the dataset as it was read, with its sealed rows and all its columns.

    An exact copy of a labelled row would put that row in the graph when it is held out, so it is
    in no graph. Nor is a second copy of an unlabelled row, which would crowd out its neighbours.
    """
    if (others := dataset.unlabelled) is None or dataset.table.nodes:  # links are the graph
        return None
    labelled = whole.without(set(whole.table.names) - set(dataset.table.names)).table
    prints = fingerprints(others.table)
    usable = np.zeros(len(others), bool)
    usable[np.unique(prints, return_index=True)[1]] = True
    usable &= ~np.isin(prints, fingerprints(labelled))
    if any(column.kind is Kind.IMAGE for column in labelled.columns):  # resized copies too
        copied = [pair[0] for pair in picture_copies.find(labelled.followed_by(others.table))]
        usable &= ~np.isin(len(labelled) + np.arange(len(others)), copied)
    places = whole.row_numbers.searchsorted(dataset.row_numbers)
    groups = [Tie(own[places], theirs) for own, theirs in _groups(dataset, whole, sealed)]
    time = None if dataset.time is None or others.time is None else Tie(dataset.time, others.time)
    rows = np.flatnonzero(usable)

    def among(rows: Array) -> Pool:
        ties = tuple(Tie(own, theirs[rows]) for own, theirs in groups)
        times = time and Tie(time.labelled, time.unlabelled[rows])
        return Pool(others.features(rows, counting_all=True), ties, times)

    pool = among(rows)
    if not (seen := pool.seen_with(np.arange(len(dataset)))).all():
        pool = among(rows[seen])
    return pool if len(pool) else None


def with_their_use(
    dataset: Dataset, pool: Pool | None, learners: Sequence[Learner], sealed: bool
) -> Dataset:
    """The dataset, no longer saying that these rows were left out if a learner has them."""
    if pool is None or not (names := [each.name for each in learners if each.uses_unlabelled]):
        return dataset
    rows = len(dataset.unlabelled or ())
    message = (
        f"Only {listing(names)} can learn from the {counted(rows, 'row')} with no target "
        f'("{dataset.target.name}").'
    )
    if unusable := rows - len(pool):
        reasons = ["a copy of another"]
        reasons += ["in a sealed group"] if sealed and pool.groups else []
        reasons += ["undated, or later than every labelled row"] if pool.time else []
        message += f" It passes over {count(unusable)}: any that is {' or '.join(reasons)}."
    findings = (
        replace(each, message=message) if each.code == "missing_target" else each
        for each in dataset.findings
    )
    return replace(dataset, findings=tuple(findings))


def _groups(dataset: Dataset, whole: Dataset, sealed: Dataset | None) -> Iterator[Tie]:
    """Those that the user named, or else those that were found, over the rows of `whole`."""
    others = whole.unlabelled
    assert others is not None
    for role in ("groups", "queries", "folds"):
        if getattr(whole, role) is not None:
            yield Tie(getattr(whole, role), getattr(others, role))
    sealed_in_groups = sealed is not None and sealed.groups is not None
    if whole.groups is not None or (dataset.groups is None and not sealed_in_groups):
        return
    names = {dataset.role_names["group"]} if "group" in dataset.role_names else set()
    if sealed_in_groups:
        names.update([s.name for s in layout.suspects(whole.table) if s.may_be_a_subject][:1])
    for name in sorted(names):
        yield _by_column(name, whole.table, others)
    if not names:
        counted = without_counters(whole.table).names
        plain = whole.without(set(whole.table.names) - set(counted))
        assert plain.unlabelled is not None
        if (codes := copies.find(plain.table.followed_by(plain.unlabelled.table))) is not None:
            yield _tie(codes[: len(whole)], codes[len(whole) :])


def _by_column(name: str, table: Table, others: Unlabelled) -> Tie:
    place = table.position(name)
    column, values = table.columns[place], others.table.values[place]
    if column.kind is Kind.IDENTIFIER:  # which new rows are not read for
        cells = others.raw.columns[others.raw.position(name)]
        values = Lookup(column.levels).read(cells, AS_FOUND)[0]
    return _tie(table.values[place], values, table.missing(place))


def _tie(labelled: Array, unlabelled: Array, gaps: Array | slice = slice(0)) -> Tie:
    """Codes for equal values. A gap ties no rows together."""
    codes = np.unique(np.r_[labelled, unlabelled], return_inverse=True)[1]
    own, theirs = codes[: len(labelled)], codes[len(labelled) :]
    own[gaps] = -1
    return Tie(own, np.where(np.isin(theirs, own), theirs, -1))
