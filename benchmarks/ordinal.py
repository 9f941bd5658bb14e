"""Does the order help? Ordered against plain classes: `python -m benchmarks.ordinal`."""

import argparse

import numpy as np
from sklearn.metrics import cohen_kappa_score

import outsample
from benchmarks.coverage import prepare_worker
from benchmarks.populations import Population, drawn

ROWS, TEST_ROWS = 500, 5_000
TABLES = {
    Population("carData/WVS", "poverty", "classify"): ["Too Little", "About Right", "Too Much"],
    Population("ggplot2/diamonds", "cut", "classify"): [
        "Fair",
        "Good",
        "Very Good",
        "Premium",
        "Ideal",
    ],
    Population("ordinal/soup", "SURENESS", "classify", drop=("RESP",)): [1, 2, 3, 4, 5, 6],
}


def scores(population, order, seed, effort):
    """Test log loss and weighted kappa: plain, and then ordered."""
    train, rest = drawn(population, ROWS, seed)
    test, options = rest.iloc[:TEST_ROWS], {"effort": effort, "threads": 1, "report": False}
    for task in {"task": "classify"}, {"order": order}:
        study = outsample.compare(train, population.target, seed=seed, **task, **options)
        answers = study.model.predict(test).tolist()
        yield study.test(test).estimate["log_loss"].value
        yield cohen_kappa_score(test[population.target], answers, labels=order, weights="quadratic")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ordinal", description=__doc__)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--seeds", type=int, default=5)
    asked = parser.parse_args()
    prepare_worker()
    print("| Table | Plain log loss | Kappa | Ordered log loss | Kappa |\n|---|--:|--:|--:|--:|")
    for population, order in TABLES.items():
        found = [[*scores(population, order, seed, asked.effort)] for seed in range(asked.seeds)]
        means = (f"{mean:.4f}" for mean in np.mean(found, axis=0))
        print("|", population.source, "|", " | ".join(means), "|", flush=True)


if __name__ == "__main__":
    main()
