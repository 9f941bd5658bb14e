"""Backfitting of squared error or log loss, with a Newton step for the classes in each sweep."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from outsample.arrays import Array, logistic
from outsample.kernels.backfitting import State, Terms, sweep
from outsample.learners.curves.terms import GROUPS, TREND, Term, packed
from outsample.views.rows import TrainingSet

FIRST_VARIANCE = 1.0  # times the noise of a coefficient, so that alike columns start out sharing
LONGEST_STEP = 4.0  # in log odds, that one row may ask for
LEAST_VARIANCE, MOST_VARIANCE = 1e-7, 10.0
POOLING = 0.1  # degrees of freedom that the other terms lend to one's variance
MOST_LINES, PENALTIES = 300, np.geomspace(1e-6, 100, 17)
LEAST_FREEDOM = 0.02  # below this a term is all but 0, and not worth a table
LEAST_NOISE = 1e-6  # of the target's variance


class Block(NamedTuple):
    """Terms that were added together, and each output's fit of them."""

    terms: Sequence[Term]
    packed: Terms
    states: list[State]
    scratch: tuple[Array, Array]


class Backfitting:
    """`target` is outputs × rows: a standardised number, or an indicator of each class."""

    def __init__(self, train: TrainingSet, target: Array, least_evidence: float) -> None:
        self.train, self.target, self.least_evidence = train, target, least_evidence
        start = np.average(target, axis=1, weights=train.weights)
        if train.classes:
            start = start.clip(1e-12, 1 - 1e-12)
            start = np.log(start if len(start) > 1 else start / (1 - start))
        self.constants: Array = start
        self.scores = np.repeat(start[:, None], len(train), axis=1)
        self.blocks: list[Block] = []

    def with_terms(self, terms: Sequence[Term], sweeps: int) -> "Backfitting":
        """A copy that has these too. They get half the sweeps to prove themselves."""
        grown = copy.copy(self)
        grown.constants, grown.scores = self.constants.copy(), self.scores.copy()
        grown.blocks = [
            block._replace(states=[State(*map(np.copy, each)) for each in block.states])
            for block in self.blocks
        ]
        if terms:
            grown.blocks.append(self._block(terms))
            if not self.blocks:
                grown._start_from_lines()
            for number in range(sweeps):
                grown._sweep(number, on_trial=number < sweeps // 2)
        return grown

    def strengths(self) -> Array:
        """The evidence for each term of the first block."""
        return np.asarray(np.max([state.evidence for state in self.blocks[0].states], axis=0))

    def tables(self) -> Iterator[tuple[Term, Array]]:
        """Each term in use with its cells × outputs: block by block, the most varied first."""
        for block in self.blocks:
            coefficients = np.array([state.coefficients for state in block.states])
            tables = np.einsum("otk,tkc->tco", coefficients, block.packed.bases)
            products = np.array([state.products for state in block.states])
            spreads = np.einsum("otk,otkl,otl->t", coefficients, products, coefficients)
            freedom = sum(state.freedom.sum(axis=1) for state in block.states)
            used = np.flatnonzero(coefficients.any(axis=(0, 2)) & (freedom > LEAST_FREEDOM))
            for at in used[np.argsort(-spreads[used], kind="stable")]:
                yield block.terms[at], tables[at, : block.packed.sizes[at]]

    def working(self, output: int) -> tuple[Array, Array, float]:
        """The weights, the weighted residuals and the precision of a least-squares step."""
        weights, scores = self.train.weights, self.scores[output]
        if not self.train.classes:
            errors = self.target[output] - scores
            used = sum(_freedom(block.states[output]) for block in self.blocks)
            noise = weights @ errors**2 / max(len(errors) - used - 1, len(errors) / 10)
            return weights, weights * errors, 1 / max(noise, LEAST_NOISE)
        if len(self.scores) == 1:
            chances = logistic(scores)
        else:
            odds = np.exp(self.scores - self.scores.max(axis=0))
            chances = odds[output] / odds.sum(axis=0)
        errors = self.target[output] - chances
        curvature = np.maximum(chances * (1 - chances), np.abs(errors) / LONGEST_STEP + 1e-9)
        return weights * curvature, weights * errors, 1.0

    def _sweep(self, number: int, on_trial: bool) -> None:
        self.train.checkpoint()
        for output, scores in enumerate(self.scores):
            weights, residuals, precision = self.working(output)
            level = residuals.sum() / weights.sum()
            residuals -= level * weights
            scores += level
            self.constants[output] += level
            for block in reversed(self.blocks):
                new = block is self.blocks[-1]
                reweighted = bool(self.train.classes) or (new and not number)
                least = -np.inf if new and on_trial else self.least_evidence
                state = block.states[output]
                state.squares[:], state.freedom[:] = 0, 1e-12
                self.constants[output] += sweep(
                    block.packed, state, weights, reweighted,
                    precision, least, residuals, scores, *block.scratch,
                )  # fmt: skip
                _update_variances(state)

    def _start_from_lines(self) -> None:
        """Ridge regression on all the straight lines at once, since backfitting is slow to find a
        difference between alike columns. Its penalty is that of the highest marginal likelihood."""
        [block], weights = self.blocks, self.train.weights
        free = [at for at, t in enumerate(block.terms) if not (t.axes[0].category or t.signed)]
        if not 1 < len(free) <= MOST_LINES:
            return
        lines = np.concatenate([block.terms[at].on_rows(slice(1)) for at in free])
        squares, axes = np.linalg.eigh((lines * weights) @ lines.T)
        squares, penalties = squares.clip(0), len(weights) * PENALTIES[:, None]
        steps = [self.working(output) for output in range(len(self.target))]
        for state, scores, (curvature, residuals, _) in zip(
            block.states, self.scores, steps, strict=True
        ):
            pulls = residuals / curvature.mean()
            along = axes.T @ (lines @ pulls)
            left = pulls @ (pulls / weights) - (along**2 / (squares + penalties)).sum(axis=1)
            losses = len(weights) * np.log(left.clip(1e-12)) + np.log1p(squares / penalties).sum(1)
            slopes = axes @ (along / (squares + penalties[losses.argmin()]))
            state.coefficients[free, 0] = slopes
            state.variances[free, TREND] += np.mean(slopes**2)
            scores += slopes @ lines

    def _block(self, terms: Sequence[Term]) -> Block:
        arrays = packed(terms)
        count, width, size = arrays.bases.shape

        def state(output: int) -> State:
            weights, _, precision = self.working(output)
            variances = np.full(
                (count, GROUPS), min(FIRST_VARIANCE / precision / weights.sum(), 1.0)
            )
            coefficients, means = np.zeros((2, count, width))
            squares, freedom = np.zeros((2, count, GROUPS))
            products = np.zeros((count, width, width))
            return State(
                coefficients, variances, np.zeros(count), squares, freedom, means, products
            )

        side = max(width, size)
        scratch = np.empty((side, side)), np.empty((3, side))
        states = [*map(state, range(len(self.target)))]
        return Block(terms, arrays, states, scratch)


def _freedom(state: State) -> float:
    return float(state.freedom[state.coefficients.any(axis=1)].sum())


def _update_variances(state: State) -> None:
    """MacKay's update, drawn towards the other terms' as many weak columns call for."""
    pooled = state.squares.sum(axis=0) / state.freedom.sum(axis=0)
    wanted = (state.squares + POOLING * pooled) / (state.freedom + POOLING)
    wanted.clip(LEAST_VARIANCE, MOST_VARIANCE, out=state.variances)
