"""The steps that change the features before a learner sees them."""

from dataclasses import replace
from functools import singledispatch

import numpy as np

from outsample.data.codes import positions
from outsample.errors import InputError
from outsample.exporting.describing.columns import LINKED, Block
from outsample.exporting.describing.views import standardised
from outsample.exporting.graph import Value, apply, below, finite, interpolate, join, lookup, where
from outsample.views.steps.columns import KeptColumns
from outsample.views.steps.components import Components
from outsample.views.steps.condensing import Condensed
from outsample.views.steps.exposure import PerExposure
from outsample.views.steps.fences import ABSURD, Fences
from outsample.views.steps.generated import Arithmetic, Generated, Pairing, Projection
from outsample.views.steps.level_effects import LevelEffects
from outsample.views.steps.level_ranks import LevelRanks
from outsample.views.steps.link_columns import LinkColumns
from outsample.views.steps.quantiles import NormalScores
from outsample.views.steps.selection import FeatureSelection


@singledispatch
def after(step: object, block: Block) -> Block:
    """The features after a step."""
    raise InputError(
        f"the step {type(step).__name__} cannot be exported.", "Use `outsample predict`."
    )


@after.register
def _linked(step: LinkColumns, block: Block) -> Block:
    raise InputError(*LINKED)


@after.register
def _condensed(step: Condensed, block: Block) -> Block:
    raise InputError(
        "a model that reads text cannot be exported.", "Run the study again with --drop for it."
    )


@after.register
@np.errstate(all="ignore")
def _fenced(step: Fences, block: Block) -> Block:
    cells, monotone = block.numbers, block.names.directions != 0

    def read_as(side: int) -> Value:
        end, fence = step.ends[side], step.fences[side]
        absurd = apply("abs", cells / ABSURD - end / ABSURD) > np.abs(fence - end)
        return where(absurd, *(np.where(monotone, fence, each) for each in (step.medians, end)))

    low, high = step.fences
    fenced = where(below(cells, low), read_as(0), where(cells > high, read_as(1), cells))
    return replace(block, numbers=fenced)


@after.register
def _per_exposure(step: PerExposure, block: Block) -> Block:
    names = step.renamed(block.names)
    kept = [block.names.numbers.index(name) for name in names.numbers]
    return Block(names, block.numbers[kept], block.codes)


@after.register
def _level_ranks(step: LevelRanks, block: Block) -> Block:
    ranks, numbers, codes = dict(block.names.ranks), [block.numbers], []
    for name, code in zip(block.names.categories, block.codes, strict=True):
        if name in ranks:
            numbers.append(lookup(code, np.array([*ranks[name], np.nan])))
        else:
            codes.append(code)
    return Block(step.renamed(block.names), join(numbers), tuple(codes))


@after.register
def _level_effects(step: LevelEffects, block: Block) -> Block:
    effects = (
        block.by_level(column, table[positions(block.every_code(column), levels)])
        for column, levels, table in zip(step.columns, step.levels, step.effects, strict=True)
    )
    codes = tuple(code for at, code in enumerate(block.codes) if at not in step.columns)
    return Block(step.renamed(block.names), join([block.numbers, *effects]), codes)


@after.register
def _normal_scores(step: NormalScores, block: Block) -> Block:
    numbers = [block.numbers[at] for at in range(block.numbers.width)]
    for column, knots, scores in zip(step.columns, step.knots, step.scores, strict=True):
        numbers[column] = interpolate(numbers[column], knots, scores)
    return Block(step.renamed(block.names), join(numbers), block.codes)


@after.register
def _selected(step: FeatureSelection, block: Block) -> Block:
    codes = tuple(block.codes[at] for at in step.categories)
    return Block(step.renamed(block.names), block.numbers[step.numbers], codes)


@after.register
def _kept(step: KeptColumns, block: Block) -> Block:
    return after(step.dense(block.names), block)


@after.register
def _components(step: Components, block: Block) -> Block:
    numbers = standardised(step.view, block) @ step.axes - step.centre
    return Block(step.renamed(block.names), numbers, ())


@after.register
def _generated(step: Generated, block: Block) -> Block:
    numbers = join([block.numbers, *(_number(each, block) for each in step.numbers)])
    codes = (*block.codes, *(_paired(each, block) for each in step.categories))
    return Block(step.renamed(block.names), numbers, codes)


def _number(feature: Arithmetic | Projection, block: Block) -> Value:
    if isinstance(feature, Projection):
        return standardised(feature.view, block) @ feature.slopes[:, None]
    left, right = block.numbers[feature.left], block.numbers[feature.right]
    right = right * feature.factor if feature.operator == "+" else right
    return finite(apply(feature.operator, left, right))


def _paired(feature: Pairing, block: Block) -> Value:
    left, right = (block.every_code(at) + 1 for at in (feature.left, feature.right))
    table = positions((left[:, None] << 32 | right).ravel(), feature.pairs)
    return lookup(block.codes[feature.left] * len(right) + block.codes[feature.right], table)
