"""A finished comparison, as Python users hold it."""

import contextlib
import errno
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from outsample.api.saved import Saved
from outsample.arrays import Array
from outsample.data.lazy_polars import pl
from outsample.data.loading import read_labelled
from outsample.data.options import AS_FOUND, ReadOptions
from outsample.data.reading import Source
from outsample.data.roles import Roles
from outsample.data.writing import check_page, write_page
from outsample.errors import InputError
from outsample.explain.breakdowns import gaps_frame
from outsample.explain.equation import with_true_equation
from outsample.finding import Finding, warn_of_serious
from outsample.inference.decision_curve import decision_curve_frame
from outsample.inference.estimates import Estimate
from outsample.measures.catalogue import MeasureLike
from outsample.model.model import Model
from outsample.report import equation, frames
from outsample.report.discretion import without_cells
from outsample.storage.destinations import check_inputs, refuse_part_of_a_study
from outsample.storage.folder import TEST_PAGE, UNLABELLED, Location, load_value, locked
from outsample.storage.saving import Work
from outsample.study.comparing import Finished
from outsample.study.document import result_json
from outsample.study.looks import looks_at, read_looks, write_looks
from outsample.study.result import Chosen, Result
from outsample.study.testing import Tested, score_test_set

if TYPE_CHECKING:
    from outsample.report.plots import Plots, StudyPlots
    from outsample.report.screen import Screen

_UNWRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOENT)  # unlike a write that fails
_OF_THE_MODEL = (
    *("predict_proba", "predict_interval", "predict_set", "explain", "classes_", "rules"),
    *("with_links", "with_examples", "with_encoder"),
)
_ELSEWHERE = {name: f"study.model.{name}" for name in _OF_THE_MODEL} | {
    "best_estimator_": "study.model",
    "best_params_": "study.chosen.settings",
    "best_score_": "study.estimate",
    "cv_results_": "study.trials",
    "feature_importances_": "study.importance",
    "coef_": "study.coefficients",
    "score": "study.test(table)",
    "fit": "outsample.compare again, or outsample.Classifier or Regressor",
    "export": "outsample.export(study, to, out)",
    "monitor": "outsample.monitor(study, table)",
}


class ShownTested(Tested):
    """A test that prints and plots itself."""

    def __repr__(self) -> str:
        from outsample.report.terminal.scores import tested_screen

        return str(tested_screen(self, None, None))

    def _repr_html_(self) -> str:
        from outsample.report.page import tested_notebook

        return tested_notebook(self)

    @property
    def plot(self) -> "Plots":
        """The page's plots, each a method that returns a Matplotlib figure and accepts `ax=`."""
        from outsample.report.plots import Judged, Plots, of_predictions

        rows = self.test_set
        return Plots(of_predictions(Judged.one(rows.target, rows.predictions, self.assessment)))


class Study(Saved):
    """The chosen `model`, its `estimate`, and the evidence. `result` has it all as plain data."""

    kind = "compare"
    result: Result
    model: Model

    def __init__(self, finished: Finished, origin: Path | None = None) -> None:
        explanation = with_true_equation(finished.result.explanation, finished.model)
        self.result = replace(finished.result, explanation=explanation)
        self.model, self.origin = finished.model, origin
        self._sealed, self._measure = finished.sealed, finished.measure
        self._looks = dict.fromkeys(finished.looked_at, 1)

    def __getstate__(self) -> dict[str, Any]:
        """As when it is saved, a user's measure stays behind: pickle would refuse a lambda."""
        return {**vars(self), "_measure": None}

    if not TYPE_CHECKING:  # to which it would make every name valid

        def __getattr__(self, name: str) -> Any:
            if instead := _ELSEWHERE.get(name):
                raise AttributeError(f"a Study has no attribute {name!r}. Use {instead}.")
            return object.__getattribute__(self, name)

    def _repr_html_(self) -> str:
        from outsample.report.page import study_notebook

        return study_notebook(self.result)

    @property
    def estimate(self) -> Mapping[str, Estimate]:
        """By measure: `.value`, and the 95% interval's `.low` and `.high`."""
        return self.result.headline.estimates

    @property
    def chosen(self) -> Chosen:
        """The winner's `.learner`, `.settings` and `.threshold`, and any `.goal` for that."""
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
    def unlabelled(self) -> "pl.DataFrame":
        """The saved model's predictions for the rows with no target, the least sure first."""
        return frames.unlabelled(self.result)

    @property
    def measures(self) -> "pl.DataFrame":
        """Every measure with its interval."""
        return frames.measures(self.result.headline)

    @property
    def confusion(self) -> "pl.DataFrame":
        """True classes in rows, and predicted classes in columns."""
        return frames.confusion(self.result.assessment)

    @property
    def per_class(self) -> "pl.DataFrame":
        """For many classes, the measures of each."""
        return frames.per_class(self.result.headline)

    @property
    def decision_curve(self) -> "pl.DataFrame":
        """Net benefit at each threshold, with its interval, beside that of treating every row."""
        return decision_curve_frame(self.result.tested or self.result.held_out)

    @property
    def importance(self) -> "pl.DataFrame":
        """How much worse the measure gets when each column is shuffled in held-out rows.

        `measure` names it. `mse` is in squared units, so `rmse` then has the page's figures too.
        """
        return frames.importance(self.result)

    @property
    def reasons(self) -> "pl.DataFrame":
        """How far each leading column moves the saved model's predictions, and which way."""
        return frames.reasons(self.result)

    @property
    def coefficients(self) -> "pl.DataFrame":
        """Of the saved model or, where `saved` is false, of the best single learner."""
        return frames.coefficients(self.result)

    def terms(self, rows: Source) -> "pl.DataFrame":
        """What each of the saved model's `coefficients` multiplies, for these rows."""
        return equation.terms_frame(self.result, self.model, rows)

    @property
    def anova(self) -> "pl.DataFrame":
        """The analysis of variance or deviance of a linear model with no penalty."""
        return frames.anova(self.result)

    @property
    def by_level(self) -> "pl.DataFrame":
        """The measures within the levels of the `by` columns."""
        return frames.by_level(self.result)

    @property
    def gaps(self) -> "pl.DataFrame":
        """The widest gap between those levels in each measure, with its interval."""
        return gaps_frame(self.result.breakdowns)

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
        from outsample.report.units import study_in_units

        return StudyPlots(study_in_units(self.result))

    def predict(
        self, rows: Source, options: ReadOptions = AS_FOUND, *, links: Source | None = None
    ) -> Array:
        """The `model`'s prediction for each row. It also has probabilities, limits and reasons."""
        return self.model.predict(rows, options, links=links)

    def test(
        self,
        table: Source | None = None,
        target: Any = None,
        options: ReadOptions = AS_FOUND,
        *,
        links: Source | None = None,
        by: str | Sequence[str] = (),
        out: Location | None = None,
        show_rows: bool = False,
    ) -> ShownTested:
        """Score the model on a labelled table, or on the sealed rows. Every look is counted.

        `by` names columns to give the measures within, in place of the study's own. `out` names a
        file for the page, which shows single rows only with `show_rows`. `links` joins new rows to
        the study's graph.
        """
        page = None if out is None else Path(out).expanduser()
        if page:
            check_inputs(page, [table, links, self.origin])
        if page and not self._is_own_test_page(page):
            refuse_part_of_a_study(page)
            check_page(page)
        if table is None and links is not None:
            raise InputError("sealed rows have their links already.", "Leave out --links.")
        model = self.model.with_links(links, options)
        tested = self._tested(model, table, target, options, Roles(by=by).by)
        if page:
            self._write_test_page(page, tested, show_rows)
        warn_of_serious(tested.findings)
        return tested

    @staticmethod
    def _json(result: Result) -> dict[str, Any]:
        return result_json(result)

    @staticmethod
    def _screen(result: Result, folder: Path | None) -> "Screen":
        from outsample.report.terminal.study import study_screen

        return study_screen(result, folder)

    def _tested(
        self,
        model: Model,
        table: Source | None,
        target: Any,
        options: ReadOptions,
        by: Sequence[str],
    ) -> ShownTested:
        name, result, measure = self.result.measure, self.result, self._own_measure
        if table is not None:
            dataset = read_labelled(model.schema, table, options, target, by, model.linked)
            test_set = score_test_set(model, dataset, result.held_out.costs, result.sketch)
            test_set = test_set.broken_down(dataset.by, measure or name)
        elif self._sealed is not None:
            test_set = self._sealed.only_by(by)
        else:
            raise InputError(
                "this study has no sealed rows.",
                "Give a labelled table, or compare with --seal 0.2.",
            )
        assessment = test_set.assessment(measure)
        try:
            self._count_looks(test_set.key)
        except InputError as error:
            if table is None:
                hint = f"{error.hint} Every look at sealed rows is counted there. Test a copy."
                raise InputError(error.problem, hint) from None
            if isinstance(error.__cause__, OSError) and error.__cause__.errno not in _UNWRITABLE:
                raise
            self._count_looks(test_set.key, record=False)
            unsaved = Finding("look_not_counted", f"This look is not on record: {error.problem}")
            test_set = replace(test_set, findings=(*test_set.findings, unsaved))
        looks = looks_at(test_set.key, self._looks)
        expected, rows = self.result.assessment, self.result.rows
        decision = self.result.chosen.goal, self.result.chosen.threshold
        sealed = table is None
        narrower = self.result.on_unlabelled is not None
        return ShownTested(
            test_set, assessment, looks, sealed, expected, name, rows, *decision, narrower
        )

    @property
    def _own_measure(self) -> MeasureLike | None:
        """A loaded study has only the measure's name, which is enough for one such as ndcg@5."""
        return self._measure or (self.result.measure if "@" in self.result.measure else None)

    def _is_own_test_page(self, page: Path) -> bool:
        return self.folder is not None and page.resolve() == self.folder.resolve() / TEST_PAGE

    def _write_test_page(self, page: Path, tested: Tested, show_rows: bool) -> None:
        from outsample.report.page import tested_page

        if not show_rows:
            test_set = replace(tested.test_set, findings=without_cells(tested.test_set.findings))
            tested = replace(tested, test_set=test_set)
        html = tested_page(tested, show_rows)
        if not self._is_own_test_page(page):
            return write_page(page, html)
        with locked(folder := page.resolve().parent):
            if not self._is_in(folder):
                raise InputError(f"another study has replaced this one in {folder}.", "Test that.")
            return write_page(page, html)

    def _count_looks(self, looked_at: str | None = None, record: bool = True) -> None:
        """Merge the counts here with the folder's, and add one for the rows just scored."""
        folder = self.folder if record else None
        with locked(folder) if folder else contextlib.nullcontext():
            looks = Counter(self._looks) | Counter(read_looks(self.folder) if self.folder else {})
            looks.update([looked_at] if looked_at else [])
            if folder and looks:
                write_looks(folder, looks)
        self._looks = looks

    @classmethod
    def _read(cls, folder: Path, trust: bool) -> Self:
        result, model = load_value(folder, "result"), load_value(folder, "model", trust)
        sealed = load_value(folder, "sealed") if result.method.sealed_rows else None
        return cls(Finished(result, model, sealed))

    def _page(self, show_rows: bool) -> str:
        from outsample.report.page import study_page

        return study_page(self._shown(show_rows), show_rows)

    def _tables(self) -> dict[str, str | bytes]:
        tables: dict[str, str | bytes] = {"predictions.csv": frames.predictions_csv(self.result)}
        if self.result.unlabelled is not None:
            tables[UNLABELLED] = frames.unlabelled_csv(self.result)
        return tables

    def _values(self) -> dict[str, object]:
        return super()._values() | ({} if self._sealed is None else {"sealed": self._sealed})

    def _save(self, out: Location, report: bool, show_rows: bool, work: Work | None = None) -> None:
        self._count_looks(record=False)  # those in its last folder go with it
        super()._save(out, report, show_rows, work)
        if self._looks:
            self._count_looks()
