"""A graph as an ONNX model, in double precision so that no value crosses a threshold."""

import json
from collections.abc import Sequence
from functools import cached_property, singledispatchmethod
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from outsample.arrays import Array
from outsample.data.table import Kind
from outsample.errors import InputError
from outsample.exporting import graph
from outsample.exporting.graph import Graph, Value
from outsample.version import __version__

ML = "ai.onnx.ml"
OPSETS = {"": 20, ML: 5}  # the first that trim strings, and whose trees answer in doubles
ENDINGS = "\t\r\n\xa0"  # padding that ONNX cannot trim, and that a careless split leaves
MOST_BYTES = 2_000_000_000  # what a protocol buffer can hold
OPERATORS = {
    "+": "Add", "-": "Sub", "*": "Mul", "/": "Div", ">": "Greater", "<=": "LessOrEqual",
    "=": "Equal", "or": "Or", "min": "Min", "max": "Max", "abs": "Abs",
    "exp": "Exp", "log": "Log", "sqrt": "Sqrt", "floor": "Floor", "missing": "IsNaN",
    "where": "Where",
}  # fmt: skip
FOLDS = {"+": "ReduceSum", "min": "ReduceMin", "max": "ReduceMax"}


def output_names(model: Graph) -> list[str]:
    """An input keeps its column's name, so an output of the same name gives way."""
    names = ["predicted", "probabilities"] if model.labels else ["predicted"]
    return [_unlike(name, [each.column.name for each in model.inputs]) for name in names]


def written(model: Graph, about: str) -> bytes:
    writer, names = _Writer(model), output_names(model)
    for value in model.values():
        if not isinstance(value, graph.Constant):
            writer.names[value] = writer.write(value)
    described = helper.make_tensor_value_info
    if model.decided is None:
        predicted = writer.node("Reshape", writer.rows(model.outputs), np.array([-1]))
        results, outputs = [predicted], [described(names[0], TensorProto.DOUBLE, ["n"])]
    else:
        place = writer.whole(writer.node("Reshape", writer.rows(model.decided), np.array([-1])))
        predicted = writer.node("Gather", np.array(model.labels, object), place)
        results = [predicted, writer.rows(model.outputs)]
        outputs = [
            described(names[0], TensorProto.STRING, ["n"]),
            described(names[1], TensorProto.DOUBLE, ["n", len(model.labels)]),
        ]
    ends = [helper.make_node("Identity", [a], [b]) for a, b in zip(results, names, strict=True)]
    inputs = [described(each.column.name, _type_of(each), ["n", 1]) for each in model.inputs]
    if writer.size > MOST_BYTES:
        raise InputError("the model is too large for ONNX, over 2 GB.", "Choose a smaller one.")
    whole = helper.make_model_gen_version(
        helper.make_graph([*writer.nodes, *ends], "outsample", inputs, outputs, writer.constants),
        opset_imports=[helper.make_opsetid(*each) for each in OPSETS.items()],
        producer_name="outsample",
        producer_version=__version__,
        doc_string=about,
    )
    helper.set_model_props(whole, {"labels": json.dumps(model.labels)} if model.labels else {})
    return bytes(whole.SerializeToString())


def _type_of(value: graph.Input) -> int:
    return TensorProto.STRING if value.column.kind is Kind.CATEGORY else TensorProto.DOUBLE


def _unlike(name: str, taken: Sequence[str]) -> str:
    while name in taken:
        name += "_"
    return name


class _Writer:
    def __init__(self, model: Graph) -> None:
        self.model = model
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.names: dict[Value, str] = {}
        self.size = 0
        self._prefix = _unlike(
            "v", [each.column.name.rstrip("0123456789") for each in model.inputs]
        )
        self._count = 0

    def node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._stored(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name := self._fresh()], **attributes))
        return name

    def rows(self, value: Value) -> str:
        """With a row for each row of the table, even if it is a constant."""
        if value not in self.names:
            assert isinstance(value, graph.Constant)
            self.names[value] = self.node("Expand", value.values[None], self._shape)
        return self.names[value]

    def whole(self, name: str) -> str:
        return self.node("Cast", name, to=TensorProto.INT64)

    def _fresh(self) -> str:
        self._count += 1
        return f"{self._prefix}{self._count}"

    def _stored(self, array: Array) -> str:
        self.size += array.nbytes
        self.constants.append(numpy_helper.from_array(array, name := self._fresh()))
        return name

    @cached_property
    def _trimmed(self) -> dict[str, str]:
        """Each category without the spaces around it. They are stacked, since each node costs."""
        names = [e.column.name for e in self.model.inputs if e.column.kind is Kind.CATEGORY]
        # If every cell were blank, the split would have no width.
        stacked = self.node("Concat", *names, np.array([["x"]], object), axis=0)
        split, trimmed = [self._fresh(), self._fresh()], [self._fresh() for _ in names]
        self.nodes.append(helper.make_node("StringSplit", [stacked], split, maxsplit=0))
        cells = self.node("Slice", self.node("Flatten", split[0]), np.array([0]), np.array([-1]))
        self.nodes.append(helper.make_node("Split", [cells], trimmed, num_outputs=len(names)))
        return dict(zip(names, trimmed, strict=True))

    @cached_property
    def _shape(self) -> str:
        return self.node("Shape", self.model.inputs[0].column.name)

    @singledispatchmethod
    def write(self, value: Value) -> str:
        raise NotImplementedError(type(value))

    @write.register
    def _input(self, value: graph.Input) -> str:
        if value.column.kind is not Kind.CATEGORY:
            return value.column.name
        unseen = len(value.column.levels)
        padded = {
            level + end: code for code, level in enumerate(value.column.levels) for end in ENDINGS
        }
        spellings = {"": unseen, **padded, **value.spellings}
        codes = self.node(
            "LabelEncoder", self._trimmed[value.column.name], domain=ML, default_int64=unseen,
            keys_strings=list(spellings), values_int64s=list(spellings.values()),
        )  # fmt: skip
        return self.node("Cast", codes, to=TensorProto.DOUBLE)

    @write.register
    def _apply(self, value: graph.Apply) -> str:
        if all(isinstance(each, graph.Constant) for each in value.inputs):
            return self.node(OPERATORS[value.operator], *map(self.rows, value.inputs))
        operands = (
            each.values[None] if isinstance(each, graph.Constant) else self.names[each]
            for each in value.inputs
        )
        return self.node(OPERATORS[value.operator], *operands)

    @write.register
    def _take(self, value: graph.Take) -> str:
        name, first = self.rows(value.inputs[0]), value.columns[0]
        if np.array_equal(value.columns, first + np.arange(value.width)):
            return self.node("Slice", name, *np.array([[first], [first + value.width], [1]]))
        # Gather copies cell by cell through a general loop, and takes several times as long.
        places = self.node("Expand", value.columns[None], self._shape)
        return self.node("GatherElements", name, places, axis=1)

    @write.register
    def _join(self, value: graph.Join) -> str:
        return self.node("Concat", *map(self.rows, value.inputs), axis=1)

    @write.register
    def _product(self, value: graph.Product) -> str:
        return self.node("MatMul", self.rows(value.inputs[0]), value.matrix)

    @write.register
    def _fold(self, value: graph.Fold) -> str:
        name, operator = self.rows(value.inputs[0]), FOLDS[value.operator]
        if value.width == 1:
            return self.node(operator, name, np.array([1]))
        shape = np.array([0, value.inputs[0].width // value.width, value.width])
        return self.node(operator, self.node("Reshape", name, shape), np.array([1]), keepdims=0)

    @write.register
    def _lookup(self, value: graph.Lookup) -> str:
        count, rows, outputs = value.tables.shape
        places = self.whole(self.rows(value.inputs[0]))
        if count > 1:
            places = self.node("Add", places, np.arange(count)[None] * rows)
        if outputs == 1:
            return self.node("Gather", value.tables.ravel(), places)
        found = self.node("Gather", value.tables.reshape(-1, outputs), places)
        return self.node("Flatten", found)

    @write.register
    def _interpolate(self, value: graph.Interpolate) -> str:
        cells, knots, heights = self.rows(value.inputs[0]), value.knots, value.heights
        passed = self.whole(self.node("LessOrEqual", knots[None], cells))
        piece = self.node("ReduceSum", passed, np.array([1]), keepdims=0)
        first = np.r_[0, : len(knots)]  # of each piece; those beyond the ends are flat
        start, height, slope = (
            self.node("Gather", table, piece)
            for table in (
                knots[first, None],
                heights[first],
                np.pad(value.slopes, ((1, 1), (0, 0))),
            )
        )
        return self.node("Add", self.node("Mul", slope, self.node("Sub", cells, start)), height)

    @write.register
    def _smallest(self, value: graph.Smallest) -> str:
        count = np.array([value.width // 2])
        cells = self.node("TopK", self.rows(value.inputs[0]), count, axis=1, largest=0)
        self.nodes[-1].output.append(places := self._fresh())
        return self.node("Concat", cells, self.node("Cast", places, to=TensorProto.DOUBLE), axis=1)

    @write.register
    def _symmetric(self, value: graph.SymmetricForest) -> str:
        return self.rows(value.inputs[1])

    @write.register
    def _forest(self, value: graph.Forest) -> str:
        """A leaf of ONNX has one output. Where ours have more, it gives a row of `answers`."""
        roots, answers = value.roots, value.answers
        grown = value.children[roots] != 0
        leaves = value.leaves[value.children == 0]
        if (np.count_nonzero(answers, axis=1) <= 1).all():
            outputs = np.abs(answers).argmax(axis=1)[leaves]
            sums = self._trees(value, value.width, outputs, answers.sum(axis=1)[leaves])
        else:
            tree = np.searchsorted(roots[grown], np.flatnonzero(value.children == 0), "right") - 1
            rows = self._trees(value, int(grown.sum()), tree.clip(0), leaves.astype(float))
            found = self.node("Gather", answers, self.whole(rows))
            sums = self.node("ReduceSum", found, np.array([1]), keepdims=0)
        return self.node("Add", sums, answers[value.leaves[roots[~grown]]].sum(axis=0)[None])

    def _trees(self, forest: graph.Forest, width: int, targets: Array, weights: Array) -> str:
        """The trees that have a split. ONNX numbers splits and leaves apart."""
        is_leaf = forest.children == 0
        place = np.where(is_leaf, is_leaf.cumsum(), (~is_leaf).cumsum()) - 1
        left = forest.children[~is_leaf]
        lists = {
            "tree_roots": place[forest.roots[~is_leaf[forest.roots]]],
            "nodes_featureids": forest.columns[~is_leaf],
            "nodes_missing_value_tracks_true": ~forest.gaps_right[~is_leaf],
            "nodes_truenodeids": place[left],
            "nodes_trueleafs": is_leaf[left],
            "nodes_falsenodeids": place[left + 1],
            "nodes_falseleafs": is_leaf[left + 1],
            "leaf_targetids": targets,
        }
        name = self.node(
            "TreeEnsemble", self.rows(forest.inputs[0]), domain=ML, n_targets=width,
            nodes_modes=numpy_helper.from_array(np.zeros(len(left), np.uint8)),  # "at most"
            nodes_splits=numpy_helper.from_array(forest.thresholds[~is_leaf]),
            leaf_weights=numpy_helper.from_array(weights),
        )  # fmt: skip
        for key, numbers in lists.items():  # the helper would look at each number's type
            ints = numbers.astype(np.int64).tolist()
            self.nodes[-1].attribute.add(name=key, type=onnx.AttributeProto.INTS, ints=ints)
        self.size += 40 * len(left)
        return name
