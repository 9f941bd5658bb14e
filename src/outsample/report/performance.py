"""How well a model does, in words that need no statistics."""

from collections.abc import Iterator, Mapping

import numpy as np

from outsample.data.target import Target
from outsample.inference.assessment import Assessment
from outsample.inference.estimates import Estimate
from outsample.inference.gains import class_shares, rare_class, top_rows, top_tenth
from outsample.measures.predictions import Predictions
from outsample.numerals import interval, percent, percents, typed, value_of
from outsample.report.text import joined, named

_INTERVAL = "95% interval "
FEW_FLAGGED = 0.2  # of as many rows as the rare class has


def performance(
    target: Target, assessment: Assessment, rows: Predictions, exposed: bool = False
) -> list[str]:
    """Each measure that is known has its say. Only the first calls its limits a 95% interval."""
    known = {name: e for name, e in assessment.estimates.items() if e.value is not None}
    if exposed:  # R² then says more of the exposure than of the model
        known.pop("r2", None)
    sentences = [*_of_classes(target, known, rows), *_of_amounts_and_ranks(target, known)]
    first, *others = sentences or [""]
    return [first, *(text.replace(_INTERVAL, "") for text in others)] if first else []


def operating_point(target: Target, assessment: Assessment) -> list[str]:
    """What a threshold that was set for a goal gives."""
    assert target.positive is not None
    positive = named(target.labels[target.positive])
    phrases = {
        "flagged": ("flags", " of the rows"),
        "recall": ("finds", f" of the {positive} rows"),
        "precision": ("is right about", " of those it flags"),
    }
    known = {name: e for name, e in assessment.estimates.items() if e.value is not None}
    first, *others = (f"{v} {_share(known[m], of)}" for m, (v, of) in phrases.items() if m in known)
    sentences = [f"It {joined([first, *(text.replace(_INTERVAL, '') for text in others)])}."]
    if "lift" in known:
        lift = _amount(known["lift"], " over a random pick").replace(_INTERVAL, "")
        sentences.append(f"That is a lift of {lift}.")
    return sentences


def flags_few(target: Target, assessment: Assessment, rows: Predictions) -> str:
    """What to do about a model that ranks a rare class well, yet hardly ever predicts it."""
    code, auc = rare_class(rows), assessment.estimates.get("auc", Estimate(None))
    if code is None or rows.predicted is None or rows.scores is None or (auc.low or 0) <= 0.5:
        return ""
    flagged = rows.predicted == code
    if rows.costs is not None or rows.mean(flagged) >= FEW_FLAGGED * class_shares(rows)[code]:
        return ""
    cut = rows.scores[top_rows(rows, code)[-1], rows.positive_class]
    return (
        f"Its threshold flags almost no one: it predicts {named(target.labels[code])} for "
        f"{flagged.sum():,} of {len(rows):,} rows. Sort rows by their "
        f"{'probability' if rows.probabilities else 'score'} instead, or set --threshold "
        f"{typed(cut, 3)} to flag about a tenth, or say what a miss costs "
        "with --cost."
    )


def _of_classes(target: Target, known: Mapping[str, Estimate], rows: Predictions) -> Iterator[str]:
    if "cost" in known:
        yield f"Its mistakes cost {_amount(known['cost'], ' a row')}."
    if "steps_error" in known:
        yield f"It misses by {_amount(known['steps_error'], ' steps on average')}."
    if "weighted_kappa" in known:
        yield f"Its weighted kappa is {_amount(known['weighted_kappa'], '')}; guessing gets 0."
    rare = rare_class(rows)
    if rare is not None and (top := top_tenth(rows)):
        held = _share(top, f" of the {named(target.labels[rare])} rows")
        yield f"The tenth of rows that it ranks highest holds {held}; a random tenth holds 10%."
    elif rare is None and "accuracy" in known and "cost" not in known:
        yield from _accuracy(target, known, rows)
    if target.positive is None:
        return
    positive = named(target.labels[target.positive])
    if "recall" in known and "specificity" in known:
        yield (
            f"It finds {_share(known['recall'], f' of the {positive} rows')} "
            f"and clears {_share(known['specificity'], ' of the others')}."
        )
    if rare == target.positive and rows.scores is None and "precision" in known:
        yield f"It is right about {_share(known['precision'], ' of the rows that it flags')}."
    if "auc" in known:
        yield (
            f"Given one row of each class, it scores the {positive} row higher "
            f"{_share(known['auc'], ' of the time')}; that is its AUC."
        )


def _accuracy(target: Target, known: Mapping[str, Estimate], rows: Predictions) -> Iterator[str]:
    """Never alone, where always predicting the commonest class would do as well."""
    accuracy, shares = known["accuracy"], class_shares(rows)
    right = f"It predicts the right class for {_share(accuracy, ' of rows')}"
    if (accuracy.low or 0) > shares.max() or shares.max() == 1:
        yield f"{right}."
        return
    if rows.classes > 2 and "balanced_accuracy" in known:
        found = _share(known["balanced_accuracy"], " of a class's rows, on average")
        yield f"It finds {found}; guessing finds {percent(1 / np.count_nonzero(shares))}."
    commonest = named(target.labels[shares.argmax()])
    yield f"{right}, but always saying {commonest} gets {percent(shares.max())}."


def _of_amounts_and_ranks(target: Target, known: Mapping[str, Estimate]) -> Iterator[str]:
    if "mae" in known:
        yield f"It misses {named(target.name)} by {_amount(known['mae'], ' on average')}."
    if "r2" in known and (known["r2"].value or 0) > 0:
        yield f"It explains {_share(known['r2'], ' of the variance')}; that is its R²."
    elif "r2" in known:
        yield f"It explains none of the variance: its R² is {_amount(known['r2'], '')}."
    if "ndcg" in known:
        worth = _share(known["ndcg"], " of the best possible ten")
        yield f"Its top ten rows are worth {worth}; that is its NDCG@10."


def _share(estimate: Estimate, of: str) -> str:
    assert estimate.value is not None
    if estimate.low is None or estimate.high is None:
        return percent(estimate.value) + of
    fine = estimate.high - estimate.low < 0.04
    value, low, high = percents(estimate.value, estimate.low, estimate.high, fine=fine)
    if low == high:  # such as >99.9% at both ends
        return value + of
    return f"{value}{of} ({_INTERVAL}{low} to {high})"


def _amount(estimate: Estimate, of: str) -> str:
    limits = interval(estimate)
    return value_of(estimate) + of + (f" ({_INTERVAL}{limits})" if limits else "")
