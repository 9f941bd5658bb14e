"""AUC and its bootstrap interval, against scikit-learn, scors and rapidstats."""

from functools import partial

import numpy as np

from benchmarks.harness import Race, timed
from outsample import measures


def scored_rows(rows):
    random = np.random.default_rng(0)
    y = random.random(rows) < 0.3
    return y, 1 / (1 + np.exp(-y.astype(float) - random.normal(size=rows)))


def each_call(function, y, scores):
    """The value and the seconds of one call. Short calls are timed in a batch."""
    function(y[:100], scores[:100])
    calls = max(1, 200_000 // len(y))
    values, seconds = timed(lambda: [function(y, scores) for _ in range(calls)])
    return values[0], seconds / calls


def auc(rows):
    import rapidstats
    import scors
    from sklearn.metrics import roc_auc_score

    peers = {
        "scikit-learn": roc_auc_score,
        "scors": scors.roc_auc,
        "rapidstats": rapidstats.metrics.roc_auc,
    }
    y, scores = scored_rows(rows)
    value, seconds = each_call(measures.auc, y, scores)
    theirs = {name: each_call(function, y, scores) for name, function in peers.items()}
    fastest = min(theirs, key=lambda name: theirs[name][1])
    gap = max(abs(value - answer) for answer, _ in theirs.values())
    others = (f"{name} {theirs[name][1]:.2g} s" for name in peers if name != fastest)
    answers = f"within {gap:.0e}; {', '.join(others)}"
    return Race(seconds, fastest, theirs[fastest][1], answers, gap < 1e-9)


def bootstrap(rows):
    """1,000 resamples. The peer gets the faster of its two ways to draw them."""
    import rapidstats

    y, scores = scored_rows(rows)
    (low, high), seconds = timed(lambda: measures.bootstrap_auc(y, scores, resamples=1000))
    ways = (
        rapidstats.Bootstrap(1000, sampling_method=way, seed=0, n_jobs=1).roc_auc
        for way in ("multinomial", "poisson")
    )
    runs = [timed(partial(way, y, scores)) for way in ways]
    (their_low, _, their_high), their_seconds = min(runs, key=lambda run: run[1])
    gap = max(abs(low - their_low), abs(high - their_high)) / (high - low)
    return Race(
        seconds, "rapidstats", their_seconds, f"ends within {gap:.0%} of the width", gap < 0.1
    )


CASES = {
    "AUC, 1,000 rows": partial(auc, 1000),
    "AUC, 5 million rows": partial(auc, 5_000_000),
    "AUC's bootstrap interval, 1,000 rows": partial(bootstrap, 1000),
    "AUC's bootstrap interval, 50,000 rows": partial(bootstrap, 50_000),
}
