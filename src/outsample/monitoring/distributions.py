"""One column's training distribution, and a two-sample test of new values against it."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from outsample.arrays import Array
from outsample.data.table import Column, Kind
from outsample.findings.check import is_whole
from outsample.findings.sketch import Sketch, shares_at

COARSE_STEP = 0.05  # between the edges of an older sketch, and so the gaps that it can hide
LEAST_SHIFT = 0.05  # enough rows show any difference, so it must also be this large
FEW_VALUES = 20
OTHER_EVENTS = ("blank", "above", "below", "a fraction")  # beside being at or below each edge
TYPICAL = 0.005, 0.985  # the quantiles that values are drawn between, which spares wild cells


@dataclass(frozen=True)
class Comparison:
    """How new values differ. The figures of the event are for the one that differs most."""

    shift: float  # Kolmogorov-Smirnov distance; for a category, total variation distance
    differs: bool  # beyond chance, and by enough
    event: int  # an edge's position or, counting on from those, one of `OTHER_EVENTS`
    before: float
    now: float
    move: float  # of the mean rank, in standard deviations of the ranks


@dataclass(frozen=True, eq=False)
class Distribution:
    """Values are as `comparable` gives them."""

    column: Column
    edges: Array  # finite, and each once
    shares: Array  # of all rows, at or below each edge
    gaps: float  # the share of blank cells or unknown levels; at most this, if `coarse`
    coarse: bool
    rows: float  # how many independent rows the training rows were worth
    likeness: float  # of the rows of one group

    @classmethod
    def of(cls, sketch: Sketch, at: int, column: Column, group_size: float) -> "Distribution":
        edges, first = np.unique(sketch.edges[at], return_index=True)
        finite = np.isfinite(edges)
        edges, shares = edges[finite], sketch.shares[at][first][finite]
        hidden = COARSE_STEP * sketch.is_coarse
        if column.kind is Kind.CATEGORY:
            gaps = shares[0] if edges[0] < 0 else hidden
        else:
            gaps = hidden if sketch.is_coarse and finite.all() else 1 - shares.max(initial=0)
        if column.kind is Kind.CATEGORY and edges[0] >= 0 and not sketch.is_coarse:
            edges, shares = np.r_[-1, edges], np.r_[0, shares]
        likeness = 1.0 if sketch.likeness is None else float(sketch.likeness[at])
        rows = effective_rows(sketch.rows, group_size, likeness)
        return cls(column, edges, shares, float(gaps), sketch.is_coarse, rows, likeness)

    def gaps_alone(self) -> "Distribution":
        """The same with one edge, between the gaps and the values, so that only those show."""
        gaps = max(0.0, self.gaps - self.coarse * COARSE_STEP / 2)
        edge, share = (-1.0, gaps) if self.is_category else (1e300, 1 - gaps)
        edges, shares = np.array([edge]), np.array([share])
        return replace(self, edges=edges, shares=shares, gaps=gaps, coarse=False)

    @property
    def is_category(self) -> bool:
        return self.column.kind is Kind.CATEGORY

    @property
    def filled(self) -> float:
        """The share of rows that have a value. A category's gap is a value."""
        return 1.0 if self.is_category or self.coarse * COARSE_STEP == self.gaps else 1 - self.gaps

    @property
    def spike(self) -> float:
        """The share of rows that had the commonest value, if it was common."""
        return float(_steps(self.shares).max())

    def gaps_in(self, values: Array) -> Array:
        return np.asarray(values < 0 if self.is_category else values == np.inf)

    def share_outside(self, known: Array, lengths: float = 0.0) -> float:
        """How many of these filled cells lie beyond the training range, by so many lengths."""
        low, high = self.edges[[0, -1]]
        margin = (high - low) * (lengths + self.coarse)  # coarse edges stop short
        return float(np.mean((known < low - margin) | (known > high + margin)))

    def quantiles(self, levels: Array | float) -> Array:
        """Of the cells that were filled."""
        places = self.shares.searchsorted(levels * self.filled)
        return np.asarray(self.edges.take(places, mode="clip"))

    def draw(self, size: int, random: np.random.Generator) -> Array:
        """Values like those of training, evenly spread and in a random order."""
        levels = random.permutation((np.arange(size) + 0.5) / size)
        filled = self.filled
        if not len(self.edges) or not filled:
            return np.full(size, np.inf)
        inner = levels if self.is_category else np.clip(levels, *np.multiply(TYPICAL, filled))
        drawn = self.edges.take(self.shares.searchsorted(inner), mode="clip")
        return np.where(levels <= filled, drawn, np.inf)

    def compare(self, ordered: Array, rows: float, alpha: float) -> Comparison:
        """Sorted values, which are worth so many independent rows.

        Half of `alpha` goes to the events, by Bonferroni's rule, and half to a rank-sum test.
        """
        cumulative = shares_at(ordered, self.edges)
        before, now = self._events(ordered, cumulative)
        if not len(before):
            return Comparison(0.0, False, 0, 0.0, 0.0, 0.0)
        gaps = np.abs(now - before)
        shift = float(gaps.sum() / 2 if self.is_category else gaps.max())
        move = self._move(cumulative, rows)
        differs = shift >= LEAST_SHIFT and (
            _g_statistics(before, self.rows, now, rows).max() > critical(alpha / 2 / len(gaps)) ** 2
            or abs(move) > critical(alpha / 2) * math.sqrt(1 / self.rows + 1 / rows)
        )
        # Of two events that differ alike, the later says it more plainly.
        event = int(np.flatnonzero(gaps >= gaps.max() - 1e-9)[0 if self.is_category else -1])
        return Comparison(
            shift, bool(differs), event, float(before[event]), float(now[event]), move
        )

    def _events(self, ordered: Array, cumulative: Array) -> tuple[Array, Array]:
        """The share of rows in each, in training and now."""
        if self.is_category:
            return _steps(self.shares), _steps(cumulative)
        if self.coarse:
            return self.shares, cumulative
        known = ordered[: ordered.searchsorted(np.inf)]
        # The edges alone would take 0 and 0.01 for 0 and 1.
        coded = 1 < len(self.edges) < FEW_VALUES and is_whole(self.edges)
        counts = (
            len(ordered) - len(known),
            len(known) - known.searchsorted(self.edges[-1], "right"),
            known.searchsorted(self.edges[0]) if len(self.edges) > 1 else 0,
            np.count_nonzero(known % 1) if coded else 0,
        )
        now = np.concatenate([cumulative, np.array(counts) / len(ordered)])
        return np.concatenate([self.shares, [self.gaps, 0, 0, 0]]), now

    def _move(self, cumulative: Array, rows: float) -> float:
        """What Wilcoxon's test is of, on the binned values."""
        before, now = _steps(self.shares), _steps(cumulative)
        ranks = before.cumsum() - before / 2
        pooled = (before * self.rows + now * rows) / (self.rows + rows)
        variance = pooled @ (ranks - pooled @ ranks) ** 2
        return float((now - before) @ ranks / math.sqrt(variance)) if variance > 0 else 0.0


def as_cells(values: Array, like: Array) -> Array:
    """Numbers or codes as a table holds them."""
    if like.dtype.kind == "f":
        return np.where(np.isinf(values), np.nan, values)
    return values.astype(like.dtype)


def effective_rows(rows: int, group_size: float, likeness: float) -> float:
    """How many independent rows these are worth, by Kish's design effect."""
    return rows / (1 + (min(group_size, rows) - 1) * likeness)


def critical(alpha: float) -> float:
    """How many standard errors chance exceeds with this probability, either way."""
    return -NormalDist().inv_cdf(alpha / 2)


def _steps(cumulative: Array) -> Array:
    """The share of rows up to each edge from the one before, and then beyond the last."""
    ends = np.concatenate([[0], cumulative, [1]])
    return np.asarray(ends[1:] - ends[:-1])


def _g_statistics(first: Array, first_rows: float, second: Array, second_rows: float) -> Array:
    """The likelihood-ratio test of each pair of shares, with a continuity correction."""
    gap = np.sign(second - first) * np.maximum(0, np.abs(second - first) - 0.5 / second_rows)
    shares, rows = np.array([first, first + gap]), np.array([[first_rows], [second_rows]])
    shares = np.clip(shares, 1e-12, 1 - 1e-12)
    pooled = (rows * shares).sum(axis=0) / rows.sum()
    rest = 1 - shares
    divergence = shares * np.log(shares / pooled) + rest * np.log(rest / (1 - pooled))
    return np.asarray(2 * (rows * divergence).sum(axis=0))
