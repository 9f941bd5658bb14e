"""Neural networks. They predict in single precision, and their export in double."""

import numpy as np

from outsample.arrays import Array
from outsample.exporting import graph
from outsample.exporting.describing.columns import Block
from outsample.exporting.describing.scores import Scores, scores_of
from outsample.exporting.describing.views import softened, standardised
from outsample.exporting.graph import Value, apply, clip
from outsample.learners.network import RAMP_HEIGHT, Networks
from outsample.learners.network_training import BEND, layers
from outsample.views.ramps import Ramps


@scores_of.register
def _networks(fitted: Networks, block: Block) -> Scores:
    inputs = softened(standardised(fitted.view, block))
    if fitted.ramps is not None and fitted.ramps.columns:
        inputs = graph.join([inputs, _ramps(fitted.ramps, block.numbers) * RAMP_HEIGHT])
    outputs = [_outputs(fitted, member, inputs) for member in fitted.members]
    scores = graph.total(outputs) * (fitted.scale / len(outputs)) + fitted.shift[fitted.present]
    return Scores(scores, np.isin(np.arange(len(fitted.shift)), fitted.present))


def _ramps(ramps: Ramps, numbers: Value) -> Value:
    cells = numbers[np.repeat(ramps.columns, [*map(len, ramps.means)])]
    starts = np.concatenate([knots[:-1] for knots in ramps.knots])
    climbed = (graph.filled(cells, 0.0) - starts) / np.concatenate([*map(np.diff, ramps.knots)])
    return graph.where(graph.missing(cells), 0.0, clip(climbed, 0, 1) - np.concatenate(ramps.means))


def _outputs(networks: Networks, parameters: Array, signal: Value) -> Value:
    for depth, layer in enumerate(layers(parameters, networks.sizes)):
        if depth:
            signal = _smooth_relu(signal) if networks.smooth else apply("max", signal, 0.0)
        signal = signal @ layer[:-1] + layer[-1]
    return signal


def _smooth_relu(signal: Value) -> Value:
    along = clip(signal * (1 / BEND), -1, 1)
    return signal * (along * (along * along * -0.25 + 0.75) + 0.5)
