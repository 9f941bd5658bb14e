"""Stata, SPSS and SAS files, whose columns may have value labels and missing codes."""

import pickle
import re
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from outsample.data import limits
from outsample.data.cells import Cells, RawTable, spell
from outsample.data.files import readstat
from outsample.data.memory import raw_table_of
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


def read(data: bytes, form: str, source: str, options: ReadOptions) -> RawTable:
    program = _FORMATS[form][0]
    if find_spec("pyreadstat") is None:
        problem = f"{source} is a file of {program}, and reading those takes an extra package."
        raise InputError(problem, 'Run: pip install "outsample[stat]"')
    catalogue = _catalogue(source) if program == "SAS" else None
    request = pickle.dumps((data, form, options.encoding, catalogue, limits.CELLS))
    script = [sys.executable, "-P", readstat.__file__]
    ran = subprocess.run(script, input=request, capture_output=True, check=False)
    if ran.returncode:
        said = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2].partition(": ")[2]
        reason = said if ran.returncode == 1 and said else "it is damaged"
        raise InputError(
            f"{source} cannot be read as a file of {program}: {reason.rstrip('.')}.",
            "If its text is at fault, give --encoding. Otherwise copy or save it again.",
        )
    rows, columns, labels = pickle.loads(ran.stdout)
    limits.check_shape(rows, len(columns), source)
    raw = raw_table_of(columns, source)
    each = list(map(_with_labels, raw.columns, map(labels.get, columns)))
    findings = (finding for _, found in each for finding in found)
    return replace(raw, columns=tuple(cells for cells, _ in each)).noting(*findings)


def _catalogue(source: str) -> str | None:
    """SAS keeps its value labels in a file of their own."""
    path = Path(source).expanduser()
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    return next((str(file) for file in beside if path.is_file() and file.is_file()), None)


def _with_labels(cells: Cells, labels: Mapping[Any, str] | None) -> tuple[Cells, list[Finding]]:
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
        order = tuple(name for _, name in sorted(zip(map(float, spellings), names, strict=True)))
        return Cells(cells.name, text, Kind.CATEGORY, "str", codes=cells.values, order=order), []
    message = (
        f'"{cells.name}" is read as numbers, since few of its values have labels: '
        f"{listing(used, 5)}. If such a code stands for a gap, name it with --missing."
    )
    finding = Finding("few_labels", message, (cells.name,))
    return Cells(cells.name, text, Kind.NUMBER, "str", codes=cells.values), [finding]
