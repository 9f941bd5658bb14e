"""How well a model does, in words that need no statistics."""

from collections.abc import Iterator, Mapping

from outsample.data.target import Target
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.report.numbers import interval, percent, value_of
from outsample.report.text import named

_INTERVAL = "95% interval "


def performance(target: Target, assessment: Assessment) -> list[str]:
    """A few sentences. Only the first says that its limits are a 95% interval."""
    known = {name: e for name, e in assessment.estimates.items() if e.value is not None}
    tell = {"classify": _of_classes, "regress": _of_numbers, "rank": _of_rankings}[target.task]
    first, *others = [*tell(target, known)] or [""]
    return [first, *(text.replace(_INTERVAL, "") for text in others)] if first else []


def _of_classes(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "cost" in known:
        yield f"Its mistakes cost {_amount(known['cost'], ' a row')}."
    if "accuracy" in known:
        yield f"It predicts the right class for {_share(known['accuracy'], ' of rows')}."
    if target.positive is None:
        return
    positive = named(target.labels[target.positive])
    if "recall" in known and "specificity" in known:
        yield (
            f"It finds {_share(known['recall'], f' of the {positive} rows')} "
            f"and clears {_share(known['specificity'], ' of the others')}."
        )
    if "auc" in known:
        yield (
            f"Given one row of each class, it scores the {positive} row higher "
            f"{_share(known['auc'], ' of the time')}; that is its AUC."
        )


def _of_numbers(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "mae" in known:
        yield f"It misses {named(target.name)} by {_amount(known['mae'], ' on average')}."
    if "r2" in known and (known["r2"].value or 0) > 0:
        yield f"It explains {_share(known['r2'], ' of the variation')}; that is its R²."
    elif "r2" in known:
        yield f"It explains none of the variation: its R² is {_amount(known['r2'], '')}."


def _of_rankings(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "ndcg" in known:
        worth = _share(known["ndcg"], " of the best possible ten")
        yield f"Its top ten rows are worth {worth}; that is its NDCG@10."


def _share(estimate: Estimate, of: str) -> str:
    assert estimate.value is not None
    if estimate.low is None or estimate.high is None:
        return percent(estimate.value) + of
    fine = estimate.high - estimate.low < 0.04
    limits = f"{percent(estimate.low, fine)} to {percent(estimate.high, fine)}"
    return f"{percent(estimate.value, fine)}{of} ({_INTERVAL}{limits})"


def _amount(estimate: Estimate, of: str) -> str:
    limits = interval(estimate)
    return value_of(estimate) + of + (f" ({_INTERVAL}{limits})" if limits else "")
