"""Topics and key sentences against scikit-learn, sumy and rouge-score, on one thread.

python -m benchmarks.texts [topics] [shuffles] [sweep] [sentences] [truth]
"""

import sys
import warnings

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import outsample
from benchmarks.harness import timed_once
from benchmarks.lexrank import by_sumy
from benchmarks.tables import DATA, shuffled
from outsample.data.codes import random_blocks
from outsample.data.documents import sentences_of
from outsample.data.grams import count_single_words
from outsample.topic_models.judging import Half, sweep
from outsample.topic_models.lda import LDA
from outsample.topic_models.nmf import NMF, Factoriser, unit_rows
from outsample.topic_models.running import USUAL_KS

PEER_KS = (3, 5, 8)  # scikit-learn's LDA takes minutes over the whole range
SUMMARISED = (
    ("bbc_summaries", "document", 3),
    ("scitldr", "abstract", 3),
    ("scitldr", "abstract", 1),
)


def table(name):
    return pl.read_csv(DATA / f"{name}.csv.gz")


def topics():
    articles = table("bbc_articles")
    for k, seed in [(5, 0), (None, 0), (5, 1), (None, 1), (5, 2), (None, 2)]:
        options = {"truth": "category", "seed": seed, "threads": 1}
        found, seconds = timed_once(outsample.topics, articles, "text", k, **options)
        chosen = f"{found.chosen.method} with k = {found.chosen.k}"
        print(f"k={k}, seed {seed}: {chosen}, NMI {found.truth.nmi:.3f}, {seconds:.1f} s")
    for name in ("cora", "citeseer"):
        papers = DATA / f"{name}_papers.csv"
        found = outsample.topics(papers, "words", truth="field", threads=1)
        print(f"{name}: k = {found.chosen.k}, NMI {found.truth.nmi:.3f}")


def shuffles():
    """One shuffle of all the articles, and ten of 100 abstracts. Each should give k = 1."""
    articles, abstracts = table("bbc_articles")["text"], table("scitldr")["abstract"][:100]
    for name, texts, seeds in (("articles", articles, 1), ("abstracts", abstracts, 10)):
        found = [outsample.topics(shuffled(texts, seed), threads=1) for seed in range(seeds)]
        gain = max(each.evidence["gain"].max() for each in found)
        print(f"shuffled {name}: k = {[each.chosen.k for each in found]}, best gain {gain:.4f}")


def sweeps():
    """The peer gets our matrices, and only fits and transforms. We also count and judge."""
    from sklearn import decomposition

    texts = table("bbc_articles")["text"].unique(maintain_order=True)
    counts = count_single_words(texts)
    first = random_blocks(len(texts), None, 2) == 0
    halves = [Half(counts, train, max(USUAL_KS), 0) for train in (first, ~first)]

    def our_sweep():
        return sweep(count_single_words(texts), PEER_KS, 0, lambda f, items: [*map(f, items)])

    def their_fits(half, k):
        factors = decomposition.NMF(k, random_state=0).fit(unit_rows(half.weighted))
        dirichlet = decomposition.LatentDirichletAllocation(k, random_state=0).fit(half.weighted)
        for rows in (half.everything, half.shown):
            factors.transform(unit_rows(rows))
            dirichlet.transform(rows)
        words = factors.components_
        return NMF(words / words.sum(axis=1, keepdims=True)), LDA(dirichlet.components_)

    our_sweep()  # loads the kernel
    ours = timed_once(our_sweep)[1]
    fits, theirs = timed_once(lambda: [(h, k, their_fits(h, k)) for h in halves for k in PEER_KS])
    print(f"sweep of k = {PEER_KS}: {ours:.2f} s against {theirs:.1f} s, {theirs / ours:.1f}x")
    gains = [[h.judge(f)[1].mean() for f in (*h.fits(k), *peer)] for h, k, peer in fits]
    print("held-out gain a document (our NMF, LDA; theirs):", np.mean(gains, axis=0).round(2))

    def our_factors(half):
        return [*map(Factoriser(half.weighted, max(USUAL_KS), 0).fit, USUAL_KS)]

    def their_factors(half):
        return [
            decomposition.NMF(k, random_state=0).fit(unit_rows(half.weighted)) for k in USUAL_KS
        ]

    ours, theirs = (timed_once(list, map(fit, halves))[1] for fit in (our_factors, their_factors))
    print(f"NMF alone, every k: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f}x")


def reference_rouge(extracts, summaries):
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rouge1", "rouge2"])
    scores = (scorer.score(s, " ".join(e)) for e, s in zip(extracts, summaries, strict=True))
    return np.array([[score.fmeasure for score in each.values()] for each in scores])


def sentences():
    for name, text, n in SUMMARISED:
        rows = table(name)
        by_sumy(rows[text][:2], n, sentences_of), outsample.sentences(rows[:2], text)  # imports
        found, ours = timed_once(outsample.sentences, rows, text, n, threads=1)
        peer, theirs = timed_once(by_sumy, rows[text], n, sentences_of)
        own, other = (reference_rouge(each, rows["summary"]) for each in (found.sentences, peer))
        margin = 1.96 * (own - other).std(axis=0) / len(rows) ** 0.5
        print(
            f"{name}, n={n}: ROUGE {own.mean(0).round(4)} against {other.mean(0).round(4)} "
            f"(gap ± {margin.round(4)}); {ours:.3f} s against {theirs:.2f} s, {theirs / ours:.1f}x"
        )


def truth():
    for name, text, n in SUMMARISED:
        rows = table(name)
        found, seconds = timed_once(outsample.sentences, rows, text, n, truth="summary", threads=1)
        estimate = [round(each.value, 4) for each in found.estimate.values()]
        print(f"{name}, n={n}: {found.chosen.method}, ROUGE {estimate}, {seconds:.1f} s")
        entries = {entry.method: entry for entry in found.result.comparison.leaderboard}
        for method, entry in entries.items():
            gaps = (
                f"{g.value:+.4f} ({g.low:+.4f} to {g.high:+.4f})" for g in entry.behind.values()
            )
            print(f"  ahead of {method}: {', '.join(gaps)}")
        reference = reference_rouge(outsample.sentences(rows, text, n).sentences, rows["summary"])
        own = [each.value for each in entries["lexrank"].estimate.values()]
        print(f"  LexRank's ROUGE less rouge-score's: {np.abs(own - reference.mean(0)).max():.1e}")


PARTS = {
    "topics": topics,
    "shuffles": shuffles,
    "sweep": sweeps,
    "sentences": sentences,
    "truth": truth,
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
