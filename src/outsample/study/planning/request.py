"""Which learners were asked for, with which settings, and who may win."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from outsample.errors import InputError, listing, suggestion
from outsample.learners.base import Learner
from outsample.learners.catalogue import BASELINE, CATALOGUE, learner_class
from outsample.learners.cumulative import SUFFIX, Cumulative, has_ordinal_form, learner_named
from outsample.model.ensemble import BLEND
from outsample.study.requirements import InSql, Readable, Requirement
from outsample.study.result import SIMPLEST

CHOICES = BLEND, SIMPLEST, Readable.name, InSql.name  # of --choose, beside the learners


@dataclass(frozen=True)
class Eligibility:
    """Who may win."""

    eligible: frozenset[str]
    insisted: str | None  # a learner, the simplest of those tied with the best, or a requirement
    priors: Mapping[str, float]  # how often each learner tends to win, if it may join a blend
    requirement: Requirement = field(default_factory=Readable)  # whose best model is reported

    @property
    def required(self) -> bool:
        """Whether the saved model must meet the requirement."""
        return self.insisted == self.requirement.name


@dataclass(frozen=True)
class Request:
    """The learners that were asked for, simplest first, checked before any table is read."""

    learners: Sequence[Learner]
    named: frozenset[str]  # these enter whether or not they would by default
    eligibility: Eligibility

    def named_for(self, task: str) -> set[str]:
        """A name stands for each form of the learner that suits the task."""
        named = set(self.named)
        for each in self.learners:
            if isinstance(each, Cumulative) and not each.unsuited(task):
                plain = each.regressor
                named |= {each.name} if plain.name in self.named else set()
                if plain.unsuited(task) and plain.name != self.eligibility.insisted:
                    named.discard(plain.name)
        return named


def requested(
    learners: Sequence[str | Learner] | str | None,
    settings: Mapping[str, Any] | None,
    choose: str | None,
    requirement: Requirement | None = None,
    most_columns: int | None = None,
) -> Request:
    """Make sense of `--learners`, `--set`, `--choose` and `--max-columns`."""
    requirement = requirement or Readable()
    listed = _listed(learners)
    singles = [each for each in listed if each != BLEND]
    by_name: dict[str, Learner] = {}
    for each in singles or CATALOGUE:
        learner = as_learner(each)
        if learner.name in by_name and not isinstance(each, str):
            raise InputError(
                f'two learners are called "{learner.name}".',
                "Give one learner a list of values to tune over, or give each its own name.",
            )
        by_name.setdefault(learner.name, learner)
    named = set(by_name if singles else ())
    for name in by_name.keys() & {*named, choose}:
        by_name[name] = by_name[name].changed(wanted=True)
    for learner in [*filter(has_ordinal_form, by_name.values())]:
        by_name.setdefault(learner.name + SUFFIX, Cumulative(learner))  # for ordered classes only
    eligible = {*by_name, *([BLEND] if BLEND in listed or not singles else [])}
    by_name.setdefault(BASELINE, learner_class(BASELINE)())
    # What is set for one form alone comes last, and so overrules what is set for both.
    for key, values in sorted((settings or {}).items(), key=lambda item: SUFFIX in item[0]):
        name, _, parameter = key.partition(".")
        _check_entered(name, by_name, f"--set {key}")
        for form in filter(by_name.__contains__, (name, name + SUFFIX)):
            by_name[form] = by_name[form].with_values(**{parameter: values})
        named.add(name)
    if choose in (BLEND, SIMPLEST):
        eligible |= {BLEND} & {choose}
    elif choose == requirement.name:
        by_name |= _prepared(by_name, requirement)
    elif choose is not None:
        _check_chosen(choose, by_name)
        named.add(choose)
    places = {name: place for place, name in enumerate(CATALOGUE)}
    order = sorted(
        by_name, key=lambda n: (places.get(n.removesuffix(SUFFIX), len(places)), n.endswith(SUFFIX))
    )
    priors = {n: e.blend_prior for n, e in by_name.items() if e.blend_prior and not e.explodes}
    eligibility = Eligibility(frozenset(eligible), choose, priors, requirement)
    return Request(
        [by_name[name].changed(most_columns=most_columns) for name in order],
        frozenset(named),
        eligibility,
    )


def _prepared(learners: Mapping[str, Learner], requirement: Requirement) -> dict[str, Learner]:
    suited = {
        n: requirement.prepared(each) for n, each in learners.items() if requirement.suits(each)
    }
    if not suited.keys() - {BASELINE}:
        raise InputError(*requirement.unmet)
    return suited


def as_learner(given: object) -> Learner:
    """The learner itself, or the one with this name."""
    if isinstance(given, str):
        return learner_named(given)
    if not isinstance(given, Learner):
        raise InputError(
            f"{given!r} is not a learner.",
            "Give a name, a learner such as KNN(), or outsample.learners.Sklearn(estimator).",
        )
    return given


def _listed(learners: Sequence[str | Learner] | str | None) -> list[str | Learner]:
    if learners is not None and (isinstance(learners, str) or not isinstance(learners, Iterable)):
        learners = [learners]
    listed: list[str | Learner] = []
    for each in learners or ():
        if isinstance(each, str):
            listed += [name.strip().casefold() for name in each.split(",") if name.strip()]
        else:
            listed.append(as_learner(each))
    return listed


def _check_chosen(name: str, learners: Mapping[str, Learner]) -> None:
    if name not in (*learners, *CATALOGUE) and (meant := suggestion(name, CHOICES)):
        raise InputError(f'--choose cannot be "{name}".', meant.strip())
    _check_entered(name, learners, f"--choose {name}")


def _check_entered(name: str, learners: Mapping[str, Learner], option: str) -> None:
    if name not in learners:
        as_learner(name)  # a misspelt name gets its own error
        plain = (
            each for each in learners if each.removesuffix(SUFFIX) not in learners.keys() - {each}
        )
        raise InputError(
            f"{option} names a learner that is not in the study.",
            f"Add {name} to --learners, which has: {listing(plain)}",
        )
