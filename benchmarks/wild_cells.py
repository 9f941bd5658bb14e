"""What one wild cell costs: `python -m benchmarks.wild_cells`.

One typical cell of a table's leading column is multiplied by 1,000, first among the training rows
and then among the new rows. `--clean` gives only the loss without it, to set beside another commit.
"""

import argparse
import warnings

import numpy as np

import outsample
from benchmarks.coverage import prepare_worker
from benchmarks.populations import Population, drawn, rows_of, with_wild_cell

TRAINING_ROWS, NEW_ROWS = 500, 2_000
TABLES = (
    Population("california_housing", "median_house_value", "regress", "median_income"),
    Population("abalone", "rings", "regress", "shell_weight"),
    Population("ggplot2/diamonds", "price", "regress", "carat"),
    Population("accuracy/wind", "target", "regress", "CLO"),
    Population("accuracy/pollen", "target", "regress", "RIDGE"),
    Population("accuracy/bank8fm", "target", "regress", "a3pop"),
    Population("AER/CPS1988", "wage", "regress", "experience"),
    Population("ISLR/Default", "default", "classify", "balance"),
    Population("accuracy/magic", "target", "classify", "FAlpha"),
    Population("modeldata/credit_data", "Status", "classify", "Seniority"),
)
HEAVY_TAILED = (
    Population("accuracy/house8l", "target", "regress"),
    Population("spam", "type", "classify"),
    Population("wooldridge/countymurders", "murders", "regress", drop=("murdrate", "lpopul")),
)
# Each is trained on its earliest rows by this column, and scored on the later ones.
TRENDING = {
    Population("bike_day", "cnt", "regress", drop=("instant", "casual", "registered")): "dteday",
    Population("ggplot2/economics", "pce", "regress"): "date",
}


def fitted(population, rows, seed, effort, **roles):
    options = {"task": population.task, "threads": 1, "report": False, **roles}
    return outsample.compare(rows, population.target, effort=effort, seed=seed, **options)


def loss(study, rows):
    estimate = study.test(rows).estimate
    return (estimate.get("log_loss") or estimate["rmse"]).value


def names(findings, column):
    return any(f.code in ("wild_cell", "out_of_range") and column in f.columns for f in findings)


def losses(population, seed, asked):
    """The clean loss, then how far a wild cell in each part moves it, and whether it is named."""
    if time := TRENDING.get(population):
        rows = rows_of(population).sort_values(time)
        past, later = rows.iloc[: len(rows) * 2 // 3], rows.iloc[len(rows) * 2 // 3 :]
        return [loss(fitted(population, past, seed, asked.effort, time=time), later)]
    train, rest = drawn(population, TRAINING_ROWS, seed)
    new, column = rest.iloc[:NEW_ROWS], population.leading
    study = fitted(population, train, seed, asked.effort)
    clean = loss(study, new)
    if asked.clean or not column:
        return [clean]
    misled = fitted(population, with_wild_cell(train, column, seed), seed, asked.effort)
    wild_rows = with_wild_cell(new, column, seed)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        study.model.predict(wild_rows)
    warned = any(f'"{column}"' in str(each.message) for each in caught)
    moves = loss(misled, new) / clean - 1, loss(study, wild_rows) / clean - 1
    return [clean, *moves, names(misled.findings, column), warned]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wild_cells", description=__doc__)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--clean", action="store_true")
    asked = parser.parse_args()
    prepare_worker()
    print("| Table | Mean loss | Median | Moved, training cell | Moved, new cell | Named | Named |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for population in (*TABLES, *HEAVY_TAILED, *TRENDING):
        found = np.array([losses(population, seed, asked) for seed in range(asked.seeds)]).T
        cells = [population.source, f"{found[0].mean():.5g}", f"{np.median(found[0]):.5g}"]
        cells += [f"{np.median(np.abs(moves)):.1%}" for moves in found[1:3]]
        cells += [f"{named.sum():.0f} of {asked.seeds}" for named in found[3:]]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
