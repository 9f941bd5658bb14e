"""`rules`, `scorecard` and `bayes_net` against wittgenstein, FasterRisk, pgmpy and naive Bayes."""

import argparse
import time
import warnings

import numpy as np
from sklearn.metrics import log_loss, mutual_info_score, roc_auc_score
from threadpoolctl import threadpool_limits

import outsample
from benchmarks import rule_peers as peers
from benchmarks.harness import timed
from outsample.data.loading import load_dataset, read_labelled
from outsample.learners import BayesNet, Rules, Scorecard
from outsample.learners.steps import fit_path
from outsample.views.rows import Rows, TrainingSet


def one_fit(learner, train):
    """The model, its dataset, and the seconds of a fit from raw features, as the peer's is."""
    data = load_dataset(train, "target", task="classify")
    [path], classes = learner.paths(learner.given_grid()), len(data.target.labels)
    model, seconds = timed(
        lambda: fit_path(learner, TrainingSet(data.features, data.y, classes), path, seed=0)
    )
    return model, data, seconds


def scored(learner, name):
    train, test = peers.split(name)
    model, data, seconds = one_fit(learner, train)
    new = read_labelled(data.schema, test)
    return model.predict(Rows(new.features))[0], new.y, model.inner.sizes()[0], seconds


def tuned(learner, train, **options):
    start = time.process_time()
    options |= {"task": "classify", "choose": learner, "threads": 1, "report": False}
    study = outsample.compare(train, "target", learners=learner, **options)
    return study.model, time.process_time() - start


def rules(use):
    """One fit that may have as many conditions as RIPPER took, and a study that chooses its own."""
    print(
        "| Table | Error | RIPPER | Conditions | RIPPER | ms | Ratio | Study's error | Conditions |"
    )
    print("|---|" + "--:|" * 8)
    wins, own_wins, ratios = [], [], []
    for name in peers.tables(use):
        if not (peer := peers.kept(peers.ripper, name)):
            print(f"| {name} | RIPPER took over {peers.CAP} s |")
            continue
        scores, y, size, seconds = scored(Rules(max_conditions=max(peer["conditions"], 1)), name)
        error, (train, test) = np.mean(scores.argmax(axis=1) != y), peers.split(name)
        model, _ = tuned("rules", train, measure="error")
        own = np.mean(model.predict(test) != test["target"]), model.printout().size
        wins.append(error < peer["error"] and size <= peer["conditions"])
        own_wins.append((own[0] < peer["error"], own[1] <= peer["conditions"]))
        ratios.append(peer["seconds"] / seconds)
        print(
            f"| {name} | {error:.4f} | {peer['error']:.4f} | {size} | {peer['conditions']} | "
            f"{1000 * seconds:.1f} | {ratios[-1]:.0f}x | {own[0]:.4f} | {own[1]} |"
        )
    print(
        f"\nLower error with no more conditions on {sum(wins)} of {len(wins)}; "
        f"median {np.median(ratios):.0f}x, least {min(ratios):.0f}x. The study's error is lower on "
        f"{np.sum(own_wins, axis=0)[0]}, with no more conditions on {sum(map(all, own_wins))}.\n"
    )


def scorecard(use):
    print("| Table | AUC | FasterRisk | Conditions | FasterRisk | ms | Ratio |\n|---|" + "--:|" * 6)
    gaps, ratios = [], []
    for name in peers.tables(use, most_classes=2):
        if not (peer := peers.kept(peers.faster_risk, name)):
            print(f"| {name} | FasterRisk took over {peers.CAP} s |")
            continue
        scores, y, size, seconds = scored(Scorecard(max_conditions=peers.CARD_SIZE), name)
        auc = roc_auc_score(y, scores[:, 1])
        gaps.append(auc - peer["auc"])
        ratios.append(peer["seconds"] / seconds)
        print(
            f"| {name} | {auc:.4f} | {peer['auc']:.4f} | {size} | {peer['conditions']} | "
            f"{1000 * seconds:.1f} | {ratios[-1]:.0f}x |"
        )
    print(
        f"\nAUC less FasterRisk's: median {np.median(gaps):+.4f}, worst {min(gaps):+.4f}, no more "
        f"than 0.01 behind on {np.sum(np.array(gaps) >= -0.01)} of {len(gaps)}; "
        f"median {np.median(ratios):.0f}x, least {min(ratios):.0f}x.\n"
    )


def trees(_):
    """A link that carries no information is a tie among all such, and we leave those out."""
    print(
        "| Table | Links | pgmpy's | Of no information | Shared | Information | pgmpy's | Ratio |"
    )
    print("|---|" + "--:|" * 7)
    for name in ("vote", "soybean", "splice"):
        frame, peer = peers.complete_rows(name), peers.kept(peers.tree_search, name)
        model, data, seconds = one_fit(BayesNet(), frame)
        variables = model.inner.variables
        columns = [each.states.name(data.features.names) for each in variables]
        pairs = zip(columns, (each.parent for each in variables), strict=True)
        ours = {tuple(sorted((own, columns[at]))) for own, at in pairs if at is not None}
        theirs = {tuple(edge.split(" ~ ")) for edge in peer["edges"]}
        codes = frame.apply(lambda column: column.factorize()[0])
        classes = [rows for _, rows in codes.groupby("target")]
        told = {
            (a, b): sum(len(c) * mutual_info_score(c[a], c[b]) for c in classes) / len(frame)
            for a, b in ours | theirs
        }
        idle, totals = (
            sum(told[e] < 1e-12 for e in theirs),
            [sum(map(told.get, t)) for t in (ours, theirs)],
        )
        print(
            f"| {name} | {len(ours)} | {len(theirs)} | {idle} | {len(ours & theirs)} | "
            f"{totals[0]:.6f} | {totals[1]:.6f} | {peer['seconds'] / seconds:.0f}x |"
        )
    print()


def bayes_net(use):
    """Each is tuned and calibrated in a study of the training rows."""
    print("| Table | Log loss | naive_bayes |\n|---|--:|--:|")
    ratios = []
    for name in peers.tables(use):
        train, test = peers.split(name)
        models = (tuned(learner, train)[0] for learner in ("bayes_net", "naive_bayes"))
        ours, naive = (
            log_loss(test["target"], each.predict_proba(test), labels=each.classes_)
            for each in models
        )
        ratios.append(ours / naive)
        print(f"| {name} | {ours:.4f} | {naive:.4f} |")
    lower = sum(ratio < 1 for ratio in ratios)
    print(f"\nLower on {lower} of {len(ratios)}; median ratio {np.median(ratios):.3f}.\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rules, scorecard, trees, bayes_net)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--use", choices=["judge", "develop"], default="judge")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in arguments.parts or parts:
            parts[part](arguments.use)
