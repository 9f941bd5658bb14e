"""Learning from rows with no target: python -m benchmarks.unlabelled [PART ...]

The parts are digits, tables and speed, which run by default, and vehicle, entry, shift, overhead
and large.
"""

import itertools
import sys
import warnings

import numpy as np
import polars as pl
from scipy import stats
from sklearn.semi_supervised import LabelSpreading

import outsample
from benchmarks.harness import timed, timed_once
from benchmarks.tables import DATA, TARGETS, path_of
from outsample.data.features import Features
from outsample.data.loading import load_dataset
from outsample.data.roles import Roles
from outsample.findings.sketch import sketch_of
from outsample.findings.unlabelled import examine_unlabelled
from outsample.learners import Propagation
from outsample.learners.steps import fit_path
from outsample.views.graph import nodes_of
from outsample.views.rows import TrainingSet, without_labels
from outsample.views.spreading import normalised, spread

ORDINARY = (
    *("german_credit", "pima", "vehicle", "spam", "satellite"),
    *("phoneme", "splice", "titanic", "abalone", "house_prices"),
)
OTHERS = (
    *("letter", "mfeat_fourier", "authorship", "waveform_40", "page_blocks", "bbc_articles"),
    *("kin8nm", "pol", "space_ga"),
)
SCORED_ROWS = 2_000


def table_of(name):
    """Shuffled, with its target's name."""
    path = next((DATA / "accuracy").glob(f"{name}.csv*"), None) or path_of(name)
    target = {**TARGETS, "bbc_articles": "category"}.get(name, "target")
    table = pl.read_csv(path, infer_schema_length=None)
    return table.sample(fraction=1, shuffle=True, seed=0), target


def hiding(table, target, labelled):
    """The table with a target only where the mask is true."""
    return table.with_columns(pl.when(pl.Series(labelled)).then(target).alias(target))


def studied(table, target, **options):
    return timed_once(outsample.compare, table, target, threads=1, report=False, **options)


def weight_of(study):
    """The share of the saved model that is propagation."""
    return study.model.ensemble.weights.get("propagation", 0.0)


def losses(study, rows, target):
    """For each row: its log loss, or its squared error."""
    truth = rows[target].to_numpy()
    if not study.result.target.labels:
        return (study.model.predict(rows) - truth) ** 2
    right = study.model.classes_ == truth[:, None]
    return -np.log((study.model.predict_proba(rows) * right).sum(axis=1).clip(1e-6))


def digits(draws=3):
    train, test = table_of("zip_train")[0], table_of("zip_test")[0]
    print("| Draw | Error, labelled rows alone | With the others | Lower by | Weight | Seconds |")
    errors = np.empty((draws, 2))
    for draw in range(draws):
        labelled = np.random.default_rng(draw).permutation(len(train)) < 100
        alone, short = studied(train.filter(labelled), "digit")
        both, long = studied(hiding(train, "digit", labelled), "digit")
        errors[draw] = [
            np.mean(s.model.predict(test) != test["digit"].to_numpy()) for s in (alone, both)
        ]
        before, after = errors[draw]
        figures = f"{before:.1%} | {after:.1%} | {1 - after / before:.0%} | {weight_of(both):.2f}"
        print(f"| {draw} | {figures} | {short:.1f}, {long:.1f} |", flush=True)
    before, after = errors.mean(axis=0)
    print(f"| Mean | {before:.1%} | {after:.1%} | {1 - after / before:.0%} | | |")


def tables(names=ORDINARY, draws=(0,)):
    """A quarter of each table is set aside. The rest has 90% of its labels hidden."""
    print("| Table | Labels | Weight | Change in loss (95% interval) | Seconds |")
    changes = []
    for name, draw in itertools.product(names, draws):
        table, target = table_of(name)
        test, train = table[: len(table) // 4], table[len(table) // 4 :]
        labelled = np.arange(len(train)) % 10 == draw
        alone, short = studied(train.filter(labelled), target)
        both, long = studied(hiding(train, target, labelled), target, task=alone.result.target.task)
        before, after = losses(alone, test, target), losses(both, test, target)
        gaps = (after - before) / before.mean()
        changes.append(gaps.mean())
        change = f"{gaps.mean():+.1%} ± {1.96 * stats.sem(gaps):.1%}"
        cells = f"{labelled.sum()} | {weight_of(both):.2f} | {change} | {short:.1f}, {long:.1f}"
        print(f"| {name} | {cells} |", flush=True)
    margin = stats.t.ppf(0.975, len(changes) - 1) * stats.sem(changes)
    print(f"| Mean | | | {np.mean(changes):+.1%} ± {margin:.1%} | |")


def vehicle():
    """The worst of those tables, with other rows labelled."""
    tables(["vehicle"], range(1, 7))


def speed(rows=100_000, labels=1_000, classes=10):
    """First the spreading alone, on one given graph. Then a whole fit, search and all."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    X = rng.normal(size=(rows, 16)) + 1.2 * rng.normal(size=(classes, 16))[y]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    given = np.where(np.arange(rows) < labels, y, -1)
    seeds, learner = given[:, None] == np.arange(classes), Propagation()
    train = TrainingSet(Features.from_numbers(X[:labels]), y[:labels], classes)
    path = learner.paths([{}])[0]
    others = without_labels(Features.from_numbers(X[labels:]))
    fit_path(learner, train.take(np.arange(labels)), path, 0)  # loads the kernels
    fitted, whole = timed_once(fit_path, learner, train, path, 0, unlabelled=others)
    nodes = others.shared(nodes_of, path["n_neighbors"]).joined_by(train.features, train)
    graph, order = nodes.graph(), np.r_[labels:rows, :labels]
    print("| Work | Ours, s | LabelSpreading, s | Ratio | Agreement |")
    for alpha in (0.2, 0.5, 0.9, 0.98):
        [found], ours = timed(lambda a=alpha: spread(normalised(graph), seeds[order], [a]))
        peer = LabelSpreading(lambda a, b: graph, alpha=alpha, max_iter=10_000)
        _, theirs = timed(lambda peer=peer: peer.fit(X[order], given[order]))
        same = np.mean(found.argmax(axis=1) == peer.transduction_)
        _race(f"One graph, alpha {alpha}", ours, theirs, f"{same:.2%} of the labels")
    peer = LabelSpreading(
        "knn", n_neighbors=path["n_neighbors"], alpha=path["alpha"], max_iter=10_000
    )
    _, theirs = timed(lambda: peer.fit(X, given))
    ours = np.mean(fitted.inner.values[0].argmax(axis=1) == y[order])
    accuracies = f"{ours:.2%} and {np.mean(peer.transduction_ == y):.2%} right"
    _race("Each with its own search, alpha 0.9", whole, theirs, accuracies)


def _race(work, ours, theirs, agreement):
    print(
        f"| {work} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}x | {agreement} |", flush=True
    )


def entry(labels=150):
    """What it adds to a quick study, by the number of unlabelled rows for each labelled one."""
    ratios, changes = (0, 0.3, 1, 3, 10), []
    usual = ["ridge", "logistic", "lda", "knn", "forest", "symmetric_boosting", "blend"]
    print("| Table |", " | ".join(map(str, ratios)), "|")
    for name in ("zip_train", "satellite", "spam", "phoneme", "abalone", *OTHERS):
        table, target = table_of(name)
        test, train = table[: len(table) // 4][:SCORED_ROWS], table[len(table) // 4 :]
        options = {"effort": "quick", "learners": usual}
        alone = studied(train[:labels], target, **options)[0]
        before = losses(alone, test, target).mean()
        options |= {"learners": [*usual, "propagation"]}
        changes.append([])
        for ratio in ratios:
            rows = train[: int(labels * (1 + ratio))]
            both = studied(hiding(rows, target, np.arange(len(rows)) < labels), target, **options)[
                0
            ]
            changes[-1].append(losses(both, test, target).mean() / before - 1)
        print(f"| {name} |", " | ".join(f"{c:+.1%}" for c in changes[-1]), "|", flush=True)
    print("| Mean |", " | ".join(f"{c:+.1%}" for c in np.mean(changes, axis=0)), "|")


def shift(draws=3):
    """How often the finding is raised, by how the labelled rows were picked."""
    names = [*pl.read_csv(DATA / "accuracy" / "tables.csv")["name"], *("spam", "pima", "abalone")]
    raised = {}
    for name in names:
        table, target = table_of(name)
        table, rng = table[:3_000], np.random.default_rng(0)
        varied = [c for c in table.drop(target) if c.dtype.is_numeric() and c.n_unique() > 20]
        for share in (0.1, 0.5, 0.97):
            for _ in range(draws):
                picks = {"at random": rng.random(len(table))}
                if varied:
                    ranks = varied[rng.integers(len(varied))].rank().fill_null(0).to_numpy()
                    scores = stats.norm.ppf((ranks + 0.5) / (len(table) + 1))
                    picks["leaning on a column"] = scores + rng.normal(size=len(table))
                for way, keys in picks.items():
                    rows = hiding(table, target, keys > np.quantile(keys, 1 - share))
                    raised.setdefault((way, share), []).append(_is_raised(rows, target))
    grouped = {"vowel_train": "speaker", "parkinsons": "subject", "bike_hour": "dteday"}
    for name, group in grouped.items():
        table, target = table_of(name)
        groups = table[group].unique().sort()
        for draw in range(10):
            labelled = table[group].is_in(groups.sample(fraction=0.4, seed=draw).implode())
            found = _is_raised(hiding(table, target, labelled), target, group)
            raised.setdefault(("whole groups at random", 0.4), []).append(found)
    for (way, share), found in sorted(raised.items()):
        print(f"| {way} | {share:.0%} labelled | {sum(found)} of {len(found)} |")


def _is_raised(table, target, group=None):
    """The finding reads no label. Row numbers stand in, so that one class alone is no error."""
    table = table.with_columns(
        pl.when(pl.col(target).is_not_null()).then(pl.row_index()).alias(target)
    )
    dataset = load_dataset(table, target, task="regress", roles=Roles(group=group))
    return bool(examine_unlabelled(sketch_of(dataset), dataset))


def overhead():
    """A few blank targets, against the same table without those rows."""
    for name in ("pima", "adult_train"):
        table, target = table_of(name)
        labelled = np.arange(len(table)) >= 5
        options = {"threads": 1, "report": False, "learners": "lda", "effort": "quick"}
        for rows in (table.filter(labelled), hiding(table, target, labelled)):
            _, seconds = timed(
                lambda rows=rows, t=target, o=options: outsample.compare(rows, t, **o)
            )
            print(f"| {name} | {len(rows):,} rows | {seconds:.3f} s |")


def large():
    """Default studies of 100,000 rows, and of text, beside the seconds that the plan expects."""
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=100_000)
    X = rng.normal(size=(len(y), 40)) + 0.6 * rng.normal(size=(10, 40))[y]
    clumps = pl.DataFrame(X).with_columns(y=y), "y"
    cases = {"clumps": clumps, "bbc": table_of("bbc_articles"), "sms": table_of("sms_spam")}
    print("| Table | Labels | Whole study, s | Propagation, s | Planned, s |")
    for name, labels in (("clumps", 500), ("clumps", 10_000), ("bbc", 100), ("sms", 200)):
        table, target = cases[name]
        rows = hiding(table, target, np.arange(len(table)) < labels)
        [planned] = [e for e in outsample.preview(rows, target).learners if e.name == "propagation"]
        study, seconds = studied(rows, target)
        own = f"{study.result.row_of('propagation').seconds:.1f} | {planned.schedule.seconds:.1f}"
        print(f"| {name} | {labels:,} | {seconds:.1f} | {own} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", outsample.FindingWarning)
    parts = {
        each.__name__: each
        for each in (digits, tables, vehicle, speed, entry, shift, overhead, large)
    }
    for part in sys.argv[1:] or ("digits", "tables", "speed"):
        parts[part]()
