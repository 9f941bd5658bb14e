"""The default network grid against averages of as many of scikit-learn's, set up alike.

Each side stops early by its own rule: ours watches the loss, and theirs the accuracy.
"""

from functools import partial

from sklearn.ensemble import VotingClassifier
from sklearn.neural_network import MLPClassifier

from benchmarks.harness import against_grid_search
from outsample.learners.network import Network

SAME = ("alpha", "learning_rate_init", "batch_size", "max_iter")


def translate(setting):
    network = partial(
        MLPClassifier,
        [setting["hidden_units"]] * setting["hidden_layers"],
        early_stopping=True,
        **{name: setting[name] for name in SAME},
    )
    seeds = range(setting["n_networks"])
    return {"estimators": [(f"network {seed}", network(random_state=seed)) for seed in seeds]}


def race(table, tolerance, **options):
    peer = VotingClassifier([("network", MLPClassifier())], voting="soft")
    return against_grid_search(
        Network(), peer, table, "accuracy", tolerance, translate=translate, **options
    )


CASES = {
    "network grid, saheart": partial(race, "saheart", 0.03),
    "network grid, spam": partial(race, "spam", 0.02),
    "network grid, letter": partial(race, "letter", 0.04, one_fold=True),
}
