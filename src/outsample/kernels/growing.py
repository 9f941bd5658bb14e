"""Growing binary trees on binned columns: CART, forests, extra trees and AdaBoost's rounds.

A row adds a value to one slot: its weight to the slot of its class, or its weighted target to the
only slot. The fall in Gini impurity and in squared error are then the same sum over slots. Rows
come sorted by class and stay so, which gives a node slots for just the classes that it holds.

Every node draws from a seed of its own, so a tree that stops early is the top of a deeper one.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from outsample.arrays import Array
from outsample.kernels.compiling import kernel, lean, reordering, step

# A row goes to `child` if its value is at most `threshold`, else to the node after that one.
NODE = np.dtype(
    [
        ("threshold", "<f8"),
        ("strength", "<f4"),  # a split is kept while this reaches a limit; as grown, its rows
        ("weight", "<f4"),
        ("column", "<u4"),
        ("child", "<u4"),  # 0 in a leaf
        ("first", "<u4"),  # of its entries
        ("entries", "<u2"),
        ("depth", "u1"),
        ("missing_right", "u1"),
    ]
)
ENTRY = np.dtype([("value", "<f8"), ("output", "<u2")])  # a class's share, or the mean
DEEPEST = 120

TASK = np.dtype([("node", "i8"), ("start", "i8"), ("end", "i8"), ("seed", "i8")])
PROGRESS = np.dtype([("trees", "i8"), ("nodes", "i8"), ("entries", "i8"), ("waiting", "i8")])

CONSTANT, NO_CUT = -2.0, -1.0  # in place of a gain
LEFT, RIGHT, EITHER = range(3)  # where missing values go
TIE = 1 + 1e-10  # a later cut must beat an earlier one by more than rounding

LANES = 4  # columns that one pass over a node's rows serves

# One integer type: a literal or a narrower one would compile a step a second time.
whole: Callable[[Any], int] = np.int64  # type: ignore[assignment]
ONE, SIX, HALF_WORD, SIXTY_THREE = map(np.uint64, (1, 6, 32, 63))
GOLDEN, SCRAMBLE = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
DE_BRUIJN, TOP_SIX = np.uint64(0x03F79D71B4CB0A89), np.uint64(58)
BIT_NUMBER = np.argsort(DE_BRUIJN << np.arange(64, dtype=np.uint64) >> TOP_SIX).astype(np.uint8)


class Growth(NamedTuple):
    """How to grow. Rows are counted once each, however often a tree drew them."""

    seed: int
    columns: int  # tried at each node
    split_rows: int
    leaf_rows: int
    depth: int
    draws: int = 0  # rows drawn with replacement for each tree; 0 takes them all
    random_cuts: bool = False
    learning_rate: float = 0.0  # above 0, each tree is a round of SAMME


class Scratch(NamedTuple):
    """Scratch arrays."""

    row_weight: Array  # by row of the table
    leaf: Array
    rows: Array  # those of the tree; each node owns a stretch
    spare: Array
    stack: Array  # of the nodes that wait
    progress: Array
    weight: Array  # by position in the node
    value: Array
    slot: Array
    mean: Array  # by slot, from 1; before them, the node's weight
    left: Array
    slot_end: Array
    columns: Array
    swaps: Array
    constant_until: Array
    lanes: Array  # by lane: its column
    bits: Array
    span: Array
    gathered: Array
    cells: Array  # for each bin, its weight and then its slots
    occupied: Array  # a bit for each bin
    counts: Array  # by bin
    filled: Array


def scratch_for(table: Any) -> Scratch:
    """Scratch arrays that suit a binned table."""
    (columns, rows), bins = table.bins.shape, max(table.sizes)
    slots = max(table.classes, 2) + 1
    return Scratch(
        row_weight=table.weights.copy(),
        leaf=np.empty(rows, np.uint32),
        rows=np.empty(rows, np.uint32),
        spare=np.empty(rows, np.uint32),
        stack=np.empty(DEEPEST + 2, TASK),
        progress=np.zeros(1, PROGRESS),
        weight=np.empty(rows),
        value=np.empty(rows),
        slot=np.empty(rows, np.uint16),
        mean=np.empty(slots),
        left=np.empty(slots),
        slot_end=np.zeros(slots, np.uint64),
        columns=np.arange(columns),
        swaps=np.arange(columns),
        constant_until=np.arange(columns),
        lanes=np.zeros(LANES, np.uint32),
        bits=np.zeros(LANES, np.uint32),
        span=np.zeros((LANES, 2), np.int64),
        gathered=np.empty((LANES, rows), np.uint16),
        cells=np.zeros(bins * LANES * slots),
        occupied=np.zeros((bins // 64 + 1, LANES), np.uint64),
        counts=np.zeros(bins, np.int64),
        filled=np.empty(bins + 1, np.uint32),
    )


@lean
@kernel
def grow_trees(
    table: Any,
    growth: Growth,
    space: Scratch,
    nodes: Array,
    entries: Array,
    roots: Array,
    work: int,
) -> bool:
    """Grow a tree for each of `roots`, going on from `space.progress`. Returns whether it is done.

    It pauses after about `work` rows × columns, or when `nodes` or `entries` might overflow.
    """
    at = space.progress[0]
    last_node, last_entry = len(nodes) - 3, len(entries) - len(space.mean)
    while work > 0 and at["nodes"] <= last_node and at["entries"] <= last_entry:
        if not at["waiting"]:
            seed = _random(growth.seed, at["trees"])
            root = space.stack[0]
            root["node"], root["start"], root["seed"] = at["nodes"], 0, seed
            root["end"] = _draw_rows(
                table.weights, growth, space, _random(~growth.seed, at["trees"])
            )
            nodes[at["nodes"]]["depth"], roots[at["trees"]] = 0, at["nodes"]
            at["nodes"], at["waiting"] = at["nodes"] + 1, 1
            work -= len(table.weights)
        work -= _grow_node(table, growth, space, nodes, entries) * growth.columns
        if at["waiting"]:
            continue
        say = 1.0
        if growth.learning_rate:
            tree = nodes[roots[at["trees"]] : at["nodes"]]
            say = _boost(table.target, growth.learning_rate, space, nodes, tree, entries)
        if say == 0 and at["trees"]:
            at["nodes"] = roots[at["trees"]]
            return True
        at["trees"] += 1
        if at["trees"] == len(roots) or not 0 < say < math.inf:
            return True
    return False


@step
def _grow_node(table: Any, growth: Growth, space: Scratch, nodes: Array, entries: Array) -> int:
    """Write the node on top of the stack, and stack its children. Returns its number of rows."""
    at = space.progress[0]
    task, next_task = space.stack[at["waiting"] - 1], space.stack[at["waiting"]]
    node, rows, seed = nodes[task["node"]], space.rows[task["start"] : task["end"]], task["seed"]
    varied = _describe(table.target, table.classes, space, rows, node, entries, at["entries"])
    at["entries"] += node["entries"]
    lefts = 0
    if varied and len(rows) >= growth.split_rows and node["depth"] < growth.depth:
        lefts = _split(table, growth, space, rows, node, task["end"], seed)
    if lefts:
        left = node["child"] = at["nodes"]
        start, middle = task["start"], task["start"] + lefts
        nodes[left]["depth"] = nodes[left + 1]["depth"] = node["depth"] + 1
        task["node"], task["start"], task["seed"] = left + 1, middle, _random(~seed, task["end"])
        next_task["node"], next_task["start"], next_task["end"] = left, start, middle
        next_task["seed"] = _random(~seed, start)
        at["nodes"] += 2
    elif growth.learning_rate:
        for row in rows:
            space.leaf[row] = task["node"]
    at["waiting"] += 1 if lefts else -1
    return len(rows)


@step
def _random(seed: int, index: int) -> int:
    """The index-th random 64 bits of a seed."""
    bits = np.uint64(seed) + (np.uint64(index) + ONE) * GOLDEN
    bits = (bits ^ bits >> HALF_WORD) * SCRAMBLE
    bits = (bits ^ bits >> HALF_WORD) * SCRAMBLE
    return whole(bits ^ bits >> HALF_WORD)


@step
def _draw_rows(weights: Array, growth: Growth, space: Scratch, seed: int) -> int:
    """Start a tree: its bootstrap sample is a weight for each row. Returns how many have one."""
    for column in range(len(space.columns)):
        space.constant_until[column] = 0
    copies = space.spare
    for row in range(len(weights)):
        copies[row] = growth.draws == 0
    for draw in range(growth.draws):
        copies[np.uint64((_random(seed, draw) & 0xFFFFFFFF) * len(weights) >> 32)] += 1
    drawn = 0
    for row in range(len(weights)):
        space.rows[drawn] = row
        drawn += copies[row] > 0
        if growth.draws:
            space.row_weight[row] = weights[row] * copies[row]
    return drawn


@step
def _describe(
    target: Array, classes: int, space: Scratch, rows: Array, node: Any, entries: Array, first: int
) -> bool:
    """Write the node as a leaf, and lay out its rows' slots. Returns whether its targets vary."""
    current = target[rows[0]]
    slots, total, in_slot, varied = 1, 0.0, 0.0, False
    for position in range(len(rows)):
        value = weight = space.row_weight[rows[position]]
        offset = target[rows[position]] - current
        varied |= offset != 0
        if classes == 0:
            value = weight * offset
        elif offset != 0:
            entries[first + slots - 1]["output"] = current
            space.mean[slots], space.slot_end[slots] = in_slot, position
            slots, in_slot, current = slots + 1, 0.0, target[rows[position]]
        space.weight[position], space.value[position], space.slot[position] = weight, value, slots
        total += weight
        in_slot += value
    entries[first + slots - 1]["output"] = current if classes else 0.0
    space.mean[slots], space.slot_end[slots], space.mean[0] = in_slot, len(rows), total
    for slot in range(slots):
        space.mean[slot + 1] /= total
        entries[first + slot]["value"] = space.mean[slot + 1] + (0.0 if classes else current)
    node["strength"], node["weight"] = len(rows), total
    node["first"], node["entries"] = first, slots
    node["threshold"] = node["column"] = node["child"] = node["missing_right"] = 0
    return varied


@step
def _split(
    table: Any, growth: Growth, space: Scratch, rows: Array, node: Any, end: int, seed: int
) -> int:
    """Choose the node's split and move its rows. Returns how many go left, or 0 for no split."""
    columns, slots = space.columns, whole(node["entries"])
    best, best_cut, best_side = NO_CUT, whole(0), whole(EITHER)
    tried, varied = whole(0), False
    enough = growth.columns if len(rows) > 2 else 1  # all cuts between two rows tie
    while tried < len(columns) and (tried < enough or not varied):
        wanted = max(enough, tried + 1)
        tried, busy = _draw_columns(space, tried, wanted, growth.columns < len(columns), end, seed)
        if growth.random_cuts:
            _gather(table.bins, space, rows)
        else:
            _add_rows(table.bins, space, busy, rows, slots)
        for lane in range(busy):
            column = space.lanes[lane]
            if growth.random_cuts:
                gain, cut, side, threshold = _random_cut(
                    table, space, lane, slots, growth.leaf_rows
                )
            else:
                gain, cut, side, threshold = _best_cut(
                    table, space, lane, rows, slots, growth.leaf_rows
                )
            if gain == CONSTANT:
                space.constant_until[column] = end
                continue
            varied = True
            if gain > max(best * TIE, NO_CUT):
                best, best_cut, best_side = gain, cut, side
                node["column"], node["threshold"] = column, threshold
    while tried:  # undo the draws, so that they depend on the node's seed alone
        tried -= 1
        swap = space.swaps[tried]
        columns[swap], columns[tried] = columns[tried], columns[swap]
    if best == NO_CUT:
        return 0
    lefts = _partition(table.bins[node["column"]], rows, space.spare, best_cut, best_side)
    node["missing_right"] = 2 * lefts <= len(rows) if best_side == EITHER else best_side
    return lefts


@step
def _draw_columns(
    space: Scratch, tried: int, wanted: int, shuffle: bool, end: int, seed: int
) -> tuple[int, int]:
    """Fill the lanes with the next columns. Returns how many were tried, and the busy lanes."""
    columns, busy = space.columns, 0
    while tried < wanted and busy < LANES:
        bits = _random(seed, tried)
        swap = tried + shuffle * ((bits & 0xFFFFFFFF) * (len(columns) - tried) >> 32)
        column = columns[swap]
        columns[swap], columns[tried], space.swaps[tried] = columns[tried], column, swap
        space.lanes[busy], space.bits[busy] = column, bits >> 32
        busy += end > space.constant_until[column]  # or it was constant in a node above
        tried += 1
    return tried, busy


@step
def _lanes(bins: Array, space: Scratch) -> tuple[Array, Array, Array, Array]:
    """Each lane's column. An idle lane still has the one it had before."""
    return bins[space.lanes[0]], bins[space.lanes[1]], bins[space.lanes[2]], bins[space.lanes[3]]


@step
def _add_rows(bins: Array, space: Scratch, busy: int, rows: Array, slots: int) -> None:
    """Add the rows to each lane's histogram.

    An addition must wait for the last one to the same cell, so one pass serves several columns.
    A node with few rows also marks its bins in a bit set, so that it never visits an empty one.
    """
    cells, stride = space.cells, _stride(slots)
    a, b, c, d = _lanes(bins, space)
    for position in range(len(rows)):
        row, slot = rows[position], space.slot[position]
        weight, value = space.weight[position], space.value[position]
        found = (a[row], b[row], c[row], d[row])
        for lane in range(LANES):
            if lane < busy:
                cell = (found[lane] * np.uint64(LANES) + np.uint64(lane)) * stride
                cells[cell] += weight
                cells[cell + slot] += value
    if _are_few(rows, space):
        for row in rows:
            found = (a[row], b[row], c[row], d[row])
            for lane in range(LANES):
                if lane < busy:
                    space.occupied[found[lane] >> SIX, lane] |= ONE << (found[lane] & SIXTY_THREE)


@step
def _best_cut(
    table: Any, space: Scratch, lane: int, rows: Array, slots: int, leaf_rows: int
) -> tuple[float, int, int, float]:
    """The gain, last bin on the left, side for missing values and threshold of the best cut."""
    column, counts, stride = space.lanes[lane], space.counts, _stride(slots)
    cells = space.cells[lane * whole(stride) :]
    filled = _list_filled(space, lane, table.sizes[column], rows, stride)
    if leaf_rows > 1:
        for row in rows:
            counts[table.bins[column, row]] += 1
    mean, total, first_mean = space.mean, space.mean[0], space.mean[1]
    best, best_at, best_side = NO_CUT if filled > 1 else CONSTANT, 0, EITHER
    gapped = space.filled[0] == 0
    for side in range(gapped, -1, -1):  # the right side skips bin 0; the left also wipes the cells
        weight = excess = 0.0
        count = 0
        for at in range(side, filled):
            current = space.filled[np.uint64(at)]
            cell = current * np.uint64(LANES) * stride
            added = cells[cell]
            weight += added
            if slots <= 2:  # a second class only mirrors the first
                excess += cells[cell + ONE] - first_mean * added
                squares = excess * excess
                if side == LEFT:
                    cells[cell] = cells[cell + ONE] = cells[cell + ONE + ONE] = 0.0
            else:
                squares = _add_slots(cells, cell, stride, space.left, mean, at > side, side != LEFT)
            gain = _gain(squares, weight, total)
            allowed = at + 1 < filled
            if leaf_rows > 1:
                count += counts[current]
                counts[current] *= side
                allowed &= leaf_rows <= count <= len(rows) - leaf_rows
            if allowed & (gain > best * TIE):
                best, best_at, best_side = gain, at, side
    cut, above = space.filled[best_at], space.filled[min(best_at + 1, filled - 1)]
    below, over = table.high[column, cut], table.low[column, above]
    threshold = below / 2 + over / 2 if below / 2 + over / 2 < over else below
    return best, whole(cut), best_side if gapped else EITHER, threshold


@step
def _list_filled(space: Scratch, lane: int, size: int, rows: Array, stride: Any) -> int:
    """List the lane's bins that hold rows, and clear its bit set. Returns how many do."""
    filled = np.uint64(0)
    if _are_few(rows, space):
        for word in range((size + 63) >> 6):
            bits = space.occupied[word, lane]
            space.occupied[word, lane] = 0
            while bits:
                lowest = bits & (~bits + ONE)
                space.filled[filled] = 64 * word + BIT_NUMBER[lowest * DE_BRUIJN >> TOP_SIX]
                bits, filled = bits & (bits - ONE), filled + ONE
    else:
        for each in range(size):
            space.filled[filled] = each
            filled += np.uint64(space.cells[np.uint64(each * LANES + lane) * stride] > 0)
    return whole(filled)


@reordering
@step
def _add_slots(
    cells: Array, cell: Any, stride: Any, left: Array, mean: Array, onward: bool, keep: bool
) -> float:
    """Move a bin to the left. Returns the squared excess of the left's slots over their due."""
    added, squares = cells[cell], 0.0
    cells[cell] = added * keep
    for slot in range(ONE, stride):
        excess = (left[slot] if onward else 0.0) + cells[cell + slot] - mean[slot] * added
        cells[cell + slot] *= keep
        left[slot] = excess
        squares += excess * excess
    return squares


@step
def _gather(bins: Array, space: Scratch, rows: Array) -> None:
    """Copy the rows' bins in each lane, and note the least and the most."""
    a, b, c, d = _lanes(bins, space)
    least = most = (a[rows[0]], b[rows[0]], c[rows[0]], d[rows[0]])
    for position in range(len(rows)):
        row = rows[position]
        found = (a[row], b[row], c[row], d[row])
        least = (
            min(least[0], found[0]), min(least[1], found[1]),
            min(least[2], found[2]), min(least[3], found[3]),
        )  # fmt: skip
        most = (
            max(most[0], found[0]), max(most[1], found[1]),
            max(most[2], found[2]), max(most[3], found[3]),
        )  # fmt: skip
        for lane in range(LANES):
            space.gathered[lane, position] = found[lane]
    for lane in range(LANES):
        space.span[lane, 0], space.span[lane, 1] = least[lane], most[lane]


@reordering
@step
def _random_cut(
    table: Any, space: Scratch, lane: int, slots: int, leaf_rows: int
) -> tuple[float, int, int, float]:
    """As `_best_cut`, for a threshold drawn evenly over the node's values and a random side."""
    low, high = table.low[space.lanes[lane]], table.high[space.lanes[lane]]
    bins = space.gathered[lane, : space.slot_end[slots]]
    cut, most, side = space.span[lane, 0], space.span[lane, 1], EITHER
    if cut == most:
        return CONSTANT, 0, EITHER, 0.0
    if cut == 0:
        cut, side = most, space.bits[lane] & 1
        for current in bins:
            cut = min(cut, whole(current) or most)
    if cut == most:  # one value, and gaps
        cut, side, threshold = 0, LEFT, -math.inf
    else:
        share, span = space.bits[lane] / 2.0**32, most - cut
        threshold = max(high[cut] * (1 - share) + low[most] * share, high[cut])
        while span > 1:
            gap = np.float64(threshold - high[np.uint64(cut + (span >> 1))])
            cut += span >> 1 & ~(gap.view(np.int64) >> 63)  # the sign bit spares a branch
            span -= span >> 1
        threshold = threshold if threshold < low[cut + 1] else high[cut]
    count, weight, squares, total = np.uint64(0), 0.0, 0.0, space.mean[0]
    for slot in range(1, slots + 1):
        value = 0.0
        for position in range(space.slot_end[slot - 1], space.slot_end[slot]):
            goes_left = _goes_left(bins[position], cut, side)
            count += goes_left
            weight += space.weight[position] * np.int32(goes_left)
            value += space.value[position] * np.int32(goes_left)
        space.left[slot] = value
    for slot in range(1, slots + 1):
        excess = space.left[slot] - space.mean[slot] * weight
        squares += excess * excess
    allowed = leaf_rows <= whole(count) <= len(bins) - leaf_rows
    return _gain(squares, weight, total) if allowed else NO_CUT, cut, side, threshold


@step
def _gain(squares: float, weight: float, total: float) -> float:
    """The fall in impurity, up to a factor that the node's cuts share."""
    return squares / (weight * max(total - weight, 1e-14 * total))


@step
def _are_few(rows: Array, space: Scratch) -> bool:
    return 4 * len(rows) < len(space.filled)


@step
def _stride(slots: int) -> Any:
    """The cells of one bin."""
    return np.uint64(max(slots, 2) + 1)


@step
def _goes_left(current: Any, cut: int, side: int) -> Any:
    shift = side & 1  # taking 1 wraps the missing bin round to the far right
    return np.uint64(np.uint16(current - shift) <= np.uint16(cut - shift))


@step
def _partition(bins: Array, rows: Array, spare: Array, cut: int, side: int) -> int:
    """Put the rows that go left first, keeping their order. Returns how many they are."""
    lefts = rights = np.uint64(0)
    for row in rows:
        goes_left = _goes_left(bins[row], cut, side)
        rows[lefts] = spare[rights] = row
        lefts, rights = lefts + goes_left, rights + ONE - goes_left
    for position in range(rights):
        rows[lefts + position] = spare[position]
    return whole(lefts)


@step
def _boost(
    target: Array, rate: float, space: Scratch, nodes: Array, tree: Array, entries: Array
) -> float:
    """Turn a tree into one vote of SAMME's weight, and raise the rows that it gets wrong.

    Returns that weight: infinite for a perfect tree, and 0 for one no better than guessing.
    """
    classes, weights = tree[0]["entries"], space.row_weight
    for node in tree:
        winner = entries[node["first"]]
        for entry in entries[node["first"] : node["first"] + node["entries"]]:
            if entry["value"] > winner["value"]:
                winner["value"], winner["output"] = entry["value"], entry["output"]
        node["entries"] = 1
    wrong = right = 0.0
    for row in range(len(target)):
        missed = entries[nodes[space.leaf[row]]["first"]]["output"] != target[row]
        space.spare[row] = missed
        wrong, right = wrong + weights[row] * missed, right + weights[row] * (1 - missed)
    odds = right * (classes - 1) / wrong if wrong else math.inf
    say = rate * math.log(odds) if odds > TIE else 0.0
    for node in tree:
        entries[node["first"]]["value"] = say if 0 < say < math.inf else 1.0
    lowered = math.exp(-say)
    scale = 1 / (wrong + right * lowered)
    for row in range(len(target)):
        weights[row] = max(weights[row] * (scale if space.spare[row] else scale * lowered), 2e-16)
    return say
