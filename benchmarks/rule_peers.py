"""The peers of `rules`, `scorecard` and `bayes_net`. They are slow, so their results are kept.

They need `pip install wittgenstein pgmpy`. FasterRisk needs NumPy 1, so install `fasterrisk` in an
environment of its own, and run `python -m benchmarks.rule_peers faster_risk TABLE...` there.
"""

import argparse
import json
import signal
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.tables import DATA

KEPT = Path(__file__).with_suffix(".json")
MOST_ROWS, TRAINING_SHARE = 5_000, 0.7
CAP = 60  # processor seconds, for a peer on a table
CARD_SIZE = 5  # conditions
QUANTILES = 32  # as many as `scorecard` tries


def tables(use, most_classes=np.inf):
    """The names of the classification tables that are for this use."""
    listed = pd.read_csv(DATA / "accuracy" / "tables.csv")
    return list(listed["name"][(listed["use"] == use) & (listed["classes"] <= most_classes)])


def split(name):
    """Training and test rows, with the classes numbered. The files are already shuffled."""
    frame = pd.read_csv(DATA / "accuracy" / f"{name}.csv.gz", nrows=MOST_ROWS)
    frame["target"] = np.unique(frame["target"], return_inverse=True)[1]
    cut = int(TRAINING_SHARE * len(frame))
    return frame[:cut], frame[cut:]


def complete_rows(name):
    """A table of categories, without the rows that have a gap. Its class is under "target"."""
    from outsample.data.reading import read_table  # which FasterRisk's environment lacks

    if name == "splice":
        return pd.read_csv(DATA / "accuracy" / "splice.csv.gz").dropna()
    table = read_table(DATA / "arff" / f"{name}.arff")
    pairs = zip(table.columns, table.values, strict=True)
    frame = pd.DataFrame({c.name: pd.Categorical.from_codes(v, c.levels) for c, v in pairs})
    return frame.rename(columns={frame.columns[-1]: "target"}).dropna().astype(str)


def ripper(name):
    """wittgenstein takes two classes. More are taken rarest first, as RIPPER prescribes."""
    from wittgenstein import RIPPER

    words = split(name)[0].select_dtypes(exclude="number").columns
    train, test = (
        part.fillna(dict.fromkeys(words, "?")).astype(dict.fromkeys(words, object))
        for part in split(name)
    )
    *rarer, commonest = train["target"].value_counts().index[::-1]
    predicted, conditions, seconds = np.full(len(test), -1), 0, 0.0
    for label in rarer:
        model, start = RIPPER(random_state=0), time.process_time()
        model.fit(train.drop(columns="target"), (train["target"] == label) * 1, pos_class=1)
        seconds += time.process_time() - start
        conditions += model.ruleset_.count_conds()
        covered = np.array(model.predict(test.drop(columns="target")), bool)
        predicted[covered & (predicted < 0)] = label
        train = train[train["target"] != label]
    predicted[predicted < 0] = commonest
    error = float(np.mean(predicted != test["target"]))
    return {"error": error, "conditions": conditions, "seconds": seconds}


def faster_risk(name):
    """It takes conditions ready made: quantiles, levels and gaps. Making them is not timed."""
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    train, test = split(name)
    both, conditions = pd.concat([train, test]), []
    for column in train.columns.drop("target"):
        conditions.append(both[column].isna())
        if pd.api.types.is_numeric_dtype(train[column]):
            cuts = train[column].quantile(np.arange(1, QUANTILES) / QUANTILES, "lower").unique()
            conditions += [both[column] <= cut for cut in cuts]
        else:
            conditions += [both[column] == level for level in train[column].dropna().unique()]
    X = np.array(conditions, float).T
    X = X[:, X[: len(train)].std(axis=0) > 0]
    start = time.process_time()
    search = RiskScoreOptimizer(X[: len(train)], 2.0 * train["target"].to_numpy() - 1, CARD_SIZE)
    search.optimize()
    points = search.get_models(0)[2]
    seconds = time.process_time() - start
    auc = roc_auc_score(test["target"], X[len(train) :] @ points)
    return {"auc": auc, "conditions": int(np.count_nonzero(points)), "seconds": seconds}


def tree_search(name):
    from pgmpy.estimators import TreeSearch

    frame, start = complete_rows(name), time.process_time()
    codes = frame.apply(lambda column: pd.factorize(column)[0])
    search = TreeSearch(codes, root_node=frame.columns[0], n_jobs=1)
    edges = search.estimate("tan", class_node="target", show_progress=False).edges
    tree = sorted(sorted(edge) for edge in edges if "target" not in edge)
    return {"edges": [" ~ ".join(edge) for edge in tree], "seconds": time.process_time() - start}


def kept(peer, name):
    """The peer's result on a table, or None if it took too long. It is run only once."""
    results = json.loads(KEPT.read_text()) if KEPT.exists() else {}
    key = f"{peer.__name__} {name}"
    if key not in results:
        results[key] = _capped(peer, name)
        lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(results.items()))
        KEPT.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return results[key]


class OutOfTime(BaseException):
    """The peers catch ordinary exceptions."""


def _capped(peer, name):
    def stop(*_):
        raise OutOfTime

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CAP, 0.1)
    try:
        with warnings.catch_warnings(action="ignore"):
            return peer(name)
    except OutOfTime:
        return None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["ripper", "faster_risk", "tree_search"])
    parser.add_argument("tables", nargs="+")
    arguments = parser.parse_args()
    for table in arguments.tables:
        print(table, kept(globals()[arguments.peer], table), flush=True)
