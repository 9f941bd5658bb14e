"""A finished comparison, as Python users hold it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from outsample.data.forks import require_polars
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.engine.store import Store
from outsample.errors import InputError
from outsample.finding import Finding, warn_of_serious
from outsample.inference.estimates import Estimate
from outsample.report import frames
from outsample.storage.folder import Location, data_folder, holds_a_clustering, load_value, save
from outsample.study.comparing import Finished
from outsample.study.document import result_json
from outsample.study.looks import read_looks, write_looks
from outsample.study.model import Model
from outsample.study.result import Chosen, Result
from outsample.study.testing import Tested, examined

if TYPE_CHECKING:
    import polars as pl

    from outsample.report.plots import StudyPlots


class Study:
    """The chosen `model`, its `estimate`, and the evidence. `result` has it all as plain data."""

    def __init__(self, finished: Finished, folder: Path | None = None) -> None:
        self.result: Result = finished.result
        self.model: Model = finished.model
        self.folder = folder  # where it was last saved or loaded
        self._sealed, self._measure = finished.sealed, finished.measure
        self._looks = dict.fromkeys(finished.looked_at, 1)

    @classmethod
    def load(cls, folder: Location, trust: bool = False) -> Self:
        """Open a study that `compare` saved. Another library's pickled model takes `trust`."""
        if holds_a_clustering(folder):
            raise InputError(
                f"{folder} is a clustering, which has no target to be tested on.",
                "`outsample cluster --truth COL` compares clusters with known labels, "
                "and `outsample predict` places new rows.",
            )
        result, model = load_value(folder, "result"), load_value(folder, "model", trust)
        sealed = load_value(folder, "sealed") if result.method.sealed_rows else None
        return cls(Finished(result, model, sealed), data_folder(folder).parent)

    def __getstate__(self) -> dict[str, Any]:
        """As when it is saved, a user's measure stays behind: pickle would refuse a lambda."""
        return {**vars(self), "_measure": None}

    def __repr__(self) -> str:
        from outsample.report.terminal.study import study_screen

        return str(study_screen(self.result, self.folder))

    def _repr_html_(self) -> str:
        from outsample.report.page import study_notebook

        return study_notebook(self.result)

    @property
    def estimate(self) -> Mapping[str, Estimate]:
        """By measure: `.value`, and the 95% interval's `.low` and `.high`."""
        return self.result.assessment.estimates

    @property
    def chosen(self) -> Chosen:
        """The winner's `.learner`, `.settings` and `.threshold`."""
        return self.result.chosen

    @property
    def beats_baseline(self) -> bool:
        return self.result.beats_baseline

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.result.findings

    @property
    def leaderboard(self) -> "pl.DataFrame":
        """Each learner's nested estimates, best first."""
        return frames.leaderboard(self.result)

    @property
    def predictions(self) -> "pl.DataFrame":
        """Each row's prediction by a model that was chosen and fitted without it."""
        return frames.predictions(self.result)

    @property
    def measures(self) -> "pl.DataFrame":
        """Every measure with its interval."""
        return frames.measures(self.result.assessment)

    @property
    def confusion(self) -> "pl.DataFrame":
        """True classes in rows, and predicted classes in columns."""
        return frames.confusion(self.result.assessment)

    @property
    def per_class(self) -> "pl.DataFrame":
        """For many classes, the measures of each."""
        return frames.per_class(self.result.assessment)

    @property
    def importance(self) -> "pl.DataFrame":
        """How much worse the measure gets when each column is shuffled in held-out rows."""
        return frames.importance(self.result)

    @property
    def coefficients(self) -> "pl.DataFrame":
        """Of the chosen or the best single learner, if that is linear."""
        return frames.coefficients(self.result)

    @property
    def anova(self) -> "pl.DataFrame":
        """The analysis of variance or deviance of a linear model with no penalty."""
        return frames.anova(self.result)

    @property
    def by_level(self) -> "pl.DataFrame":
        """The measures within the levels of the `by` columns."""
        return frames.by_level(self.result)

    @property
    def trials(self) -> "pl.DataFrame":
        """The training and held-out value of every setting."""
        return frames.trials(self.result)

    @property
    def learning_curve(self) -> "pl.DataFrame":
        """The same against the number of training rows."""
        return frames.learning_curve(self.result)

    @cached_property
    def plot(self) -> "StudyPlots":
        """The report's plots, each a method that returns a Matplotlib figure and accepts `ax=`."""
        from outsample.report.plots import StudyPlots

        return StudyPlots(self.result)

    def to_json(self) -> dict[str, Any]:
        """What `outsample compare --json` prints."""
        return result_json(self.result)

    def test(
        self, table: Source | None = None, target: Any = None, options: ReadOptions = AS_FOUND
    ) -> Tested:
        """Score the model on a labelled table, or on the sealed rows. Every look is counted."""
        if table is not None:
            dataset = self.model.schema.read_labelled(table, options, target)
            exam = examined(self.model, dataset, self.result.held_out.costs, self.result.sketch)
        elif self._sealed is not None:
            exam = self._sealed
        else:
            raise InputError(
                "this study has no sealed rows.",
                "Give a labelled table, or compare with --seal 0.2.",
            )
        name = self.result.measure
        # A loaded study has only the measure's name, which is enough for one such as ndcg@5.
        assessment = exam.assessment(self._measure or (name if "@" in name else None))
        try:
            self._count_looks(self.folder, exam.key)
        except InputError as error:
            if table is None:
                hint = f"{error.hint} Every look at sealed rows is counted there. Test a copy."
                raise InputError(error.problem, hint) from None
            self._looks.setdefault(exam.key, 1)
            unsaved = Finding("look_not_counted", f"This look is not on record: {error.problem}")
            exam = replace(exam, findings=(*exam.findings, unsaved))
        tested = Tested(
            exam, assessment, self._looks[exam.key], table is None, self.result.assessment, name
        )
        warn_of_serious(tested.findings)
        return tested

    def save(self, folder: Location, report: bool = True, *, work: Store | None = None) -> None:
        """Write the study folder, whole or not at all. It may replace only another study."""
        require_polars("saving a study")
        folder = Path(folder).expanduser()
        values = {"result": self.result, "model": self.model}
        pages = {"predictions.csv": frames.predictions_csv(self.result)}
        if report:
            from outsample.report.page import study_page

            pages["report.html"] = study_page(self.result)
        sealed = {} if self._sealed is None else {"sealed": self._sealed}
        save(folder, self.to_json(), values | sealed, pages, work.copy_to if work else None)
        self._count_looks(folder)
        self.folder = folder

    def _count_looks(self, folder: Path | None, looked_at: str | None = None) -> None:
        """Merge the counts here with those on disk, and add one for the rows just scored."""
        for known in filter(None, (self.folder, folder)):
            for key, count in read_looks(known).items():
                self._looks[key] = max(count, self._looks.get(key, 0))
        if looked_at:
            self._looks[looked_at] = self._looks.get(looked_at, 0) + 1
        if folder and self._looks:
            write_looks(folder, self._looks)
