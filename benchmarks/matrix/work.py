"""What both sides use: the files in the working folder, and the timing of a job."""

import json
import pickle
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

SLOW = 1.5  # seconds; a slower call is made only once


@dataclass(frozen=True)
class Work:
    """A job whose imports are made and whose files are read."""

    call: Callable
    answer: Callable = lambda result: None  # for checking, and not timed
    script: Callable | None = None  # what stands for the command, where that is more than `call`
    brief: Callable = lambda result: None  # what the peer must be told, to do the same work


@dataclass(frozen=True)
class Scaled:
    """A result from a sample of the work, and the seconds that all of it would take."""

    result: object
    seconds: float


def once(call):
    start = time.process_time()
    result = call()
    if isinstance(result, Scaled):
        return result
    return Scaled(result, time.process_time() - start)


def best_of_a_few(call, first=None):
    runs, start = [first or once(call)], time.process_time()
    while runs[0].seconds < SLOW and len(runs) < 8 and time.process_time() - start < 0.1:
        runs.append(once(call))
    return min(runs, key=lambda run: run.seconds)


def read(name):
    """A file's features and its target, as a frame or a sparse matrix, and an array."""
    if Path("width").exists():
        from sklearn.datasets import load_svmlight_file

        X, y = load_svmlight_file(name, n_features=unpickled("width"), zero_based=True)
        return X, y.astype(int)
    import polars as pl

    frame = pl.read_csv(name, infer_schema_length=1000)
    return frame.drop("label"), frame["label"]


def unpickled(name):
    return pickle.loads(Path(name).read_bytes())


def result_file(job, side):
    return Path(f"{job}.{side}.json")


def keep(job, side, **figures):
    result_file(job, side).write_text(json.dumps(figures, default=lambda array: array.tolist()))


@contextmanager
def attempt(job, side):
    """A side that fails leaves no result, and the other cells go on."""
    result_file(job, side).unlink(missing_ok=True)
    try:
        yield
    except Exception as error:
        print(f"{job} in {Path.cwd().name} failed: {str(error)[-1000:]}")


def brief_for(job):
    return json.loads(result_file(job, "function").read_text())["brief"]


def mean_and_error(values):
    """An answer that chance moves."""
    return [values.mean(), values.std() / len(values) ** 0.5]


def coverage(held):
    """The limits were set on about 1,000 rows, so chance moves it by more than these rows say."""
    return [held.mean(), held.std() * (1 / len(held) + 1 / 1_000) ** 0.5]


def loss(predicted, y):
    """The error rate or the mean squared error, with its standard error."""
    import numpy as np

    predicted, y = np.asarray(predicted), np.asarray(y)
    numeric = y.dtype.kind == "f"
    return mean_and_error((predicted - y) ** 2 if numeric else predicted.astype(y.dtype) != y)
