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
    for name, draw in cases.items():
        shares = np.mean([found(draw()) for _ in range(DRAWS)], axis=0)
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
