"""Made-up graphs, in which linked rows tend to have the same target."""

import numpy as np
import polars as pl

import outsample

KINDS = np.array(["red", "green", "blue"])


def members(rows=150, classes=2, seed=0, labelled=0.7):
    """The table with `kind` and `spend` blank in some rows, the whole table, and its links."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % classes
    words = rng.integers(30, size=(rows, 8)) + 5 * kind[:, None]
    whole = pl.DataFrame({
        "member": [f"m{n}" for n in range(rows)],
        "age": (rng.normal(size=rows) + 0.5 * kind).round(3),
        "plan": rng.choice(["basic", "plus"], rows),
        "bio": [" ".join(f"word{n}" for n in row) for row in words],
        "kind": KINDS[kind],
        "spend": (10.0 * kind + rng.normal(size=rows)).round(3),
    })  # fmt: skip
    starts, stops = rng.integers(rows, size=4 * rows), rng.integers(rows - classes, size=4 * rows)
    stops += (rng.random(4 * rows) < 0.85) * ((starts - stops) % classes)
    links = pl.DataFrame(
        {"from": whole["member"].gather(starts), "to": whole["member"].gather(stops)}
    )
    links = links.filter(pl.col("from") != pl.col("to")).unique(maintain_order=True)
    known = pl.Series(rng.random(rows) < labelled)
    return whole.with_columns(pl.when(known).then(pl.col("kind", "spend"))), whole, links


def linked(table, links, target="kind", run=outsample.compare, **options):
    """A small study of such a table, without its other target."""
    other = {"kind", "spend"}.intersection(table.columns) - {target}
    usual = {"learners": "lda", "effort": "quick", "folds": 3, "threads": 1, "report": False}
    return run(table.drop(other), target, links=links, id="member", **usual | options)
