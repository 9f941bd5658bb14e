"""From baskets to their rules and their recommender."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from outsample.associations.comparing import best_recommender
from outsample.associations.contents import Contents, halves_of
from outsample.associations.model import TOP, BasketModel
from outsample.associations.reading import Layout
from outsample.associations.recommenders import MOST_ITEMS
from outsample.associations.result import BasketResult, Rule, Searched
from outsample.associations.rules import Confirmed, Search, confirmed_rules
from outsample.data.words import counted
from outsample.engine.threads import computing, usable_threads
from outsample.errors import InputError
from outsample.finding import Finding
from outsample.inference.estimates import Estimate
from outsample.inference.spread import LEVEL
from outsample.numerals import typed

FEWEST_BASKETS = 20
Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


def run(
    contents: Contents, layout: Layout, support: float | None, longest: int, seed: int,
    threads: int | None,
) -> tuple[BasketResult, BasketModel]:  # fmt: skip
    baskets, items = contents.matrix.shape
    _check_size(contents, layout)
    search = Search(_as_count(support, baskets), longest, bool(layout.categories))
    halves = halves_of(contents.matrix, contents.clicks, seed)
    with computing(1):
        found = confirmed_rules(contents.matrix, halves, search)
    bounded = found.support > found.wanted_support
    # A support is a count of all the baskets, so each training set picks its own.
    recommending, offered, recommender = best_recommender(
        contents,
        layout.category_columns(contents.items),
        replace(search, support=None),
        seed,
        usable_threads(threads),
    )
    searched = Searched(
        found.support, longest, bounded, found.itemsets, found.candidates, found.tested,
        len(halves.test),
    )  # fmt: skip
    result = BasketResult(
        contents.source, baskets, items, layout.in_words(), contents.clicks is not None,
        measured(found, contents.items, len(halves.test)), searched, recommending, seed,
        (*contents.findings, *_limits_met(found, items), *_given_away(layout)),
    )  # fmt: skip
    if not recommender.from_latest:  # so new baskets need no times
        layout = replace(layout, time=None)
    return result, BasketModel(layout, contents.items, offered, recommender)


def measured(found: Confirmed, names: Sequence[str], baskets: int) -> tuple[Rule, ...]:
    """With Wilson's interval for the confidence, and the delta method's for the log of the lift."""
    given, popular, both = found.held_out.T.astype(np.float64)
    confidence, lift = both / given, both * baskets / (given * popular)
    centre = (both + Z**2 / 2) / (given + Z**2)
    margin = Z * np.sqrt(both * (1 - confidence) + Z**2 / 4) / (given + Z**2)
    variance = 1 / both - 1 / given - 1 / popular - 1 / baskets + 2 * both / (given * popular)
    factor = np.exp(Z * np.sqrt(np.maximum(variance, 0)))
    confidences = np.c_[confidence, centre - margin, np.clip(centre + margin, confidence, 1)]
    lifts = np.c_[lift, lift / factor, lift * factor]
    return tuple(
        Rule(
            tuple(sorted(names[item] for item in found.conditions[at] if item >= 0)),
            names[found.outcomes[at]],
            int(found.counts[at]),
            Estimate(*confidences[at].tolist()),
            Estimate(*lifts[at].tolist()),
            float(found.q_values[at]),
        )
        for at in np.lexsort((-confidence, -lifts[:, 1].round(9)))
    )


def _check_size(contents: Contents, layout: Layout) -> None:
    filled = int(np.count_nonzero(np.diff(contents.matrix.indptr)))
    if filled < FEWEST_BASKETS or len(contents.items) < 2:
        raise InputError(
            f"{contents.source} has {counted(filled, 'basket')} with something in it and "
            f"{counted(len(contents.items), 'item')}, read as {layout.in_words()}.",
            f"It takes {FEWEST_BASKETS} baskets and 2 items. If that reading is wrong, give "
            "--basket and --item, or --layout.",
        )


def _as_count(support: float | None, baskets: int) -> int | None:
    if support is None:
        return None
    if support > baskets:
        problem = f"--support is {typed(support)}, but there are only {baskets:,} baskets."
        raise InputError(problem, "Give a smaller number, or leave it out.")
    return math.ceil(round(support * baskets, 6)) if support < 1 else int(support)


def _limits_met(found: Confirmed, items: int) -> Iterator[Finding]:
    if found.support > found.wanted_support:
        yield Finding(
            "bounded_search",
            f"A support of {found.wanted_support:,} gives too many itemsets, so it was raised to "
            f"{found.support:,}. A smaller --max-length lets rarer rules in.",
        )
    if items > MOST_ITEMS:
        yield Finding(
            "many_items",
            f"Recommendations use the {MOST_ITEMS:,} most popular of the {items:,} items. "
            "A hidden item that is not among them counts as a miss.",
        )
    if items <= 2 * TOP:
        message = f"With only {items} items, any {TOP} of them hold most of the hidden ones."
        yield Finding("few_items", message)


def _given_away(layout: Layout) -> Iterator[Finding]:
    if len(layout.categories) > len(layout.flags):
        yield Finding(
            "hidden_levels",
            "A hidden level is one of the few of its empty column, so even popularity has a high "
            "hit rate here. To predict a column, use `compare`.",
        )
