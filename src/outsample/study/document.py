"""A result as the JSON that `--json` prints and `study.json` holds."""

import math
from collections.abc import Iterable
from typing import Any

from outsample.data.schema import Schema
from outsample.data.target import Target
from outsample.explain.breakdowns import breakdowns_json
from outsample.finding import findings_json
from outsample.inference.decision_curve import decision_curve_json
from outsample.inference.estimates import estimates_json
from outsample.inference.gains import top_tenth_json
from outsample.inference.spread import LEVEL
from outsample.measures.predictions import Predictions
from outsample.storage.folder import UNLABELLED
from outsample.storage.upgrades import FORMAT
from outsample.study.planning.plan import Plan
from outsample.study.result import (
    Chosen,
    LeaderboardRow,
    LeftOut,
    LinkSummary,
    Method,
    Result,
)


def result_json(result: Result) -> dict[str, Any]:
    chosen = result.chosen
    method = method_json(result.method)
    if result.tested is not None:
        method |= {"plan": "test", "chosen_by": method["plan"], "test_rows": len(result.tested)}
    return {
        **opening_json(result.target, result.rows, result.measure),
        **constraints_json(result.schema),
        "chosen": {
            "learner": chosen.learner,
            "settings": _finite(chosen.settings),
            "threshold": chosen.threshold,
            "best_single": chosen.best_single,
            "lead": chosen.lead and chosen.lead.to_json(),
            **({"columns": list(chosen.columns)} if chosen.columns else {}),
        },
        "goal": _goal_json(chosen),
        "method": method,
        "beats_baseline": result.beats_baseline,
        **result.headline.to_json(),
        **({"resampled": estimates_json(result.resampled.estimates)} if result.resampled else {}),
        **top_tenth_json(result.tested or result.held_out),
        **decision_curve_json(result.tested or result.held_out),
        **breakdowns_json(result.breakdowns),
        "prediction_coverage": result.coverage and result.coverage.to_json(),
        "reasons": reasons_json(result),
        "unlabelled": _unlabelled_json(result),
        "costs": costs_json(result.held_out, result.target),
        "leaderboard": [_row_json(row) for row in result.leaderboard],
        "left_out": left_out_json(result.left_out),
        "findings": findings_json(result.findings),
        "learning_curve": [
            {"rows": p.rows, "held_out": p.held_out.to_json(), "training": _finite(p.training)}
            for p in result.learning_curve
        ],
        **_limits_json(result),
        **({"links": _links_json(result.links)} if result.links else {}),
        "complexity_curves": {
            row.learner: [_finite(vars(trial)) for trial in row.trials]
            for row in result.leaderboard
            if len(row.trials) > 1
        },
        "seconds": round(result.seconds, 2),
    }


def _unlabelled_json(result: Result) -> dict[str, Any] | None:
    if (rows := result.unlabelled) is None:
        return None
    return {"rows": len(rows), "file": UNLABELLED, "least_sure_first": rows.least_sure_first}


def plan_json(plan: Plan) -> dict[str, Any]:
    dataset = plan.dataset
    return {
        **opening_json(dataset.target, len(dataset), plan.objective.measure.name),
        **constraints_json(dataset.schema),
        "method": method_json(plan.method),
        "expected_seconds": round(plan.method.expected_seconds, 1),
        "left_out": left_out_json(plan.left_out),
        "findings": findings_json(dataset.findings),
    }


def opening_json(target: Target, rows: int, measure: str) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "task": target.task,
        "target": target.name,
        "rows": rows,
        "measure": measure,
        "classes": list(target.labels) or None,
        "positive": None if target.positive is None else target.labels[target.positive],
        "horizon": target.horizon,
    }


def constraints_json(schema: Schema) -> dict[str, Any]:
    return {
        "follow_up": schema.role_names.get("follow_up"),
        "exposure": schema.role_names.get("exposure"),
        "increasing": schema.directed(1),
        "decreasing": schema.directed(-1),
        "encoders": {
            column.name: vars(column.encoder) for column in schema.columns if column.encoder
        },
    }


def method_json(method: Method) -> dict[str, Any]:
    fields = {name: value for name, value in vars(method).items() if name != "expected_seconds"}
    return {**fields, "remarks": list(method.remarks), "level": LEVEL}


def left_out_json(left_out: Iterable[LeftOut]) -> list[dict[str, Any]]:
    return [
        {"learner": each.learner, "reason": each.reason}
        | ({"settings": _finite(each.settings)} if each.settings else {})
        for each in left_out
    ]


def reasons_json(result: Result) -> list[dict[str, Any]] | None:
    """Each leading column's mean size and direction. Single rows are left to the page."""
    summary = result.explanation and result.explanation.reasons
    if not summary:
        return None
    return [{**vars(each), "levels": list(each.levels)} for each in summary.effects]


def costs_json(predictions: Predictions, target: Target) -> list[dict[str, Any]]:
    """The costs that differ from the usual 1 for a mistake and 0 otherwise."""
    if predictions.costs is None:
        return []
    return [
        {"true": true, "predicted": predicted, "cost": float(predictions.costs[row, column])}
        for row, true in enumerate(target.labels)
        for column, predicted in enumerate(target.labels)
        if predictions.costs[row, column] != (row != column)
    ]


def _goal_json(chosen: Chosen) -> dict[str, Any] | None:
    if chosen.goal is None:
        return None
    return {**vars(chosen.goal), "met": chosen.nearest is None, "nearest": chosen.nearest}


def _limits_json(result: Result) -> dict[str, Any]:
    """What a requirement and fewer columns cost, where that was measured."""
    found: dict[str, Any] = {}
    if best := result.tradeoff:
        found[best.requirement] = {
            "learner": best.learner,
            "settings": _finite(best.settings),
            "estimate": best.estimate.to_json(),
            "against": best.rival,
            "gives_up": best.gives_up.to_json(),
        }
    if curve := result.column_curve:
        found["column_curve"] = [
            {"columns": p.columns, "held_out": p.held_out.to_json()} for p in curve
        ]
    return found


def _links_json(summary: LinkSummary) -> dict[str, Any]:
    gains = {name: estimates_json(vars(gain)) for name, gain in summary.gains.items()}
    return {**vars(summary), "learners": [*summary.learners], "gains": gains}


def _row_json(row: LeaderboardRow) -> dict[str, Any]:
    return {
        "learner": row.learner,
        "settings": _finite(row.settings),
        "estimate": estimates_json(row.estimates),
        "tied_with_best": row.tied_with_best,
        "seconds": round(row.seconds, 3),
    }


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
