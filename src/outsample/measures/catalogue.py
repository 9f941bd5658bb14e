"""Every measure, by name."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from outsample.arrays import Array
from outsample.data.target import TASK_WORDS
from outsample.errors import InputError, listing, suggestion
from outsample.measures import curves, labels, losses, ranking
from outsample.measures.base import Measure
from outsample.measures.own import Custom, custom
from outsample.measures.predictions import Predictions

MeasureLike: TypeAlias = str | Measure | Callable[..., Any]

MEASURES: tuple[Measure, ...] = (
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
    losses.MSE,
    losses.RMSE,
    losses.MAE,
    losses.R2,
    ranking.NDCG,
    ranking.MAP,
    ranking.MRR,
    ranking.PRECISION,
)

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


def find_measure(wanted: MeasureLike, task: str, labels: Array | None = None) -> Measure:
    """The measure with this name, or a function as one. A function gets classes as `labels`."""
    if isinstance(wanted, str):
        return _named(wanted, task)
    if getattr(wanted, "__module__", None) == "outsample.measures.functions":
        return _named(getattr(wanted, "__name__", "").removesuffix("_at"), task)
    if callable(wanted):
        wanted = custom(wanted)
    if isinstance(wanted, Custom):
        taken = any(wanted.name == measure.name for measure in MEASURES)
        name = f"custom_{wanted.name}" if taken else wanted.name
        return replace(wanted, name=name, title=name).for_task(task, labels)
    if not isinstance(wanted, Measure):
        raise InputError(f"{wanted!r} is not a measure.", "Give a name or a function.")
    return wanted


def measures_for(predictions: Predictions) -> list[Measure]:
    """Every measure that these predictions allow. Cost is among them only where there are costs."""
    return [
        measure
        for measure in MEASURES
        if measure.applies_to(predictions)
        and (measure is not losses.COST or predictions.costs is not None)
    ]


def _named(name: str, task: str) -> Measure:
    known = {measure.name: measure for measure in MEASURES if task in measure.tasks}
    if name in known:
        return known[name]
    stem, _, depth = name.partition("@")
    if isinstance(measure := known.get(stem), ranking.RankMeasure):
        if not depth.isdecimal() or not 0 < float(depth) < 1e9:
            raise InputError(
                f'"{name}" needs a number of ranks after the @.', f"For example: {stem}@5"
            )
        return measure.at(int(depth))
    choices = f"The measures for {TASK_WORDS[task]} are: {listing(known, most=20)}"
    meant = ALIASES.get(stem, stem)
    others = [m for m in MEASURES if m.name == meant and task not in m.tasks]
    if others and (depth or meant not in known):
        theirs = TASK_WORDS[others[-1].tasks[0]]
        raise InputError(
            f'"{name}" is a measure for {theirs}, and this is {TASK_WORDS[task]}.',
            f"Change the task with --task. {choices}",
        )
    aliases = {alias: ours for alias, ours in ALIASES.items() if ours in known}
    raise InputError(f'there is no measure "{name}".', suggestion(stem, known, aliases) + choices)
