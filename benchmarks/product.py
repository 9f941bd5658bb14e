"""The product's own targets, through the command: start-up, real tables, size and steadiness.

Each check prints what it measured. Run them on an idle machine.
"""

import argparse
import shutil
import signal
import socket
import tempfile
import threading
import time
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
from sklearn import ensemble, metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import outsample
from benchmarks.commands import COMMAND, run, start
from benchmarks.harness import timed
from benchmarks.peers import either
from benchmarks.tables import DATA, REGRESS, TARGETS, path_of
from tests.studies import without_times

SMALL = [
    *("saheart", "spam", "german_credit", "vehicle", "abalone", "prostate", "vowel_train", "sonar"),
    *("breast_cancer_wisconsin", "glass", "pima", "khan_train", "parkinsons", "biochemists"),
    *("bike_day", "iris"),
]


def compare(table, out, *options):
    return ["compare", path_of(table), "--target", TARGETS[table], "--out", out, "--json", *options]


def made_up(rows, columns, seed=0):
    """Two classes that depend on ten columns, with curves and interactions."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).round(4)
    signal = X[:, :4].sum(axis=1) / 2 + X[:, 4] * X[:, 5] + np.sin(2 * X[:, 6]) + np.abs(X[:, 7])
    signal += 1.5 * ((X[:, 8] > 0.5) & (X[:, 9] < 0))
    return pl.DataFrame(X).with_columns(y=(signal + rng.logistic(size=rows) / 2 > 1).astype(int))


def start_up(folder):
    """Help, a first and a later study, Ctrl-C, and predicting a few rows."""
    print(f"--help: {min(run('--help').seconds for _ in range(5)):.2f} s")
    cache = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    first, later = (run(*compare("saheart", folder / name), **cache) for name in "ab")
    print(f"saheart: {later.seconds:.1f} s; the first time {first.seconds:.1f} s")
    print(f"compiling is announced: {'ompiling' in first.messages}")
    for moment in 3, 5:
        process = start(*compare("letter", folder / "stopped"))
        time.sleep(moment)
        process.send_signal(signal.SIGINT)
        sent = time.perf_counter()
        print(f"Ctrl-C: status {process.wait()} after {time.perf_counter() - sent:.2f} s")
    rows = pd.read_csv(path_of("saheart")).head(3)
    rows.to_csv(folder / "few.csv", index=False)
    for learner in "logistic", "knn", "svm", "forest", "boosting", "network":
        run(*compare("saheart", folder / "one", "--learners", learner, "--no-report"))
        seconds = min(run("predict", folder / "one", folder / "few.csv").seconds for _ in range(3))
        predict, row = outsample.load(folder / "one").model.predict, rows.head(1)
        _, hundred = timed(lambda predict=predict, row=row: [predict(row) for _ in range(100)])
        print(f"predict with {learner}: command {seconds:.2f} s, one row {10 * hundred:.2f} ms")


def real_tables(folder):
    """The default study of each small table, beside an untuned forest."""
    for table in SMALL:
        done = run(*compare(table, folder / table))
        study, predicted = done.json, run("predict", folder / table, path_of(table)).output
        name = "accuracy" if study["task"] == "classify" else "rmse"
        ours = study["estimate"][name]
        line = f"{table}: {done.seconds:.1f} s, {study['chosen']['learner']}, {name} "
        line += "{value:.4g} ({low:.4g} to {high:.4g})".format(**ours)
        if name == "accuracy":
            line += f", auc {study['estimate']['auc']['value']:.3f}"
        if table in SMALL[:5]:
            line += f", forest {untuned_forest(table, folder / table):.4g}"
        print(
            f"{line}; {predicted.count(chr(10)) - 1} rows predicted; left out: {study['left_out']}",
            flush=True,
        )


def untuned_forest(table, study):
    """Its accuracy or RMSE on the study's own folds."""
    X = pd.read_csv(path_of(table))
    y, fold = X.pop(TARGETS[table]), pd.read_csv(study / "predictions.csv")["fold"]
    y = y.astype(float) if table in REGRESS else y.astype(str)
    forest = either(ensemble, "RandomForest", y)(random_state=0)
    guess = cross_val_predict(forest, pd.get_dummies(X), y, cv=PredefinedSplit(fold))
    return metrics.root_mean_squared_error(y, guess) if table in REGRESS else np.mean(y == guess)


def special_cases(folder):
    """Shuffled labels on a wide table, costs, text and ranking."""
    khan = pl.read_csv(path_of("khan_train"))
    study = outsample.compare(
        khan.with_columns(pl.col("tumour").shuffle(0)), "tumour", report=False
    )
    print(
        f"khan, shuffled: auc {study.estimate['auc']}, beats the baseline: {study.beats_baseline}"
    )
    study = run(*compare("german_credit", folder / "costs", "--cost", "bad", "good", 5)).json
    print(f"german_credit: cost {study['estimate']['cost']}")
    done = run(*compare("sms_spam", folder / "sms"))
    print(f"sms_spam: accuracy {done.json['estimate']['accuracy']} in {done.seconds:.0f} s")
    train, test = DATA / "rank_train.csv.gz", DATA / "rank_test.csv"
    done = run(
        "compare",
        train,
        "--target",
        "relevance",
        "--query",
        "query",
        "--test",
        test,
        "--out",
        folder / "rank",
        "--json",
    )
    train, test = pd.read_csv(train), pd.read_csv(test)
    features = train.columns.drop(["relevance", "query"])
    sizes = train.groupby("query", sort=False).size()
    peer = lightgbm.LGBMRanker(verbosity=-1).fit(train[features], train["relevance"], group=sizes)
    scored = outsample.score(
        test[["relevance", "query"]].assign(peer=peer.predict(test[features])),
        truth="relevance",
        score=["peer"],
        query="query",
    )
    print(
        f"ranking: NDCG@10 {done.json['estimate']['ndcg']} in {done.seconds:.0f} s; "
        f"LightGBM {scored.models['peer'].estimate['ndcg']}"
    )


def sized(folder, rows, columns):
    made_up(rows, columns).write_csv(folder / "table.csv")
    shutil.rmtree(folder / "sized", ignore_errors=True)
    done = run(
        "compare", folder / "table.csv", "--target", "y", "--out", folder / "sized", "--json"
    )
    page = (folder / "sized" / "report.html").stat().st_size / 1e6
    times = {row["learner"]: round(row["seconds"]) for row in done.json["leaderboard"]}
    print(
        f"{rows:,} × {columns:,}: {done.seconds:.0f} s, {done.gigabytes:.2f} GB, "
        f"report {page:.2f} MB; {times}",
        flush=True,
    )
    return done


def million(folder):
    """A million rows, and the model beside LightGBM's defaults on fresh ones."""
    done = sized(folder, 1_000_000, 30)
    train, test = made_up(1_000_000, 30), made_up(200_000, 30, seed=1)
    peer = lightgbm.LGBMClassifier(verbosity=-1).fit(
        train.drop("y").to_numpy(), train["y"].to_numpy()
    )
    ours = metrics.log_loss(test["y"], outsample.load(folder / "sized").model.predict_proba(test))
    theirs = metrics.log_loss(test["y"], peer.predict_proba(test.drop("y").to_numpy()))
    print(
        f"log loss {ours:.4f} ({done.json['chosen']['learner']}, "
        f"estimated {done.json['estimate']['log_loss']}); LightGBM {theirs:.4f}"
    )


def growth(folder):
    """Time and memory as the rows and the columns grow tenfold. `million` is the last step."""
    for rows, columns in (10_000, 30), (100_000, 30), (300, 100), (300, 1_000), (300, 10_000):
        sized(folder, rows, columns)


def threads(folder):
    """Two threads against one."""
    one, two = (
        run(*compare("abalone", folder / f"{n}", "--threads", n, "--no-report")) for n in (1, 2)
    )
    same = without_times(one.json) == without_times(two.json)
    print(
        f"abalone: {one.seconds:.1f} s on one thread, {two.seconds:.1f} s on two, "
        f"{one.seconds / two.seconds:.2f}x; the same study: {same}"
    )


def time_limit(folder):
    """The whole command against its limit."""
    for table, limit in ("vehicle", 6), ("spam", 10), ("letter", 20):
        done = run(*compare(table, folder / table, "--time-limit", limit))
        print(f"{table}: {done.seconds:.1f} s of {limit}, {len(done.json['leaderboard'])} learners")


def dask(folder):
    """Two workers on this machine, one of which is killed midway."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, program = f"tcp://127.0.0.1:{port}", COMMAND.with_name("dask")
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    expected = without_times(run(*compare("vehicle", folder / "threads", "--no-report")).json)
    cluster = [start("scheduler", "--port", port, *local, program=program)]
    cluster += [
        start("worker", address, "--nthreads", 1, "--no-nanny", *local, program=program)
        for _ in "ab"
    ]
    try:
        time.sleep(5)
        for name, killer in ("whole", None), ("one killed", threading.Timer(6, cluster[-1].kill)):
            if killer:
                killer.start()
            done = run(*compare("vehicle", folder / name, "--no-report", "--scheduler", address))
            print(
                f"Dask, {name}: {done.seconds:.0f} s; "
                f"the same study: {without_times(done.json) == expected}"
            )
    finally:
        for process in cluster:
            process.kill()


def kills(folder):
    """Killed at 20 random moments, and run again each time."""
    options = "--effort", "quick", "--no-report"
    whole = run(*compare("german_credit", folder / "whole", *options))
    same = killed = 0
    for attempt, share in enumerate(np.random.default_rng(0).uniform(0.25, 1, 20)):
        arguments = compare("german_credit", folder / str(attempt), *options)
        process = start(*arguments)
        time.sleep(share * whole.seconds)
        process.kill()
        killed += process.wait() != 0
        same += without_times(run(*arguments).json) == without_times(whole.json)
    print(f"{killed} of 20 were killed before they ended; {same} then gave the same study")


CHECKS = [start_up, real_tables, special_cases, million, growth, threads, time_limit, dask, kills]


def main():
    checks = {check.__name__: check for check in CHECKS}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.product", description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(checks)}; all by default")
    for name in parser.parse_args().checks or checks:
        with tempfile.TemporaryDirectory() as folder:
            checks[name](Path(folder))


if __name__ == "__main__":
    main()
