"""Stata, SPSS and SAS files, whose columns may have value labels and missing codes."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from outsample.data import limits
from outsample.data.cells import Cells, Grid, spell
from outsample.data.memory import grid_of
from outsample.data.options import ReadOptions
from outsample.data.table import Kind
from outsample.data.words import quoted
from outsample.errors import InputError, listing
from outsample.finding import Finding

_FORMATS = {  # by pyreadstat's names: the program, and how its files start
    "dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sav": ("SPSS", rb"\$FL[23]"),
    "por": ("SPSS", rb".{40}ASCII SPSS PORT FILE"),
    "sas7bdat": ("SAS", rb"\0{12}\xc2\xea\x81\x60"),
    "xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}


def format_of(start: bytes) -> str | None:
    return next((form for form, (_, mark) in _FORMATS.items() if re.match(mark, start)), None)


def read(data: bytes, form: str, source: str, options: ReadOptions) -> Grid:
    program = _FORMATS[form][0]
    try:
        import pyreadstat
    except ImportError as error:
        problem = f"{source} is a {program} file, and reading those takes an extra package."
        raise InputError(problem, 'Run: pip install "outsample[stat]"') from error

    reader = getattr(pyreadstat, f"read_{form}")
    keywords = {"output_format": "dict"} | ({} if form == "por" else {"encoding": options.encoding})
    try:
        about = reader(io.BytesIO(data), metadataonly=True, **keywords)[1]
        limits.check_shape(about.number_rows or 0, about.number_columns, source)
        columns, about = reader(io.BytesIO(data), **keywords)
        labels = about.value_labels
        if program == "SAS" and (catalogue := _catalogue(source)):
            labels = pyreadstat.read_sas7bcat(catalogue, **keywords)[1].value_labels
    except InputError:
        raise
    except (
        pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ArithmeticError, ValueError
    ) as error:  # fmt: skip
        raise InputError(
            f"{source} cannot be read as a {program} file: {error}",
            "If its text is at fault, give --encoding. Otherwise copy or save it again.",
        ) from error
    grid = grid_of(columns, source)
    formats = about.original_variable_types if program == "SAS" else about.variable_to_label
    sets = (formats.get(name) or "" for name in columns)
    sets = (name.rstrip("0123456789.") if program == "SAS" else name for name in sets)
    each = [
        _with_labels(c, labels.get(name, {})) for c, name in zip(grid.columns, sets, strict=True)
    ]
    findings = (finding for _, found in each for finding in found)
    return replace(grid, columns=tuple(cells for cells, _ in each)).noting(*findings)


def _catalogue(source: str) -> Path | None:
    """SAS keeps its value labels in a file of their own."""
    path = Path(source).expanduser()
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((file for file in beside if path.is_file() and file.is_file()), None)


def _with_labels(cells: Cells, labels: Mapping[Any, str]) -> tuple[Cells, list[Finding]]:
    """Labels on most values name the levels. On a few, they are remarks on a quantity."""
    if not labels or cells.is_date:
        return cells, []
    known = {spell(code): label.strip() for code, label in labels.items() if label.strip()}
    spellings, places = cells.spellings()
    names = [known.get(cell, cell) for cell in spellings]
    if len(set(names)) < len(names):  # two codes with one label are still two levels
        shared = {name for name in names if names.count(name) > 1}
        names = [f"{n} ({c})" if n in shared else n for n, c in zip(names, spellings, strict=True)]
    text = np.array([*names, None], object)[places]
    if cells.is_text:
        return Cells(cells.name, text, Kind.CATEGORY, "str"), []
    used = [f"{cell} is {quoted([known[cell]])}" for cell in spellings if cell in known]
    if not used:
        return cells, []
    if 2 * len(used) > len(spellings):
        return Cells(cells.name, text, Kind.CATEGORY, "str", codes=cells.values), []
    message = (
        f'"{cells.name}" is read as numbers, since few of its values have labels: '
        f"{listing(used, 5)}. If such a code stands for a gap, name it with --missing."
    )
    finding = Finding("few_labels", message, (cells.name,))
    return Cells(cells.name, text, Kind.NUMBER, "str", codes=cells.values), [finding]
