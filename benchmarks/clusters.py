"""Does `outsample.cluster`, with no hints, find the clusters that are there and no others?

python -m benchmarks.clusters [shapes|harder|real] [--seeds FIRST LAST]

A run is right if it finds the true number of clusters with an adjusted Rand index of at least 0.9.
The rules were developed on seeds below 100.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import outsample
from benchmarks.tables import path_of


def gaussians(random, sizes, spreads, columns=2, apart=6.0):
    """Round clusters at random places, `apart` times their mean spread from each other or more."""
    spreads = np.broadcast_to(spreads, len(sizes))
    least = apart * np.add.outer(spreads, spreads) / 2 * (1 - np.eye(len(sizes)))
    side = 1.5 * least.max() * len(sizes) ** (1 / columns)
    centres = np.empty((0, columns))
    while len(centres) < len(sizes):
        new = random.uniform(0, side, columns)
        if (np.linalg.norm(centres - new, axis=1) >= least[len(centres), : len(centres)]).all():
            centres = np.vstack([centres, new])
    y = np.repeat(np.arange(len(sizes)), sizes)
    return centres[y] + spreads[y, None] * random.normal(size=(len(y), columns)), y


def blobs(random):
    k = random.integers(2, 7)
    return gaussians(random, [500 // k] * k, 1.0, columns=random.integers(2, 6))


def stretched(random):
    X, y = gaussians(random, [170] * 3, 1.0)
    turn = np.linalg.qr(random.normal(size=(2, 2))).Q
    return X @ turn @ np.diag([4.0, 1.0]) @ [[1, 1], [-1, 1]], y


def unequal(random):
    return gaussians(random, [350, 110, 40], [1.5, 1.0, 0.5])


def moons(random, rows=500, noise=0.07):
    return make_moons(rows, noise=noise, random_state=random.integers(2**31))


def rings(random, rows=500, noise=0.05):
    return make_circles(rows, noise=noise, factor=0.5, random_state=random.integers(2**31))


def noise(draw, rows=500, columns=None):
    def make(random):
        return draw(random, (rows, columns or random.integers(1, 7))), np.zeros(rows, int)

    return make


def uniform(random, size):
    return random.uniform(size=size)


def one_gaussian(random, size):
    return random.normal(size=size) @ random.normal(size=(size[1], size[1]))


def messy(X, y, random):
    """With a tenth of the cells empty, and a category that has nothing to do with the clusters."""
    X = np.where(random.random(X.shape) < 0.1, np.nan, X)
    table = {f"x{place}": column for place, column in enumerate(X.T)}
    return table | {"colour": random.choice(["red", "green", "blue"], len(X)).tolist()}, y


SHAPES = {
    "blobs": blobs,
    "stretched": stretched,
    "unequal": unequal,
    "moons": moons,
    "rings": rings,
    "uniform": noise(uniform),
    "gaussian": noise(one_gaussian),
}
HARDER = {
    "close_blobs": lambda random: gaussians(random, [100] * 3, 1.0, apart=4.5),
    "few_rows": lambda random: gaussians(random, [15] * 3, 1.0, apart=8.0),
    "many_blobs": lambda random: gaussians(random, [40] * 15, 1.0, apart=8.0),
    "messy_blobs": lambda random: messy(*gaussians(random, [150] * 3, 1.0, 6, 9.0), random),
    "noisy_moons": lambda random: moons(random, 400, 0.1),
    "sparse_rings": lambda random: rings(random, 250),
    "uniform_line": noise(uniform, 300, 1),
    "small_uniform": noise(uniform, 60, 2),
    "skewed_noise": noise(lambda random, size: random.lognormal(size=size), 300),
    "ratings_noise": noise(lambda random, size: random.integers(1, 6, size), 300),
    "messy_noise": lambda random: messy(*noise(one_gaussian, 300, 3)(random), random),
}


def simulate(shapes, seeds):
    print("| Shape | Right | Least ARI | Methods chosen | Seconds |\n|---|---|---|---|---|")
    for name, make in shapes.items():
        right, agreements, methods, start = 0, [], Counter(), time.process_time()
        for seed in seeds:
            table, y = make(np.random.default_rng(seed))
            found = outsample.cluster(table, threads=1)
            agreements.append(adjusted_rand_score(y, found.labels))
            right += found.chosen.k == len(set(y)) and agreements[-1] >= 0.9
            methods[found.chosen.method] += 1
        chosen = ", ".join(f"{method} {count}" for method, count in methods.most_common())
        seconds = (time.process_time() - start) / len(seeds)
        score = f"{right} of {len(seeds)} | {min(agreements):.2f}"
        print(f"| {name} | {score} | {chosen} | {seconds:.1f} |", flush=True)


def real():
    penguins = Path(__file__).parents[1] / "examples" / "penguins.csv"
    runs = {
        "penguins": (penguins, {"truth": "species"}),
        "penguins, measurements": (
            penguins,
            {"truth": "species", "drop": ["island", "sex", "year"]},
        ),
        "iris": (path_of("iris"), {"truth": "species"}),
        "iris, k = 3": (path_of("iris"), {"truth": "species", "k": 3}),
        "faithful": (path_of("faithful"), {}),
        "zip digits": (path_of("zip_train"), {"truth": "digit"}),
        "zip digits, k = 10": (path_of("zip_train"), {"truth": "digit", "k": 10}),
    }
    print("| Table | Method | Sizes | Clear | ARI | NMI | Seconds |\n|---|---|---|---|---|---|---|")
    for name, (path, options) in runs.items():
        start = time.process_time()
        found = outsample.cluster(path, threads=1, **options)
        seconds, truth = time.process_time() - start, found.truth
        sizes = ", ".join(map(str, np.bincount(found.labels)))
        agreement = f"{truth.adjusted_rand:.2f} | {truth.nmi:.2f}" if truth else " | "
        chosen = f"{found.chosen.method} | {sizes} | {'yes' if found.chosen.clear else 'no'}"
        print(f"| {name} | {chosen} | {agreement} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="shapes", choices=["shapes", "harder", "real"])
    parser.add_argument("--seeds", nargs=2, type=int, default=[100, 109])
    asked = parser.parse_args()
    if asked.part == "real":
        real()
    else:
        first, last = asked.seeds
        simulate(SHAPES if asked.part == "shapes" else HARDER, range(first, last + 1))
