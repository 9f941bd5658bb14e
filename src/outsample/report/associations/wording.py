"""The sentences that the terminal and the page share."""

from pathlib import Path

from outsample.associations.result import BasketResult, Recommending, Rule
from outsample.associations.rules import FALSE_DISCOVERY_RATE
from outsample.data.words import counted
from outsample.numerals import percent, with_interval
from outsample.report.opening import Opening, settle, using

_SCHEMES = {
    "nested": "nested cross-validation",
    "holdout": "a holdout of a fifth",
    "time": "training on each period's past",
}


def opening(result: BasketResult, folder: Path | None) -> Opening:
    recommender = result.recommender.chosen if result.recommender else "popularity"
    return Opening(
        f"{headline(result)}; to recommend, use {recommender}",
        recommending(result),
        result.findings,
        advice=settle(result.findings, "run baskets again"),
        command=using(folder, rows="NEW_BASKETS.csv"),
    )


def headline(result: BasketResult) -> str:
    if not (rules := len(result.rules)):
        return "No rule holds on new baskets"
    return f"{counted(rules, 'rule')} hold{'s' * (rules == 1)} on new baskets"


def conclusion(result: BasketResult) -> str:
    search = result.search
    if not search.candidates:
        return f"No two items are together often enough for a support of {search.support:,}."
    first, second = ("The earlier", "the later") if result.timed else ("One", "the other")
    words = (
        f"{first} half of the baskets gave {counted(search.candidates, 'candidate rule')}, and "
        f"{search.tested:,} looked better than basket sizes, popularity and shorter rules explain."
    )
    if not result.rules:
        return f"{words} None was confirmed in {second} half."
    return (
        f"{words} Of those, {second} half confirmed {len(result.rules):,}, at a false discovery "
        f"rate of {percent(FALSE_DISCOVERY_RATE)}."
    )


def recommending(result: BasketResult) -> list[str]:
    if (found := result.recommender) is None:
        return [
            "Too few baskets have a second item to compare recommenders, so popularity is saved."
        ]
    wanted = "the next click" if found.next_click else "an item hidden from a new basket"
    rate = f"Its top 10 hold {wanted} at a rate of {with_interval(found.estimate)}"
    if found.chosen == found.standings[0].method:
        return [f"{rate}.", "No other method ranked them better."]
    if found.beats_baseline:
        return [f"{rate}.", f"That is {with_interval(found.gain)} more than popularity."]
    return [f"{rate}.", "That is not clearly better than popularity."]


def standings(found: Recommending) -> list[list[str]]:
    rows = [[each.method, with_interval(each.estimate), each.setting] for each in found.standings]
    return [["Recommender", "Hit rate at 10", "Best setting"], *rows]


def rule_name(rule: Rule) -> str:
    return f"{' + '.join(rule.conditions)} -> {rule.outcome}"


def baskets(result: BasketResult) -> str:
    return f"{result.baskets:,}, of {counted(result.items, 'item')}, read as {result.reading}."


def method(result: BasketResult) -> list[str]:
    search = result.search
    lines = [
        f"Rules have up to {search.max_length} items and are in at least "
        f"{counted(search.support, 'basket')}. Confidence and lift, with 95% intervals, are from "
        f"the {search.held_out:,} held-out baskets."
    ]
    if found := result.recommender:
        asked = counted(found.queries, "click" if found.next_click else "hidden item")
        lines.append(f"Hit rates are from {asked}, by {_SCHEMES[found.scheme]}.")
        lines.append(
            "The recommender is chosen by NDCG at 10, which also counts how high a hit is."
        )
    return lines
