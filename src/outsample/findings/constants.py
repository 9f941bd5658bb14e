"""Columns that never vary."""

from outsample.data.dataset import Dataset
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.finding import Finding
from outsample.findings.check import Overrides, noting


def check(dataset: Dataset, overrides: Overrides) -> Dataset:
    names = tuple(column.name for column in dataset.table.columns if column.kind is Kind.CONSTANT)
    if not names:
        return dataset
    row = "row" if dataset.unlabelled is None else "labelled row"
    message = f"Left out {quoted(names)}: the same in every {row}."
    return noting(dataset, Finding("constant", message, names))
