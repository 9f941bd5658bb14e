"""Rule induction: an ordered list of if-then rules. Each shorter list is met on the way."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from outsample.arrays import Array
from outsample.learners.base import Cost, Learner, Shape
from outsample.learners.conditions.covering import Covering
from outsample.learners.conditions.wording import Listing, about_conditions, all_of
from outsample.learners.printing import Legend, Printout, about_rows, rows_text
from outsample.learners.settings import Axes, Parameter, Path, Setting
from outsample.storage.layouts import require
from outsample.storage.values import storable
from outsample.views.conditions import BINS, Condition, offered
from outsample.views.rows import Rows, TrainingSet


@storable("decision_list")
@dataclass(frozen=True)
class DecisionList:
    """The first rule whose conditions all hold gives the scores. The last has no conditions."""

    rules: tuple[tuple[int, ...], ...]  # places among the model's conditions
    scores: Annotated[Array, "known rules _"]  # log class shares, or the mean
    weights: Annotated[Array, "amount rules"]  # of the training rows that it decides

    def check(self) -> None:
        require(self.rules[-1:] == ((),), "a decision list has no last rule")


@storable("decision_lists")
@dataclass(frozen=True)
class DecisionLists:
    conditions: tuple[Condition, ...]
    lists: tuple[DecisionList, ...]  # for each setting

    def predict(self, test: Rows) -> Array:
        holds = np.empty((len(self.conditions), len(test)), bool)
        for place, condition in enumerate(self.conditions):
            holds[place] = condition.holds(test.features)
        met = functools.cache(lambda rule: holds.take(rule, axis=0).all(axis=0) if rule else True)
        scores = []
        for each in self.lists:
            first = np.empty(len(test), np.intp)
            for place, rule in reversed([*enumerate(each.rules)]):
                np.copyto(first, place, where=met(rule))
            scores.append(each.scores.take(first, axis=0))
        return np.array(scores)

    def pick(self, index: int) -> "DecisionLists":
        chosen = self.lists[index]
        used, [rules] = _renumbered([chosen.rules])
        kept = DecisionList(rules, chosen.scores, chosen.weights)
        return DecisionLists(tuple(self.conditions[place] for place in used), (kept,))

    def sizes(self) -> Array:
        return np.array([sum(map(len, each.rules)) for each in self.lists])

    def printout(self, legend: Legend) -> Printout:
        own, names = self.pick(0), legend.names
        [chosen], words = own.lists, [condition.words(names) for condition in own.conditions]
        order = [(each.column, each.threshold) for each in own.conditions]
        ordered = (sorted(rule, key=order.__getitem__) for rule in chosen.rules[:-1])
        tests = [all_of([words[place] for place in rule]) for rule in ordered]
        heads = [f"{'else if' if at else 'if'} {test}" for at, test in enumerate(tests)]
        heads.append("else" if tests else "always")
        parts = zip(heads, legend.answers(chosen.scores), chosen.weights, strict=True)
        lines = tuple(f"{head}: {answer}, from {rows_text(size)}" for head, answer, size in parts)
        features, small_print = about_conditions(own.conditions, names)
        drawing = Listing.of(legend, heads, chosen.scores, chosen.weights)
        notes = ("The first rule that a row meets gives its prediction.",) * bool(tests)
        notes += about_rows(chosen.weights)
        size = int(own.sizes()[0])
        return Printout(
            "The rules", lines, size, "condition", features, notes, small_print, drawing
        )


class Rules(Learner):
    """A short ordered list of if-then rules, in the manner of RIPPER, for classes or a number.

    Settings: `max_conditions` and `max_rules`, all from one fit; `max_rule_length`,
    `min_samples_leaf`, `penalty`.
    """

    name = "rules"
    summary = "a short ordered list of if-then rules"
    in_sql = True
    parameters: ClassVar = {
        "max_conditions": Parameter(
            "the most conditions in the whole list", None, 1, whole=True, words=(None,)
        ),
        "max_rules": Parameter(
            'the most rules, without the last "else"', None, 1, whole=True, words=(None,)
        ),
        "max_rule_length": Parameter("the most conditions in one rule", 5, 1, 8, whole=True),
        "min_samples_leaf": Parameter(
            "the fewest rows that a rule decides", 3, 1, 1e9, whole=True, larger_is_simpler=True
        ),
        "penalty": Parameter(
            "the log-likelihood that a condition must gain, over the log of the number on offer",
            0.5, 0, above_low=True, larger_is_simpler=True,
        ),
    }  # fmt: skip
    along = ("max_conditions", "max_rules")
    time_share = 0.4
    blend_prior = 0.0
    form = "rules"

    def axes(self, shape: Shape) -> Sequence[Axes]:
        # Classes that follow exact rules can have exceptions that take many conditions to name.
        lengths = {"max_rule_length": [5, 8]} if shape.classes and shape.effort != "quick" else {}
        if "max_rules" in self.given:
            return [lengths]
        usual, finer = [2, 5, 9, 15, 25, 50], [1, 2, 3, 5, 7, 9, 12, 15, 20, 25, 35, 50, 80]
        return [{"max_conditions": shape.by_effort(usual, usual, finer), **lengths}]

    def by_default(self, shape: Shape) -> bool:
        return shape.effort == "thorough"

    def fit(self, train: TrainingSet, path: Path, seed: int) -> DecisionLists:
        choice = train.shared(offered)
        search = Covering(
            choice, path["max_rule_length"], path["min_samples_leaf"], path["penalty"]
        )
        limits, found = [*map(_limits, path.settings)], {}
        for following in search.lists():
            train.checkpoint()
            for at, (conditions, rules) in enumerate(limits):
                if at not in found and (
                    following.size > conditions or len(following.rules) > rules
                ):
                    room = conditions - search.size if len(search.rules) < rules else 0
                    found[at] = search.filled(room) if room else search
            if len(found) == len(path):
                break
            search = following
        chosen = [found.get(at, search) for at in range(len(path))]
        used, numbered = _renumbered([(*each.rules, ()) for each in chosen])
        with np.errstate(divide="ignore"):
            lists = tuple(
                DecisionList(
                    own, np.log(each.values) if train.classes else each.values, each.weights
                )
                for own, each in zip(numbered, chosen, strict=True)
            )
        return DecisionLists(tuple(map(choice.condition, used)), lists)

    def cost(self, shape: Shape, path: Path) -> Cost:
        longest = max(min(_limits(each)[0], 3 * _limits(each)[1]) for each in path.settings)
        grows = (1 + shape.outputs / 3) * min(longest, math.sqrt(shape.rows))
        cells = shape.rows * shape.columns
        each = 1e-4 + 3e-8 * shape.rows + 2e-9 * cells + 1e-8 * BINS * shape.columns
        return Cost(grows * each + 5e-8 * cells, 2e-5 * cells + 1e-2 * shape.columns)


def _limits(setting: Setting) -> tuple[float, float]:
    return setting["max_conditions"] or math.inf, setting["max_rules"] or math.inf


def _renumbered(
    lists: Sequence[Sequence[tuple[int, ...]]],
) -> tuple[list[int], list[tuple[tuple[int, ...], ...]]]:
    """The conditions that these lists use, and the lists in terms of those alone."""
    used = sorted({place for rules in lists for rule in rules for place in rule})
    new = {place: at for at, place in enumerate(used)}
    return used, [tuple(tuple(new[place] for place in rule) for rule in rules) for rules in lists]
