"""`outsample.score`."""

import os
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outsample.api.keywords import read_options
from outsample.api.saved import Saved
from outsample.data.answers import Answers, read_answers
from outsample.data.indexes import check_indexes
from outsample.data.options import ReadOptions
from outsample.data.reading import Source, read_raw
from outsample.data.roles import Roles
from outsample.data.writing import write_page
from outsample.errors import InputError
from outsample.finding import warn_of_serious
from outsample.measures.catalogue import MeasureLike
from outsample.scoring.scoreboard import Scoreboard, judge
from outsample.storage.folder import INDEX

if TYPE_CHECKING:
    from outsample.api.study import Study
    from outsample.report.plots import Plots


@dataclass(frozen=True, eq=False, repr=False)
class ShownScoreboard(Scoreboard):
    """A scoreboard that prints, plots and saves itself."""

    source: str

    def __repr__(self) -> str:
        from outsample.report.terminal.scores import scoreboard_screen

        return str(scoreboard_screen(self, None))

    def _repr_html_(self) -> str:
        from outsample.report.page import scoreboard_notebook

        return scoreboard_notebook(self)

    @property
    def plot(self) -> "Plots":
        """The page's plots, each a method that returns a Matplotlib figure and accepts `ax=`."""
        from outsample.report.plots import Judged, Plots, of_predictions

        return Plots(of_predictions(Judged.of_scoreboard(self)))

    def save(self, page: str | os.PathLike[str]) -> None:
        """Write the HTML page."""
        from outsample.report.page import scoreboard_page

        write_page(page, scoreboard_page(self, self.source))


def score(
    table: "Source | Study",
    truth: "str | os.PathLike[str] | Study | None" = None,
    predicted: str | Sequence[str] = (),
    score: str | Sequence[str] = (),
    *,
    task: str | None = None,
    positive: Any = None,
    measure: MeasureLike | Sequence[MeasureLike] = (),
    costs: Mapping[tuple[Any, Any], float] | None = None,
    threshold: float | None = None,
    weight: Any = None,
    group: Any = None,
    query: Any = None,
    follow_up: Any = None,
    horizon: float | None = None,
    by: str | Sequence[str] = (),
    **reading: Any,
) -> ShownScoreboard:
    """Judge predictions made by anything else: every measure with its interval, and paired tests.

    `predicted` names columns of labels or numbers. `score` names columns of the positive class's
    probability or any other score; for many classes, one column for each, which `"p_*"` selects.
    `measure` adds to the usual measures, and `by` names columns to give them within. Other
    keywords, such as `decimal`, say how to read a file.

    Given two studies of the same rows, or their folders, it tests them against each other on the
    rows that both held out. Only `measure` applies then.

    >>> table = {"ill": [1, 0, 1, 0, 0], "risk": [0.9, 0.2, 0.4, 0.6, 0.1]}
    >>> round(score(table, truth="ill", score="risk").models["risk"].estimate["auc"].value, 3)
    0.833
    """
    given = dict(locals())
    options = _read_options(reading)
    also = measure if isinstance(measure, Sequence) and not isinstance(measure, str) else [measure]
    if is_study(table) or isinstance(truth, os.PathLike | Saved):
        return _score_studies(table, truth, also, {**given.pop("reading"), **given})
    if truth is None:
        raise InputError("no column of true values is named.", "Give --truth COL.")
    roles = Roles(
        weight=weight, group=group, query=query, follow_up=follow_up, horizon=horizon, by=by
    )
    check_indexes(table=table, truth=truth, **roles.given())
    raw = read_raw(table, options)
    labels, scores = _columns(predicted, raw.names), _columns(score, raw.names)
    if not labels and not scores:
        hint = "Give --predicted COL for labels or numbers, or --score COL for probabilities."
        raise InputError("no column of predictions is named.", hint)
    answers = read_answers(
        raw, truth, labels, scores, task=task, positive=positive, roles=roles, options=options
    )
    _check_labels(answers)
    board = judge(answers, costs=costs, threshold=threshold, also=also)
    warn_of_serious(board.findings)
    return ShownScoreboard(**vars(board), source=raw.source)


def _score_studies(
    first: object, second: object, also: Sequence[MeasureLike], options: Mapping[str, Any]
) -> ShownScoreboard:
    """`options` are the keywords of `score`, of which those for a table must be unset."""
    from outsample.api.two_studies import two_studies
    from outsample.scoring.studies import judge_studies

    a, b = two_studies(first, second)
    for name, value in options.items():
        unset = value is None or value is False or (isinstance(value, Sized) and not len(value))
        if not unset and name not in ("table", "truth", "measure"):
            option = "cost" if name == "costs" else name.replace("_", "-")
            raise InputError(
                f"--{option} is for a table, and these are studies.",
                "Leave it out. Each study is scored as `compare` made it.",
            )
    board = judge_studies(a, b, also)
    warn_of_serious(board.findings)
    return ShownScoreboard(**vars(board), source=f"{Path(a.name).name} and {Path(b.name).name}")


def is_study(given: object) -> bool:
    """Whether this is a saved thing or its folder, and so no table."""
    if isinstance(given, str | os.PathLike):
        return os.path.isfile(Path(given).expanduser() / INDEX)  # noqa: PTH113 (it never raises)
    return isinstance(given, Saved)


def _read_options(reading: Mapping[str, Any]) -> ReadOptions:
    return read_options(score, reading)  # inside `score`, that name is a parameter


def _columns(given: str | Sequence[str] | None, names: Sequence[str]) -> list[str]:
    """The names, where one that ends in * stands for every column that starts so."""
    columns = []
    for name in map(str, [given] if isinstance(given, str | int) else given or ()):
        pattern = name.endswith("*") and name not in names
        columns += [known for known in names if pattern and known.startswith(name[:-1])] or [name]
    return list(dict.fromkeys(columns))


def _check_labels(answers: Answers) -> None:
    """Catch probabilities given as labels, which would score 0 and look like a result."""
    if not answers.target.labels:
        return
    true = set(answers.y.tolist())
    for name, codes in answers.predicted.items():
        strangers = {answers.target.labels[code] for code in set(codes.tolist()) - true - {-1}}
        if sum(label.startswith(("0.", "0,", "-0.")) for label in strangers) > 1:
            raise InputError(
                f'"{name}" holds fractions, which are not labels of "{answers.target.name}".',
                f'If they are probabilities, give --score "{name}". For amounts, --task regress.',
            )
