"""How the prediction moves with each leading column."""

from collections.abc import Iterator, Sequence

import numpy as np

from outsample.arrays import Array
from outsample.explain.explanation import Dependence
from outsample.numerals import decimals_for, figure, number, percents
from outsample.report.plots.marks import guides, points, series
from outsample.report.plots.panel import COLOURS, Axis, Line, Panel, padded
from outsample.report.text import joined, named, sentence, short
from outsample.study.result import Result

SIZE = 306, 220
TURN = 0.15  # of a curve's range: a smaller change of direction is not worth a word


def dependence(result: Result) -> list[Panel]:
    """Partial dependence: a panel for each leading column, all on one scale."""
    found = result.explanation.dependences if result.explanation else ()
    # The exposure only multiplies the rate, and would dwarf the rest.
    found = tuple(each for each in found if each.column != result.schema.role_names.get("exposure"))
    if not found:
        return []
    limits = padded(np.concatenate([each.means.ravel() for each in found]), 0.08)
    levels = {column.name: len(column.levels) for column in result.schema.columns}
    classes = [*dict.fromkeys(label for each in found for label in each.outputs)]
    if len(result.target.labels) <= len(COLOURS):
        classes = [*result.target.labels]
    panels = []
    for each in found:
        output = "Mean probability" if each.outputs else "Mean prediction"
        if len(each.outputs) == 1:
            output = f"Probability of {each.outputs[0]}"
        means, description = Axis(output, limits), _described(each)
        if 0 < len(each.levels) < (known := levels.get(each.column, 0)):
            description += f" These are the {len(each.levels)} commonest of {known:,} levels."
        if 1 < len(each.outputs) < len(result.target.labels):
            description += f" The {len(each.outputs)} classes that move most are drawn."
        axes = (means, Axis(names=each.levels)) if each.levels else (Axis(each.column), means)
        marks = [*guides(len(each.levels), limits), *_lines(each, classes)]
        size = SIZE[0], max(SIZE[1], 60 + 29 * len(each.levels))
        panels.append(Panel(short(each.column, 120), description, marks, *axes, size))
    return panels


def _described(each: Dependence) -> str:
    moved = int(np.ptp(each.means, axis=0).argmax())
    means, places = each.means[:, moved], decimals_for(each.means[:, moved])
    said = [figure(mean, places) for mean in means]
    if each.outputs:
        said = percents(*means, fine=bool(np.ptp(means) < 0.05))
    whose = named(each.outputs[moved]) if len(each.outputs) > 1 else "the prediction"
    if each.levels:
        ends = sorted([int(means.argmin()), int(means.argmax())])
        listed = " and ".join(f"{said[at]} for {named(each.levels[at])}" for at in ends)
        return sentence(f"{whose} is {listed}")
    turns = _turns(means)
    distinct = (n for n in range(4, 17) if len({number(x, n) for x in each.values}) == len(means))
    figures = next(distinct, 17)
    spots = [f"{said[at]} at {number(each.values[at], figures)}" for at in turns]
    ways = ["rises" if rise > 0 else "falls" for rise in np.diff(means[turns])]
    legs = [f"{way} to {spot}" for way, spot in zip(ways, spots[1:], strict=True)]
    return sentence(f"from {spots[0]}, {whose} {joined(legs) or 'stays level'}")


def _turns(means: Array) -> list[int]:
    """The lowest and the highest point, and the curve's way to them and on, where that is far."""
    first, last = sorted([int(means.argmin()), int(means.argmax())])
    before = int(np.abs(means[: first + 1] - means[first]).argmax())
    after = last + int(np.abs(means[last:] - means[last]).argmax())
    far = TURN * np.ptp(means)
    return sorted(
        {first, last}
        | {at for at, end in ((before, first), (after, last)) if abs(means[at] - means[end]) > far}
    )


def _lines(each: Dependence, classes: Sequence[str]) -> Iterator[Line]:
    """A class keeps its colour from panel to panel, if there are colours enough."""
    for place, means in enumerate(each.means.T):
        label = each.outputs[place] if len(each.outputs) > 1 else ""
        at = classes.index(label) if label and len(classes) <= len(COLOURS) else place
        if each.levels:
            yield points(at, means, each.values, label, size=8)
        else:
            yield series(at, each.values, means, label, marker="o", size=4)
