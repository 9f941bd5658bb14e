"""The plan's expected time against the processor time of the whole command, on one thread.

The cost model's constants were fitted to the tables in FITTED, and never to those in JUDGED.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.commands import run
from benchmarks.shapes import documents, mixed, real, sparse_rows

QUICK, STANDARD = "quick", "standard"
FITTED = {
    "iris": (lambda: real("iris", "species"), STANDARD),
    "prostate": (lambda: real("prostate", "lpsa"), QUICK),
    "german_credit": (lambda: real("german_credit", "class"), STANDARD),
    "abalone": (lambda: real("abalone", "rings"), STANDARD),
    "vowel, 11 classes": (lambda: real("vowel_train", "y"), STANDARD),
    "letter, 26 classes": (lambda: real("letter", "lettr", 6000), QUICK),
    "khan, 2,308 columns": (lambda: real("khan_train", "tumour"), STANDARD),
    "zip, 256 columns": (lambda: real("zip_train", "digit", 1500), QUICK),
    "splice, 60 categories": (lambda: real("accuracy/splice", None, 1500), STANDARD),
    "adult": (lambda: real("adult_train", "income"), QUICK),
    "california": (lambda: real("california_housing", "median_house_value"), STANDARD),
    "sms": (lambda: real("sms_spam", "label"), QUICK),
    "bbc, 5 classes": (lambda: real("bbc_articles", "category", 500), STANDARD),
    "300 texts of 5,000 words": (lambda: documents(300, 5000), STANDARD),
    "400 texts, 20 classes": (lambda: documents(400, 30, 20), STANDARD),
    "sparse, 200 rows": (lambda: sparse_rows(200, 2**20), STANDARD),
    "sparse, 20,000 rows": (lambda: sparse_rows(20_000, 2**18), QUICK),
    "300 rows, 500 categories": (lambda: mixed(300, 0, (30,) * 500), STANDARD),
    "500 levels": (lambda: mixed(3000, 6, (5, 500, 500), 0), QUICK),
    "300 rows, 40 classes": (lambda: mixed(300, 11, (4,), 40), STANDARD),
    "300 × 10,000": (lambda: mixed(300, 10_000), STANDARD),
    "300,000 × 20": (lambda: mixed(300_000, 20), QUICK),
}
JUDGED = {
    "glass": (lambda: real("glass", "type"), QUICK),
    "pima": (lambda: real("pima", "diabetes"), STANDARD),
    "house prices, 43 categories": (lambda: real("accuracy/house_prices"), STANDARD),
    "tecator, 122 columns": (lambda: real("accuracy/tecator"), STANDARD),
    "mfeat, 10 classes": (lambda: real("accuracy/mfeat_fourier"), QUICK),
    "sick": (lambda: real("accuracy/sick"), STANDARD),
    "bank marketing": (lambda: real("accuracy/bank_marketing"), QUICK),
    "citeseer, text": (lambda: real("citeseer_papers", "field", 1500), QUICK),
    "800 texts of 1,500 words": (lambda: documents(800, 1500, 3), QUICK),
    "sparse, 2,000 rows": (lambda: sparse_rows(2000, 2**22, 80), STANDARD),
    "120 × 5,000": (lambda: mixed(120, 5000, (), 0), QUICK),
    "1,000 rows, 100 categories": (lambda: mixed(1000, 3, (12,) * 100, 3), QUICK),
    "1,500 rows, 25 classes": (lambda: mixed(1500, 8, (6,), 25), STANDARD),
    "120,000 × 8": (lambda: mixed(120_000, 8, (3, 8), 0), STANDARD),
}


def arguments(table, effort, folder):
    """Of the command, with the table written to a file."""
    options = "--effort", effort, "--threads", 1, "--out", folder / "study", "--json"
    return ["compare", *table.written(folder), *options]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.expected_time", description=__doc__)
    parser.add_argument("--fitted", action="store_true", help="run those tables instead")
    ratios = []
    print("| Table | Effort | Expected, s | Actual, s | Ratio |\n|---|---|---|---|---|")
    for name, (make, effort) in (FITTED if parser.parse_args().fitted else JUDGED).items():
        with tempfile.TemporaryDirectory() as folder:
            words = arguments(make(), effort, Path(folder))
            expected = run(*words, "--dry-run").json["expected_seconds"]
            actual = run(*words).processor_seconds
        ratios.append(actual / expected)
        print(f"| {name} | {effort} | {expected} | {actual:.1f} | {ratios[-1]:.2f} |", flush=True)
    within = np.sum(np.abs(np.log2(ratios)) <= 1)
    print(f"{within} of {len(ratios)} within 2x; {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
