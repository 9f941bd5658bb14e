"""What the engine asks of a learner."""

import copy
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Protocol, Self, TypeAlias, TypeVar, get_args

from outsample.arrays import Array
from outsample.data.target import TASK_WORDS
from outsample.errors import InputError, listing, suggestion
from outsample.learners.settings import Axes, Parameter, Path, Setting, values_given
from outsample.tasks import TASKS
from outsample.views.rows import Rows, TrainingSet

Effort: TypeAlias = Literal["quick", "standard", "thorough"]
TargetRange: TypeAlias = Literal["any", "counts", "positive", "non_negative"]
# How a fit is read: as coefficients of the features or of terms made from them, as a tree, as other
# rules, or as a sum of looked-up scores. The fit of a learner with a form is `Printable`.
Form: TypeAlias = Literal["line", "curve", "tree", "rules", "sum"]
SUMS: tuple[Form, ...] = ("line", "curve", "sum")  # calibration leaves these a sum
EFFORTS: tuple[Effort, ...] = get_args(Effort)
Value = TypeVar("Value")

MOST_ROWS_FOR_PCA = 2_000
SCREENED = 1_000  # columns, of a table with over three times as many, and fewer rows
MOST_SLOWING = 10.0
STEPS = {
    "transform": Parameter(
        "turn skewed numbers into normal scores; auto does so only if most are very skewed",
        None,
        words=(None, "auto", "quantile"),
    ),
    "select": Parameter(
        "keep only this many of the best features", None, 1, whole=True, words=(None,)
    ),
    "search": Parameter(
        "how select finds them: one at a time, or together; alone, genetic also picks how many",
        "univariate",
        words=("univariate", "genetic"),
    ),
    "pca": Parameter("use this many principal components", None, 1, whole=True, words=(None,)),
}
# A step too, but only for trees: a ratio has no bounds, and a printed model could not show it.
GENERATE = Parameter("add at most this many features made from others", 0, 0, 100, whole=True)
GENERATED = 8  # in a default grid


@dataclass(frozen=True)
class Shape:
    """What a learner may know of a study when it lays out its grid."""

    rows: int  # in the largest training set
    fewest_rows: int  # in the smallest
    columns: int  # numbers and categories
    width: int  # the same, with categories one-hot
    classes: int  # 0 for regression
    effort: Effort = "standard"
    weighted: bool = False
    sparse: bool = False  # there is text or a sparse block
    target: TargetRange = "any"
    target_by_selection: tuple[TargetRange, ...] = ()  # in the rows that each selection may see
    monotone: bool = False  # some columns have a direction: see `TrainingSet.directions`
    exposed: bool = False  # the target is a rate
    unlabelled: int = 0  # distinct rows with no target that a fit may learn from
    same_unlabelled: bool = True  # every fit sees all of those
    links: int = 0  # among the rows; the columns made from them are counted with the others
    nonzeros: int = 200  # about how many values a row has in its text and sparse block, if `sparse`

    @property
    def outputs(self) -> int:
        """How many scores a model learns for a row. Two classes share one."""
        return self.classes if self.classes > 2 else 1

    def by_effort(self, quick: Value, standard: Value, thorough: Value) -> Value:
        """The one that suits the effort asked for."""
        return {"quick": quick, "standard": standard, "thorough": thorough}[self.effort]


@dataclass(frozen=True)
class Cost:
    """A rough price, from the shape alone so that plans do not depend on the machine."""

    seconds: float  # on one laptop core
    megabytes: float
    each_further_row: float = 0.0  # seconds to predict it, where that is dear


class Fitted(Protocol):
    """A fitted path: a frozen, `storable` dataclass.

    One that searches rows or walks deep trees sets `predicts_slowly`, so that reasons spare it.
    One whose number is a sum of a term for each feature sets `adds_up`, so that they are quick.
    """

    def predict(self, test: Rows) -> Array:
        """Raw scores, settings × rows × outputs: one output for each class, or one number."""

    def pick(self, index: int) -> "Fitted":
        """One setting, as a path of length one that keeps only what it needs."""


class Learner(ABC):
    """A way to fit models. A list of values means "tune over these"; a single value fixes it.

    Class scores are on the scale of log probabilities (any shift; -inf for a class that is absent)
    unless `votes` is set, in which case they are shares that sum to 1. Neither is calibrated.
    """

    name: str
    summary: ClassVar[str]
    parameters: ClassVar[Mapping[str, Parameter]] = {}
    along: ClassVar[tuple[str, ...]] = ()  # the settings that vary within one fit
    averages: str | None = None  # the setting that counts the random fits that it averages
    tasks: tuple[str, ...] = ("classify", "regress")
    votes = False
    explodes = False  # just outside the training rows, so it is fenced closer and joins no blend
    ours = True  # it checks the clock, and its name and settings say all that it does
    form: Form | None = None
    likes: tuple[str, ...] = ()  # the `STEPS` that its default grid tries, where they may help
    screens = False  # of very many columns, its default grid keeps those that look most telling
    cheap = False  # enough to try each setting both with and without a transform
    quick = True  # it enters a quick study without being asked for
    time_share = 1.0  # its claim on time that is short
    blend_prior = 1.0  # the larger, the less its weight in a blend is penalised; 0 keeps it out
    uses_features = True  # otherwise it predicts the same for every row
    uses_unlabelled = False  # it reads `TrainingSet.unlabelled`, and fences the columns itself
    takes_any_numbers = True  # as its target, and so the steps of ordered classes too
    takes_many_classes = True  # otherwise only two
    takes_weights = True
    takes_directions = False  # its score never moves against `TrainingSet.directions`
    in_sql = False  # `export --to sql` covers its fits
    takes_sparse = False  # otherwise text and sparse blocks arrive reduced to a few numbers
    takes_links = False  # it reads only those, if there are any; otherwise they arrive as numbers
    # What a study may change of any learner.
    wanted = False  # the user asked for it or for its kind, so it may spend more on its grid
    plain = False  # it gets only columns in their own units
    most_columns: int | None = None  # of the table's, that each fit may use

    def __init__(self, **settings: Any) -> None:
        self.given = {name: self._checked(name, values) for name, values in settings.items()}

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={values}" for name, values in self.given.items())
        return f"{type(self).__name__}({given})"

    @abstractmethod
    def axes(self, shape: Shape) -> Sequence[Axes]:
        """The default grid, as products of axes. Both go simplest first."""

    @abstractmethod
    def fit(self, train: TrainingSet, path: Path, seed: int) -> Fitted:
        """Fit every setting of the path. Raise `CannotFitError` with a reason, if need be."""

    def cost(self, shape: Shape, path: Path) -> Cost:
        """Of fitting the path on `shape.rows` rows and predicting a quarter as many."""
        cells = shape.rows * max(shape.width, 1)
        return Cost(seconds=2e-8 * cells * len(path), megabytes=16e-6 * cells)

    def by_default(self, shape: Shape) -> bool:
        """Whether to enter a study that did not ask for this learner by name."""
        return self.quick or shape.effort != "quick"

    def objection(self, setting: Setting, shape: Shape) -> str | None:
        """Why this setting cannot be fitted on such a table, if it cannot."""
        return None

    def objections(self, grid: Sequence[Setting], shape: Shape) -> dict[int, str]:
        """The same for a whole grid, by position."""
        settings = map(self.with_defaults, grid)
        reasons = (_mixes_columns(each, shape) or self.objection(each, shape) for each in settings)
        return {position: reason for position, reason in enumerate(reasons) if reason}

    def unsuited(self, task: str, weighted: bool = False, monotone: bool = False) -> str | None:
        """Why the learner cannot enter such a study at all."""
        if set(self.tasks).isdisjoint(TASKS[task].served_by):
            return f"it is not a method for {TASK_WORDS[task]}"
        if monotone and not self.takes_directions:
            return "it cannot keep to --increasing or --decreasing"
        return "it has no way to use row weights" if weighted and not self.takes_weights else None

    def remark(self, shape: Shape) -> str | None:
        """Any cap or approximation that the plan should mention."""
        return None

    def relevant(self, setting: Setting) -> Setting:
        """The setting without what has no effect in it, such as gamma for a linear kernel."""
        return setting

    def is_unpenalised(self, setting: Setting, classes: int) -> bool:
        """Whether this is a line fitted by maximum likelihood, for which the usual tests hold."""
        return False

    def has_log_link(self, setting: Setting) -> bool:
        """Whether a predicted number is an exponential, and so is always above 0."""
        return False

    def variance_power(self, setting: Setting) -> float:
        """The power of the mean that a number's variance is taken to grow with."""
        return 0.0

    def grid(self, shape: Shape, steps: bool = True) -> list[Setting]:
        """The default grid, with the values that were given in place of their axes.

        Unless values were given or `steps` is false, it also tries the steps that suit the shape.
        """
        products = (
            self._axes_with_steps(shape)
            if steps and not self.given and not self.plain
            else self.axes(shape)
        )
        grid = self._product([{**axes, **self._given_simplest_first()} for axes in products])
        if self.given:
            return grid
        return [s for s in grid if not self.objection(self.with_defaults(s), shape)] or grid

    def slowing(self, rate: str, usual: float) -> float:
        """How many times as long a default grid must run, at the lowest rate that was given."""
        return min(max(usual / float(min(self.given.get(rate, [usual]))), 1.0), MOST_SLOWING)

    def with_values(self, **settings: Any) -> Self:
        """A copy with these values given as well."""
        changed = copy.copy(self)
        changed.given = self.given | {name: self._checked(name, v) for name, v in settings.items()}
        return changed

    def changed(self, **traits: Any) -> Self:
        """A copy with these values of `wanted`, `plain` or `most_columns`."""
        changed = copy.copy(self)
        vars(changed).update(traits)
        return changed

    def renamed(self, name: str) -> Self:
        """A copy that enters a study under another name, and fits exactly as this one does."""
        changed = copy.copy(self)
        changed.name = name
        return changed

    def given_grid(self) -> list[Setting]:
        """Only the values that were given, in their order, with everything else at its default."""
        return self._product([self.given])

    def paths(self, grid: Sequence[Setting]) -> list[Path]:
        """The grid, split into the sets of settings that share one fit."""
        settings = [self.with_defaults(setting) for setting in grid]
        sharing: dict[str, list[int]] = {}
        for position, setting in enumerate(settings):
            fixed = [value for name, value in setting.items() if name not in self.along]
            sharing.setdefault(repr(fixed), []).append(position)
        return [Path(tuple(settings[m] for m in path), tuple(path)) for path in sharing.values()]

    def with_defaults(self, setting: Setting) -> Setting:
        """The setting with a value for every parameter."""
        known = self._parameters_and_steps
        return {**{name: parameter.default for name, parameter in known.items()}, **setting}

    @property
    def _parameters_and_steps(self) -> Mapping[str, Parameter]:
        return {**self.parameters, **STEPS}

    def _axes_with_steps(self, shape: Shape) -> Iterator[Axes]:
        """Its own axes, and coarser copies of them behind each step that may help."""
        own = self.axes(shape)
        if self.screens and shape.columns > max(3 * SCREENED, shape.rows):
            width = shape.width * SCREENED // shape.columns
            narrow = replace(shape, columns=SCREENED, width=width)
            own = [{**axes, "select": [SCREENED]} for axes in self.axes(narrow)]
        if "generate" in self.likes:
            own = [{**axes, "generate": [GENERATED]} for axes in own]
        # Skew is measured in each training set, never here, where held-out rows would have a say.
        if "transform" not in self.likes or not shape.columns:
            yield from own
        elif self.cheap and not shape.sparse and _spares_a_second_fit(shape):
            yield from own
            yield from ({**_coarser(axes, 8), "transform": ["quantile"]} for axes in own)
        else:
            yield from ({**axes, "transform": ["auto"]} for axes in own)
        for step, count in _reductions(shape):
            if step in self.likes:
                narrow = replace(shape, columns=count, width=count, sparse=False, effort="quick")
                yield from ({**_coarser(axes, 5), step: [count]} for axes in self.axes(narrow))

    def _given_simplest_first(self) -> Axes:
        known = self._parameters_and_steps if self.ours else {}
        return {n: known[n].simplest_first(v) if n in known else v for n, v in self.given.items()}

    def _product(self, products: Sequence[Axes]) -> list[Setting]:
        settings = (
            self.relevant(dict(zip(axes, values, strict=True)))
            for axes in products
            for values in itertools.product(*axes.values())
        )
        return list({repr(sorted(setting.items())): setting for setting in settings}.values())

    def _checked(self, name: str, values: Any) -> list[Any]:
        known = self._parameters_and_steps
        if name not in known:
            raise InputError(
                f'{self.name} has no setting "{name}".',
                f"{suggestion(name, known)}Its settings are: {listing(known)}",
            )
        label = f"{self.name}.{name}"
        return [known[name].checked(label, value) for value in values_given(label, values)]


def _spares_a_second_fit(shape: Shape) -> bool:
    return shape.width * shape.outputs <= shape.by_effort(0, 100, 1000)


def _reductions(shape: Shape) -> list[tuple[str, int]]:
    """Steps that narrow a table with more columns than rows, and to how many."""
    if shape.columns <= shape.rows:
        return []
    counts = shape.by_effort([50], [20, 200], [5, 20, 200])
    reductions = [("select", count) for count in counts if 2 * count <= shape.columns]
    reductions = reductions or [("select", shape.columns // 2)]
    if shape.rows <= MOST_ROWS_FOR_PCA and not shape.monotone:
        most = max(shape.fewest_rows // 3, 1)
        sizes = {min(count, most) for count in shape.by_effort([10], [15], [15, 45])}
        reductions += [("pca", count) for count in sorted(sizes)]
    return reductions


def _mixes_columns(setting: Setting, shape: Shape) -> str | None:
    mixed = shape.monotone and setting.get("pca")
    return "principal components cannot keep to --increasing or --decreasing" if mixed else None


def _coarser(axes: Axes, most: int) -> dict[str, Sequence[object]]:
    """At most this many values along each axis, evenly spaced and with both ends."""
    return {
        name: values
        if len(values) <= most
        else [values[round(n * (len(values) - 1) / (most - 1))] for n in range(most)]
        for name, values in axes.items()
    }
