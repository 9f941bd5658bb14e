"""The measures in the order that they are reported, and what other tools call them."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, TypeAlias

from outsample.measures.base import Measure

MeasureLike: TypeAlias = str | Measure | Callable[..., Any]


def _measures(*places: str) -> tuple[Measure, ...]:
    """Each is given as "module.NAME", so that one line adds it."""
    return tuple(resolve_name(f"outsample.measures.{place.replace('.', ':')}") for place in places)


OF_CLASSES = _measures(
    "labels.ACCURACY",
    "labels.ERROR",
    "labels.BALANCED_ACCURACY",
    "labels.KAPPA",
    "labels.PRECISION",
    "labels.RECALL",
    "labels.SPECIFICITY",
    "labels.F1",
    "labels.MCC",
    "labels.FLAGGED",
    "labels.LIFT",
    "curves.AUC",
    "curves.AVERAGE_PRECISION",
    "separation.KS",
    "losses.LOG_LOSS",
    "losses.BRIER",
    "calibration.SLOPE",
    "calibration.INTERCEPT",
    "calibration.OBSERVED_EXPECTED",
    "losses.COST",
)
OF_ORDERED_CLASSES = OF_CLASSES + _measures("ordered.WEIGHTED_KAPPA", "ordered.STEPS_ERROR")
OF_NUMBERS = _measures(
    "losses.MSE",
    "losses.RMSE",
    "losses.MAE",
    "losses.R2",
    "amounts.MAPE",
    "amounts.RMSLE",
    "amounts.POISSON_DEVIANCE",
)
OF_RANKINGS = _measures("ranking.NDCG", "ranking.MAP", "ranking.MRR", "ranking.PRECISION")

_ELSEWHERE = {
    "accuracy": "acc",
    "error": "error_rate zero_one_loss misclassification ce",
    "balanced_accuracy": "bal_accuracy bacc",
    "kappa": "cohen_kappa cohen_kappa_score kap",
    "weighted_kappa": "qwk quadratic_weighted_kappa",
    "precision": "ppv precision_macro p",
    "recall": "sensitivity sens tpr recall_macro",
    "specificity": "spec tnr",
    "f1": "f_meas f_measure f1_macro f1_score macro_f1",
    "mcc": "matthews_corrcoef matthews",
    "flagged": "selection_rate detection_prevalence",
    "ks": "ks_statistic kolmogorov_smirnov",
    "observed_expected": "oe oe_ratio",
    "auc": "roc_auc roc_auc_score roc_auc_ovr auroc roc",
    "average_precision": "ap pr_auc prauc auprc aucpr",
    "log_loss": "neg_log_loss logloss mn_log_loss cross_entropy deviance",
    "brier": "neg_brier_score brier_score_loss brier_class",
    "mse": "neg_mean_squared_error mean_squared_error squared_error l2",
    "rmse": "neg_root_mean_squared_error root_mean_squared_error",
    "mae": "neg_mean_absolute_error mean_absolute_error absolute_error l1",
    "r2": "r2_score rsq r_squared",
    "mape": "neg_mean_absolute_percentage_error mean_absolute_percentage_error",
    "rmsle": "neg_root_mean_squared_log_error root_mean_squared_log_error",
    "poisson_deviance": "neg_mean_poisson_deviance mean_poisson_deviance poisson",
    "ndcg": "ndcg_score ndcg_cut",
    "map": "mean_average_precision",
    "mrr": "recip_rank reciprocal_rank rr",
}
ALIASES = {alias: name for name, aliases in _ELSEWHERE.items() for alias in aliases.split()}
