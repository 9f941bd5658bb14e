"""The stored format's number, and the steps that bring an older value up to it.

An upgrade takes one stored instance of format n, as JSON, and returns it in format n + 1. A new
class, or a new field with a default, needs none.
"""

from collections.abc import Callable
from typing import Any

FORMAT = 2

Instance = dict[str, Any]  # its tag under "class", beside "fields" or, for an enum, "value"


def upgraded(stored: Any, written_in: int) -> Any:
    """A packed value of that format, in the current one."""
    for number in range(written_in, FORMAT):
        stored = _each_instance(stored, _UPGRADES[number])
    return stored


def _each_instance(stored: Any, upgrade: Callable[[Instance], Instance]) -> Any:
    """Innermost first, so that an upgrade meets fields that are already upgraded."""
    match stored:
        case list():
            return [_each_instance(item, upgrade) for item in stored]
        case {"items": items}:
            return {"items": _each_instance(items, upgrade)}
        case {"class": tag, "fields": dict(fields)}:
            inner = {name: _each_instance(field, upgrade) for name, field in fields.items()}
            return upgrade({"class": tag, "fields": inner})
        case {"class": _}:
            return upgrade(stored)
    return stored


def _from_format_1(instance: Instance) -> Instance:
    """Format 1 named a class by its import path, and kept boosted trees as LightGBM's text."""
    tag: str = _TAGS_OF_PATHS.get(instance["class"]) or instance["class"]
    if (renamed := _FIELDS_OF_FORMAT_1.get(tag)) is None:
        return {**instance, "class": tag}
    return {"class": tag, "fields": {renamed.get(k, k): v for k, v in instance["fields"].items()}}


_UPGRADES = {1: _from_format_1}

_FIELDS_OF_FORMAT_1 = {
    "binary_trees": {"ranks": "view"},
    "candidate": {"member": "position"},
    "model": {"choice": "ensemble"},
    "tuned_learner": {"finalists": "best_settings"},
}

_TAGS_OF_PATHS = {
    "clustering.methods.examples:Examples": "cluster_examples",
    "clustering.methods.kmeans:Centres": "cluster_centres",
    "clustering.methods.mixture:Mixture": "gaussian_mixture",
    "clustering.model:ClusterModel": "cluster_model",
    "clustering.result:Agreement": "cluster_agreement",
    "clustering.result:Candidate": "cluster_candidate",
    "clustering.result:ClusterResult": "cluster_result",
    "clustering.result:Picture": "cluster_map",
    "clustering.result:Procedure": "cluster_method",
    "clustering.result:Profile": "cluster_profile",
    "clustering.space:Columns": "cluster_columns",
    "clustering.space:Space": "cluster_space",
    "data.features:Names": "feature_names",
    "data.schema:Schema": "schema",
    "data.table:Column": "column",
    "data.table:Kind": "column_kind",
    "data.target:Target": "target",
    "engine.jobs:Outcome": "job_outcome",
    "finding:Finding": "finding",
    "inference.assessment:Assessment": "assessment",
    "inference.estimates:Estimate": "estimate",
    "inference.paired:Difference": "difference",
    "inference.regression:Regression": "regression_table",
    "inference.regression:Sequential": "sequential_test",
    "inference.regression:Wald": "wald_test",
    "learners.adaboost:Rounds": "adaboost",
    "learners.baseline:Constant": "constant_model",
    "learners.boosting:BoostedTrees": "lightgbm_text",
    "learners.boosting:Labels": "boosting_labels",
    "learners.c45:MultiwayTree": "multiway_tree",
    "learners.c45:MultiwayTrees": "multiway_trees",
    "learners.cart:PrunedTree": "pruned_tree",
    "learners.foreign:Pickled": "pickled_model",
    "learners.forest:Averaged": "forest",
    "learners.kernel_ridge:Expansion": "kernel_ridge",
    "learners.knn:Examples": "nearest_neighbours",
    "learners.lines.model:CoefficientTable": "coefficient_table",
    "learners.lines.model:LinearModel": "linear_model",
    "learners.margins.model:Machines": "support_vector_machines",
    "learners.margins.similarity:Kernel": "kernel",
    "learners.naive_bayes:LevelCounts": "naive_bayes_levels",
    "learners.naive_bayes:Likelihoods": "naive_bayes",
    "learners.naive_bayes:Normals": "naive_bayes_normals",
    "learners.naive_bayes:TermCounts": "naive_bayes_terms",
    "learners.network:Networks": "networks",
    "learners.qda:Ellipsoid": "ellipsoid",
    "learners.qda:Ellipsoids": "ellipsoids",
    "learners.steps:Stepped": "pipeline",
    "learners.trees.binary:Trees": "binary_trees",
    "learners.trees.rules:Node": "tree_node",
    "measures.confusion:Confusion": "confusion",
    "measures.predictions:Predictions": "predictions",
    "study.choosing.calibration:Calibration": "calibration",
    "study.choosing.choice:Choice": "ensemble",
    "study.choosing.decision:Decision": "decision",
    "study.choosing.settings:Candidate": "candidate",
    "study.explaining.coefficients:LinearSummary": "linear_summary",
    "study.explaining.explanation:Boundaries": "boundaries",
    "study.explaining.explanation:Breakdown": "breakdown",
    "study.explaining.explanation:Dependence": "dependence",
    "study.explaining.explanation:Explanation": "explanation",
    "study.explaining.explanation:Importance": "importance",
    "study.explaining.explanation:Level": "breakdown_level",
    "study.explaining.explanation:Miss": "miss",
    "study.explaining.explanation:Readable": "readable_model",
    "study.findings.later_table:Sketch": "table_sketch",
    "study.model:Member": "model_member",
    "study.model:Model": "model",
    "study.result:Chosen": "chosen",
    "study.result:LearningPoint": "learning_point",
    "study.result:LeftOut": "left_out",
    "study.result:Method": "method",
    "study.result:Result": "study_result",
    "study.result:Standing": "leaderboard_row",
    "study.result:Trial": "trial",
    "study.testing:Exam": "test_predictions",
    "study.tuning.family:Finalist": "best_setting",
    "study.tuning.family:Tuned": "tuned_learner",
    "views.bins:Ranks": "bin_ranks",
    "views.frame:Documents": "document_view",
    "views.frame:Frame": "frame_view",
    "views.native:Native": "native_view",
    "views.powers:Powers": "powers",
    "views.ramps:Ramps": "ramps",
    "views.sparse:SparseColumns": "sparse_columns",
    "views.sparse:SparseDesign": "sparse_design",
    "views.standard:Standard": "standard_view",
    "views.steps.components:Components": "principal_components",
    "views.steps.condensing:Condensed": "condensed_text",
    "views.steps.level_effects:LevelEffects": "level_effects",
    "views.steps.quantiles:NormalScores": "normal_scores",
    "views.steps.selection:Selection": "feature_selection",
    "views.text:Vocabulary": "vocabulary",
}
