"""What `compare` can be told. docs/reference.md says what each option means."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from outsample.data.options import ReadOptions
from outsample.data.reading import Source
from outsample.data.roles import Roles
from outsample.errors import InputError, listing, refuse_unknown, suggestion, whole_number
from outsample.findings.check import Overrides
from outsample.learners.base import EFFORTS, Effort, Learner
from outsample.measures.catalogue import MeasureLike
from outsample.study.progress import Progress

PLANS = ("auto", "nested", "holdout", "bootstrap")
MOST_REPEATS = 1000

_ALIASES = {
    "metric": "measure",
    "scoring": "measure",
    "models": "learners",
    "cv": "folds",
    "n_jobs": "threads",
    "random_state": "seed",
    "y": "target",
    "sample_weight": "weight",
    "offset": "exposure",
    "monotonic_cst": "increasing",
    "monotone_constraints": "increasing",
    "edges": "links",
    "client": "scheduler",
    "no_report": "report",
}


@dataclass(frozen=True, eq=False)
class Options:
    table: Source
    target: Any
    _: KW_ONLY
    task: str | None = None
    positive: object = None
    order: str | Sequence[object] | None = None
    measure: MeasureLike | None = None
    costs: Any = None
    threshold: float | None = None
    recall: float | None = None
    precision: float | None = None
    top: float | None = None
    choose: str | None = None
    max_size: int | None = None
    max_columns: int | None = None

    group: Any = None
    time: Any = None
    weight: Any = None
    query: Any = None
    fold: Any = None
    follow_up: Any = None
    horizon: float | None = None
    exposure: str | None = None
    links: Source | None = None
    id: str | None = None
    increasing: str | Sequence[str] = ()
    decreasing: str | Sequence[str] = ()
    drop: str | Sequence[str] = ()
    keep: str | Sequence[str] = ()
    by: str | Sequence[str] = ()

    kind: Mapping[str, str] | None = None
    missing: str | Sequence[str] = ()
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    separator: str | None = None
    header: int | None = None
    keep_totals: bool = False
    embed: str | Sequence[str] = ()
    encoder: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = ()

    learners: str | Sequence[str | Learner] | None = None
    set: Mapping[str, Any] | None = None
    effort: Effort = "standard"
    time_limit: float | None = None

    resample: str = "auto"
    folds: Any = None
    repeats: int | None = None
    test: Source | None = None
    seal: float | None = None
    seed: int = 0

    out: str | os.PathLike[str] | None = None
    report: bool = True
    show_rows: bool = False
    threads: int | None = None
    scheduler: Any = None
    progress: bool | Progress = False

    def __post_init__(self) -> None:
        _check_word("effort", self.effort, EFFORTS)
        _check_word("resample", self.resample, PLANS)
        whole_number("--seed", self.seed, 0, 2**63)
        _check_whole("threads", self.threads, 1, 10_000)
        _check_whole("max-size", self.max_size, 1, 10**6)
        _check_whole("max-columns", self.max_columns, 1, 10**6)
        _check_whole("repeats", self.repeats, 1, MOST_REPEATS)
        if isinstance(self.folds, Real | str):
            _check_whole("folds", self.folds, 2, 100)
        _check_number("seal", self.seal, 1, "a share of the rows, such as 0.2")
        _check_number("threshold", self.threshold, 1, "a probability between 0 and 1")
        _check_number("recall", self.recall, 1, "a share between 0 and 1, such as 0.8")
        _check_number("precision", self.precision, 1, "a share between 0 and 1, such as 0.8")
        _check_number("top", self.top, 1, "a share of the rows, such as 0.1")
        _check_number("time-limit", self.time_limit, 1e9, "a number of seconds above 0")

    @classmethod
    def of(cls, *arguments: Any, **keywords: Any) -> "Options":
        """The options, or an error that gives our name for a keyword that is unknown."""
        refuse_unknown(keywords, [field.name for field in fields(cls)], _ALIASES)
        return cls(*arguments, **keywords)

    @property
    def roles(self) -> Roles:
        return Roles(**{field.name: getattr(self, field.name) for field in fields(Roles)})

    @property
    def overrides(self) -> Overrides:
        own_folds = self.fold is not None or not isinstance(self.folds, Integral | None)
        exposure = () if self.exposure is None else (str(self.exposure),)
        return Overrides((*self.roles.keep, *exposure), own_folds)

    @property
    def reading(self) -> ReadOptions:
        given = {f.name: getattr(self, f.name) for f in fields(ReadOptions) if f.name != "kinds"}
        return ReadOptions(kinds=self.kind or {}, **given)


def _check_word(name: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        hint = f"{suggestion(str(value), known)}Choose from: {listing(known)}"
        raise InputError(f'--{name} cannot be "{value}".', hint)


def _check_whole(name: str, value: Any, low: int, high: int) -> None:
    if value is not None:
        whole_number(f"--{name}", value, low, high)


def _check_number(name: str, value: Any, below: float, wanted: str) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < below):
        raise InputError(f"--{name} cannot be {value}.", f"Give {wanted}.")


NO_EFFECT = {"table", "out", "threads", "scheduler", "progress", "report", "show_rows"}


def python_call(options: Options) -> str:
    """`outsample.compare(...)` with the options that were given. Data is shown by a name."""
    given = [
        f"{field.name}={_shown(value, field.name)}"
        for field in dataclasses.fields(options)
        if field.name not in NO_EFFECT
        and not _is_default(value := getattr(options, field.name), field.default)
    ]
    return f"outsample.compare({', '.join([_shown(options.table, 'table'), *given])})"


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


def _shown(value: Any, name: str) -> str:
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if hasattr(value, "shape") and not isinstance(value, np.generic):
        return name
    if name in ("table", "target", "test", "links") and not isinstance(value, str):
        return name
    shown = getattr(value, "__name__", None) or repr(value)
    return shown if len(shown) < 300 else name
