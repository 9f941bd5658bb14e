"""How often `--by` calls a gap beyond chance, on AER/HMDA: by race, and by levels drawn at random.

Run it as `python -m benchmarks.group_gaps`.
"""

import numpy as np

import outsample
from benchmarks.speed.decisions import applications
from outsample.report.levels import HEADLINE

DRAWS = 200


def found(table):
    [by] = outsample.score(table, "y", score="risk", by="level").to_json()["models"]["risk"]["by"]
    return [by["gaps"][name]["beyond_chance"] is not None for name in HEADLINE]


def found_in_studies(table, random):
    """Each study, with its threshold set by costs, is broken down by ten shuffles of race."""
    names = [f"level_{n}" for n in range(10)]
    for seed in range(DRAWS // len(names)):
        rows = table[["y", "risk"]].assign(**{n: random.permutation(table["afam"]) for n in names})
        costs = {(rows["y"].max(), rows["y"].min()): 4}
        study = outsample.compare(
            rows, "y", drop=names, by=names, costs=costs, learners="cart", seed=seed, report=False
        )
        for by in study.to_json()["by"]:
            yield [by["gaps"][name]["beyond_chance"] is not None for name in HEADLINE]


def main():
    table, random = applications(), np.random.default_rng(0)
    uneven = 0.6 ** np.arange(8) / np.sum(0.6 ** np.arange(8))
    cases = {
        "Race, shuffled": lambda: table.assign(level=random.permutation(table["afam"])),
        "Eight uneven levels, at random": lambda: table.assign(
            level=random.choice(8, len(table), p=uneven)
        ),
        "Race, in half of the rows": lambda: table.assign(level=table["afam"]).sample(
            frac=0.5, random_state=random
        ),
    }
    print(f"| Levels | {' | '.join(HEADLINE)} |\n|---|{'--:|' * len(HEADLINE)}")
    draws = {name: [found(draw()) for _ in range(DRAWS)] for name, draw in cases.items()}
    draws["Race, shuffled, in 20 studies with costs"] = [*found_in_studies(table, random)]
    for name, shares in ((name, np.mean(each, axis=0)) for name, each in draws.items()):
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
