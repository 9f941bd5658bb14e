"""The measures in the order that they are reported, and what other tools call them."""

from collections.abc import Callable
from typing import Any, TypeAlias

from outsample.measures import curves, labels, losses, ranking
from outsample.measures.base import Measure

MeasureLike: TypeAlias = str | Measure | Callable[..., Any]

OF_CLASSES: tuple[Measure, ...] = (
    labels.ACCURACY,
    labels.ERROR,
    labels.BALANCED_ACCURACY,
    labels.KAPPA,
    labels.PRECISION,
    labels.RECALL,
    labels.SPECIFICITY,
    labels.F1,
    labels.MCC,
    curves.AUC,
    curves.AVERAGE_PRECISION,
    losses.LOG_LOSS,
    losses.BRIER,
    losses.COST,
)
OF_NUMBERS = (losses.MSE, losses.RMSE, losses.MAE, losses.R2)
OF_RANKINGS = (ranking.NDCG, ranking.MAP, ranking.MRR, ranking.PRECISION)

_ELSEWHERE = {
    "accuracy": "acc",
    "error": "error_rate zero_one_loss misclassification ce",
    "balanced_accuracy": "bal_accuracy bacc",
    "kappa": "cohen_kappa cohen_kappa_score kap",
    "precision": "ppv precision_macro p",
    "recall": "sensitivity sens tpr recall_macro",
    "specificity": "spec tnr",
    "f1": "f_meas f_measure f1_macro f1_score macro_f1",
    "mcc": "matthews_corrcoef matthews",
    "auc": "roc_auc roc_auc_score roc_auc_ovr auroc roc",
    "average_precision": "ap pr_auc prauc auprc aucpr",
    "log_loss": "neg_log_loss logloss mn_log_loss cross_entropy deviance",
    "brier": "neg_brier_score brier_score_loss brier_class",
    "mse": "neg_mean_squared_error mean_squared_error squared_error l2",
    "rmse": "neg_root_mean_squared_error root_mean_squared_error",
    "mae": "neg_mean_absolute_error mean_absolute_error absolute_error l1",
    "r2": "r2_score rsq r_squared",
    "ndcg": "ndcg_score ndcg_cut",
    "map": "mean_average_precision",
    "mrr": "recip_rank reciprocal_rank rr",
}
ALIASES = {alias: name for name, aliases in _ELSEWHERE.items() for alias in aliases.split()}
