"""Learning from links: `python -m benchmarks.links citations` or `scale`."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl

import outsample
from benchmarks.tables import DATA

LABELLED = {"80%": 0.8, "140": 140}


def hidden_split(papers, labelled, seed):
    """The table with only so many labels, and the ids and labels of the other rows."""
    count = labelled if labelled > 1 else round(labelled * len(papers))
    known = pl.Series(np.random.default_rng(seed).permutation(len(papers)) < count)
    hidden = papers.filter(~known).select("paper", "field")
    return papers.with_columns(field=pl.when(known).then("field")), hidden


def one_split(name, labelled, seed, asked):
    papers = pl.read_csv(DATA / f"{name}_papers.csv")
    if asked.shuffled:
        papers = papers.with_columns(papers["field"].shuffle(seed))
    table, hidden = hidden_split(papers, labelled, seed)
    start = time.process_time()
    study = outsample.compare(
        table, "field", links=DATA / f"{name}_links.csv", id="paper", effort=asked.effort,
        learners=asked.learners, seed=seed, threads=1, report=False,
    )  # fmt: skip
    seconds = time.process_time() - start
    score = np.mean(study.model.predict(hidden.select("paper")) == hidden["field"].to_numpy())
    chance = hidden["field"].value_counts()["count"].max() / len(hidden)
    estimate, gain = study.estimate["accuracy"], study.result.links.gains["accuracy"]
    print(
        f"  {name} {labelled} seed {seed}: hidden {score:.4f}, estimate {estimate.value:.4f} "
        f"({estimate.low:.4f} to {estimate.high:.4f}), {study.chosen.learner}, {seconds:.1f} s",
        file=sys.stderr,
        flush=True,
    )
    holds = estimate.low <= score <= estimate.high
    scores = score, estimate.value, gain.without.value, chance
    return *scores, holds, seconds


def citations(asked):
    print("| Graph | Labelled | Hidden rows | Estimate | Without links | Commonest class "
          "| Interval holds | Seconds |\n"
          "|---|---|--:|--:|--:|--:|--:|--:|")  # fmt: skip
    for name in asked.graphs:
        for words in asked.labelled:
            found = np.array([one_split(name, LABELLED[words], s, asked) for s in asked.seeds])
            *scores, holds, seconds = found.mean(axis=0)
            cells = [*(f"{s:.3f}" for s in scores), f"{holds * len(found):.0f} of {len(found)}"]
            print(f"| {name} | {words} | {' | '.join(cells)} | {seconds:.0f} |", flush=True)


def write_accounts(folder, rows, links):
    """Three kinds of account, half of them labelled. Six links in ten are within a kind."""
    rng = np.random.default_rng(0)
    kind = np.arange(rows) % 3
    columns = {f"x{n}": (rng.normal(size=rows) + 0.3 * (kind == n)).round(3) for n in range(8)}
    known = pl.Series(rng.random(rows) < 0.5)
    names = pl.Series(rng.permutation(rows)).cast(pl.String).str.pad_start(8, "a")
    table = pl.DataFrame({"account": names, **columns, "kind": np.array(["a", "b", "c"])[kind]})
    table.with_columns(kind=pl.when(known).then("kind")).write_csv(folder / "accounts.csv")
    starts, stops = rng.integers(rows, size=links), rng.integers(rows - 3, size=links)
    stops += (rng.random(links) < 0.4) * ((starts - stops) % 3)
    amounts = rng.lognormal(3, 0.5, links).round(2)
    ends = {"from": names.gather(starts), "to": names.gather(stops)}
    pl.DataFrame({**ends, "amount": amounts}).write_csv(folder / "transfers.csv")


def scale(asked):
    """The whole command, with its report, in a process of its own."""
    with tempfile.TemporaryDirectory() as name:
        write_accounts(folder := Path(name), asked.rows, 10 * asked.rows)
        command = "compare accounts.csv --target kind --links transfers.csv --id account"
        more = ["--effort", asked.effort, "--threads", "1"]
        subprocess.run([sys.executable, "-m", "outsample", *command.split(), *more],
                       cwd=folder, check=True)  # fmt: skip
        saved = sum(path.stat().st_size for path in folder.glob("*.study/**/*"))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{asked.rows:,} rows and {10 * asked.rows:,} links at {asked.effort} effort: "
        f"{used.ru_maxrss * 1024 / 1e9:.2f} GB at most, {used.ru_utime + used.ru_stime:.0f} "
        f"processor seconds, a study of {saved / 1e6:.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.links", description=__doc__)
    parser.add_argument("part", choices=["citations", "scale"])
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--graphs", nargs="+", default=["cora", "citeseer"])
    parser.add_argument("--labelled", nargs="+", default=[*LABELLED], choices=[*LABELLED])
    parser.add_argument("--seeds", nargs="+", type=int, default=[5, 6, 7, 8, 9])
    parser.add_argument("--learners")
    parser.add_argument("--shuffled", action="store_true", help="shuffle the labels first")
    parser.add_argument("--rows", type=int, default=1_000_000, help="for scale")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", outsample.FindingWarning)
    {"citations": citations, "scale": scale}[asked.part](asked)


if __name__ == "__main__":
    main()
