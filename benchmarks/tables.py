"""The real tables, which are not in the repository. OUTSAMPLE_SHARED names their folder."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(os.environ.get("OUTSAMPLE_SHARED", Path(__file__).parents[2] / "shared")) / "data"

CLASSIFY = {
    "adult_train": "income",
    "breast_cancer_wisconsin": "class",
    "german_credit": "class",
    "glass": "type",
    "iris": "species",
    "khan_train": "tumour",
    "letter": "lettr",
    "parkinsons": "status",
    "pima": "diabetes",
    "saheart": "chd",
    "satellite": "classes",
    "sms_spam": "label",
    "sonar": "class",
    "spam": "type",
    "vehicle": "class",
    "vowel_train": "y",
    "zip_train": "digit",
}
REGRESS = {
    "abalone": "rings",
    "bike_day": "cnt",
    "bike_hour": "cnt",
    "biochemists": "art",
    "california_housing": "median_house_value",
    "prostate": "lpsa",
}
TARGETS = CLASSIFY | REGRESS


def path_of(name):
    return next(DATA.glob(f"{name}.csv*"))


def arrays(name, rows=None):
    """A table as X and y, one-hot and with no gaps, so that a peer gets the very same numbers."""
    frame = pd.read_csv(path_of(name)).dropna()
    frame = frame.sample(min(rows or len(frame), len(frame)), random_state=0)
    y = frame.pop(TARGETS[name]).to_numpy()
    X = np.ascontiguousarray(pd.get_dummies(frame).to_numpy(float))
    return X, (np.unique(y, return_inverse=True)[1] if name in CLASSIFY else y.astype(float))


def shuffled(texts, seed):
    """The same words, dealt at random to documents of the same lengths."""
    split = [text.split() for text in texts]
    words = np.random.default_rng(seed).permutation(np.array([w for s in split for w in s], object))
    return [" ".join(part) for part in np.split(words, np.cumsum([*map(len, split)])[:-1])]
