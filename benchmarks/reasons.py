"""The error and speed of reasons, beside shap: `python -m benchmarks.reasons`."""

import argparse
import time
import warnings
from dataclasses import replace

import numpy as np
import shap

import outsample
from benchmarks.intervals import split

NARROW = ["california_housing", "magic"]  # up to 10 columns
WIDE = ["german_credit", "waveform_40"]  # cut to their first 20
ROWS, TIMED_ROWS, SHAP_ROWS = 6, 100, 4
REFERENCE_ORDERS = 50
REPEATS = 2  # of shap's explainer, whose error varies with its seed


class Case:
    """A default blend, also as the function of a matrix that shap takes."""

    def __init__(self, name, effort, learners):
        train, test = split(name)
        self.columns = [column for column in train if column != "target"][:20]
        self.model = outsample.compare(
            train[[*self.columns, "target"]], "target", effort=effort, learners=learners,
            choose="blend", threads=1, report=False,
        ).model  # fmt: skip
        self.new = test.sample(TIMED_ROWS, replace=len(test) < TIMED_ROWS, random_state=0)
        self.features = self.model.schema.read(self.new).features()
        self.rows = np.hstack([self.features.numbers, self.features.codes])
        self.background = np.hstack([self.model.background.numbers, self.model.background.codes])
        self.output = self.model.target.positive or 0
        self.members = ", ".join(member.learner for member in self.model.members)

    def predict(self, matrix):
        numbers, codes = np.hsplit(matrix, [self.features.numbers.shape[1]])
        features = replace(self.features, numbers=numbers.copy(), codes=codes.astype(np.int32))
        return self.model.scores_of(features)[:, self.output]

    def ours(self, count):
        """The values, in the matrix's order of columns, and the processor seconds for a row."""
        start = time.process_time()
        reasons = self.model.explain(self.new[:count], threads=1)
        seconds = (time.process_time() - start) / count
        names = self.features.names
        values = reasons.values.reshape(count, len(reasons.columns), -1)[:, :, 0]
        order = [reasons.columns.index(name) for name in (*names.numbers, *names.categories)]
        predicted = self.predict(self.rows[:count])
        gaps = np.ravel(reasons.base)[0] + values.sum(axis=1) - predicted
        return values[:, order], seconds, np.abs(gaps).max() / max(np.abs(predicted).max(), 1)

    def masker(self):
        return shap.maskers.Independent(self.background, len(self.background))

    def permuted(self, orders, seed):
        """shap's permutation explainer with so many orders and their reverses, and its seconds."""
        explainer = shap.PermutationExplainer(self.predict, self.masker(), seed=seed)
        budget, start = orders * (2 * self.rows.shape[1] + 1), time.process_time()
        values = explainer(
            self.rows[:SHAP_ROWS], max_evals=budget, batch_size=50, silent=True
        ).values
        return values, (time.process_time() - start) / SHAP_ROWS

    def exact(self, count):
        return shap.ExactExplainer(self.predict, self.masker())(
            self.rows[:count], silent=True
        ).values


def race(case, truth, truth_orders):
    """shap's seconds for a row at our error. Its squared error falls as one over its orders."""
    ours = case.ours(SHAP_ROWS)[0]
    case.permuted(1, 0)  # it compiles
    runs = [case.permuted(4, seed) for seed in range(1, REPEATS + 1)]
    variance = np.mean([np.mean((values - truth) ** 2) for values, _ in runs])
    variance /= 1 / 4 + 1 / truth_orders
    our_variance = np.mean((ours - truth) ** 2) - variance / truth_orders
    orders = max(variance / max(our_variance, 1e-300), 1.0)
    error = np.sqrt(max(our_variance, 0) / np.mean(truth**2))
    return error, orders, orders * min(seconds for _, seconds in runs) / 4


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reasons", description=__doc__)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--learners")
    parser.add_argument("--tables", nargs="+", default=[*NARROW, *WIDE])
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Table | Columns | Blend | Sum's gap | Correlation | Error | A row, ms |", end="")
    print(" shap's orders | Speed-up |\n|---|--:|---" + "|--:" * 6 + "|")
    for name in asked.tables:
        case = Case(name, asked.effort, asked.learners)
        case.ours(1)
        narrow = case.rows.shape[1] <= 10
        values, seconds, gap = case.ours(TIMED_ROWS)
        truth = case.exact(ROWS) if narrow else case.permuted(REFERENCE_ORDERS, 0)[0]
        agreement = np.corrcoef(values[: len(truth)].ravel(), truth.ravel())[0, 1]
        error, orders, theirs = race(
            case, truth[:SHAP_ROWS], np.inf if narrow else REFERENCE_ORDERS
        )
        print(
            f"| {name} | {case.rows.shape[1]} | {case.members} | {gap:.0e} | {agreement:.4f} | "
            f"{error:.1%} | {1_000 * seconds:.1f} | {orders:.0f} | {theirs / seconds:.0f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main()
