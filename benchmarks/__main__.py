"""Run us and the peers side by side, check that the answers agree, and print the ratios."""

import argparse
import importlib
import pkgutil
import sys
import warnings

from threadpoolctl import threadpool_limits

from benchmarks import speed


def main():
    groups = [module.name for module in pkgutil.iter_modules(speed.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(groups)}; all by default")
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers warn about convergence on every fit
    print("| Case | Ours, s | Peer | Peer, s | Ratio | Answers |\n|---|--:|---|--:|--:|---|")
    agreed = True
    for group in arguments.groups or groups:
        cases = importlib.import_module(f"benchmarks.speed.{group}").CASES
        for name in (name for name in cases if arguments.only in name):
            with threadpool_limits(1):
                race = cases[name]()
            print(race.row(name), flush=True)
            agreed &= race.agrees
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
