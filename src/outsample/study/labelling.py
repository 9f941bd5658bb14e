"""The saved model's predictions for the rows with no target, in the order worth labelling."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from outsample.arrays import Array
from outsample.data.cells import Cells
from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.engine.clock import StoppedError
from outsample.finding import Finding, added_up
from outsample.findings.check import is_whole, named_by
from outsample.findings.unlabelled import odd_cells, out_of_time
from outsample.findings.vocabulary import IDS, mentions
from outsample.model.model import Model
from outsample.storage.values import storable

NAMING_ROLES = ("id", "group", "query", "time")
BATCH_ROWS = 10_000  # between two looks at the clock
SECONDS = 1.5e-5, 4e-7  # to predict a row, and for each character of its text


@storable("unlabelled_predictions")
@dataclass(frozen=True)
class UnlabelledPredictions:
    """The least sure row comes first, if the model can tell which that is."""

    row_numbers: Annotated[Array, "index rows"]
    ids: Annotated[Mapping[str, Array], "label rows"]  # text is UTF-8
    # The columns that `predict` adds. A predicted class is its code.
    outputs: Annotated[Mapping[str, Array], "label rows"]
    least_sure_first: bool

    def __len__(self) -> int:
        return len(self.row_numbers)


def predicting_seconds(dataset: Dataset) -> float:
    """Roughly, since the model is not yet known."""
    if (others := dataset.unlabelled) is None:
        return 0.0
    texts = (grams for name, grams in others.grams.items() if name in others.table.names)
    return SECONDS[0] * len(others) + SECONDS[1] * sum(grams.characters for grams in texts)


def predict_unlabelled(
    model: Model, dataset: Dataset, checkpoint: Callable[[], None]
) -> tuple[UnlabelledPredictions | None, tuple[Finding, ...]]:
    """`dataset` has the model's columns. Whatever was predicted when time runs out is kept."""
    if (others := dataset.unlabelled) is None:
        return None, ()
    batches: list[dict[str, Array]] = []
    remarks = [*others.table.findings]
    with contextlib.suppress(StoppedError):
        for rows in np.array_split(np.arange(len(others)), -(-len(others) // BATCH_ROWS)):
            features = others.features(rows)
            batches.append(model.outputs_of(features))
            remarks += model.ranges.findings(features, others.table) if model.ranges else []
            checkpoint()
    outputs = {name: np.concatenate([each[name] for each in batches]) for name in batches[0]}
    if labels := model.target.labels:
        codes = {label: code for code, label in enumerate(labels)}
        outputs["predicted"] = np.array([codes[label] for label in outputs["predicted"]])
    sureness = _sureness(outputs, labels)
    done = len(outputs["predicted"])
    order = np.arange(done) if sureness is None else np.argsort(sureness, kind="stable")
    ids = {c.name: _storable(c)[order] for c in others.raw.columns if _names_rows(c.name, dataset)}
    outputs = {name: values[order] for name, values in outputs.items()}
    found = UnlabelledPredictions(others.row_numbers[order], ids, outputs, sureness is not None)
    odd = odd_cells(added_up(remarks), dataset.table.names)
    return found, (*out_of_time(done, len(others)), *odd)


def _sureness(outputs: Mapping[str, Array], labels: tuple[str, ...]) -> Array | None:
    """The probability of the likeliest class, or how narrow the interval is."""
    if labels:
        return np.asarray(np.max([outputs[f"probability_{label}"] for label in labels], axis=0))
    if "predicted_low" in outputs:
        return np.asarray(outputs["predicted_low"] - outputs["predicted_high"])
    return None


def _names_rows(name: str, dataset: Dataset) -> bool:
    """Whether a column helps to find a row. One that was dropped must be called an id."""
    if name in map(dataset.role_names.get, NAMING_ROLES) or name in named_by(dataset, "identifier"):
        return True
    if any(column.name == name and column.kind is Kind.IMAGE for column in dataset.table.columns):
        return True
    return name != dataset.target.name and mentions(name, IDS)


def _storable(cells: Cells) -> Array:
    if cells.is_text or cells.is_date:
        spellings, codes = cells.spellings()
        return np.array([*(cell.encode(errors="replace") for cell in spellings), b""])[codes]
    values: Array = cells.values
    exact = values.dtype.kind == "f" and (np.abs(values) < 2**53).all() and is_whole(values)
    return values.astype(np.int64) if exact else values
