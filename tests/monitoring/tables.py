"""A made-up population whose truth is known."""

import warnings

import numpy as np

import outsample


def patients(size, seed, labelled=False, older=0.0):
    """The model needs all but "noise". "left" and "right" have one distribution."""
    rng = np.random.default_rng(seed)
    age, left, right, noise, other = rng.normal(size=(5, size))
    age += older
    ward = rng.choice(["east", "north", "west"], size, p=[0.6, 0.3, 0.1])
    columns = {
        "age": np.round(55 + 10 * age),
        "weight": np.round(75 * np.exp(0.15 * other), 1),
        "fever": np.round(37 + 0.6 * rng.normal(size=size), 1),
        "left": left,
        "right": right,
        "beside": left + 0.5 * rng.normal(size=size),
        "noise": noise,
        "ward": ward.astype(object),
    }
    signal = 1.5 * age + other + left + columns["fever"] - 37 + 1.5 * (ward == "north") - 2
    if labelled == "cost":
        columns["y"] = 50 + 5 * signal + np.exp(0.5 * age) * 3 * rng.normal(size=size)
    elif labelled:
        columns["y"] = np.where(rng.logistic(size=size) < signal, "ill", "well")
    return columns


def monitored(study, rows, *time, **options):
    with warnings.catch_warnings(action="ignore", category=outsample.FindingWarning):
        return outsample.monitor(study, rows, *time, **options)


def changes(monitoring):
    """The code of each column that has changed."""
    return {each.name: each.change.code for each in monitoring.columns if each.changed}


def message(monitoring, code):
    return next(each.message for each in monitoring.findings if each.code == code)
