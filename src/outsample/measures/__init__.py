"""Scores of predictions. docs/measures.md defines them.

>>> from outsample import measures
>>> measures.recall(["ill", "well", "ill", "well"], ["ill", "well", "well", "well"], positive="ill")
0.5
"""

from outsample.measures.functions import (
    accuracy,
    auc,
    average_precision,
    balanced_accuracy,
    bootstrap_auc,
    brier,
    chance_agreement,
    confusion_matrix,
    cost,
    error,
    f1,
    kappa,
    log_loss,
    mae,
    map,
    mcc,
    mrr,
    mse,
    ndcg,
    precision,
    precision_at,
    r2,
    recall,
    rmse,
    specificity,
    steps_error,
    weighted_kappa,
)
from outsample.measures.own import custom

__all__ = [
    "accuracy",
    "auc",
    "average_precision",
    "balanced_accuracy",
    "bootstrap_auc",
    "brier",
    "chance_agreement",
    "confusion_matrix",
    "cost",
    "custom",
    "error",
    "f1",
    "kappa",
    "log_loss",
    "mae",
    "map",
    "mcc",
    "mrr",
    "mse",
    "ndcg",
    "precision",
    "precision_at",
    "r2",
    "recall",
    "rmse",
    "specificity",
    "steps_error",
    "weighted_kappa",
]
