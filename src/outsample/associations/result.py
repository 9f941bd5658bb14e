"""What `baskets` found, as plain data, from which every report is made."""

from dataclasses import asdict, dataclass
from typing import Any

from outsample.finding import Finding, findings_json
from outsample.inference.estimates import Estimate
from outsample.storage.upgrades import FORMAT
from outsample.storage.values import storable

HIT_RATE = "hit_rate@10"


@storable("basket_rule")
@dataclass(frozen=True)
class Rule:
    """Baskets with all the `conditions` tend to have the `outcome`."""

    conditions: tuple[str, ...]
    outcome: str
    count: int  # of all the baskets, those with both
    confidence: Estimate  # this and the rest are from the held-out half
    lift: Estimate
    q: float

    def to_json(self) -> dict[str, Any]:
        return {
            "if": list(self.conditions),
            "then": self.outcome,
            "count": self.count,
            "confidence": self.confidence.to_json(),
            "lift": self.lift.to_json(),
            "q": self.q,
        }


@storable("basket_search")
@dataclass(frozen=True)
class Searched:
    """How far the search for rules went."""

    support: int
    max_length: int
    bounded: bool  # the support was raised, to keep the search short
    itemsets: int  # frequent in the first half
    candidates: int
    tested: int  # on the second half
    held_out: int  # baskets in the second half


@storable("basket_standing")
@dataclass(frozen=True)
class Standing:
    """A method's nested hit rate, and its best setting on all the baskets."""

    method: str
    setting: str
    estimate: Estimate


@storable("basket_recommending")
@dataclass(frozen=True)
class Recommending:
    """How often a hidden item was among the ten recommended."""

    chosen: str
    estimate: Estimate  # of choosing a method and a setting, and fitting it
    gain: Estimate  # over popularity
    standings: tuple[Standing, ...]  # popularity first
    scheme: str
    queries: int
    next_click: bool = False  # is what was hidden, and not an item at random

    @property
    def baseline(self) -> Estimate:
        return self.standings[0].estimate

    @property
    def beats_baseline(self) -> bool:
        return (self.gain.low or 0) > 0

    def to_json(self) -> dict[str, Any]:
        return {
            "chosen": self.chosen,
            "estimate": {HIT_RATE: self.estimate.to_json()},
            "baseline": {HIT_RATE: self.baseline.to_json()},
            "gain": {HIT_RATE: self.gain.to_json()},
            "beats_baseline": self.beats_baseline,
            "leaderboard": [
                {"method": s.method, "setting": s.setting, HIT_RATE: s.estimate.to_json()}
                for s in self.standings
            ],
            "scheme": self.scheme,
            "queries": self.queries,
            "next_click": self.next_click,
        }


@storable("basket_result")
@dataclass(frozen=True)
class BasketResult:
    source: str
    baskets: int
    items: int
    reading: str  # how the table was taken, in words
    timed: bool
    rules: tuple[Rule, ...]  # by the lower limit of their lift
    search: Searched
    recommender: Recommending | None  # None if too few baskets had an item to hide
    seed: int
    findings: tuple[Finding, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "task": "baskets",
            "baskets": self.baskets,
            "items": self.items,
            "rules": [rule.to_json() for rule in self.rules],
            "search": asdict(self.search),
            "recommender": self.recommender and self.recommender.to_json(),
            "seed": self.seed,
            "findings": findings_json(self.findings),
        }
