import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array
from sklearn.metrics import roc_auc_score

import outsample
from benchmarks.subsets import planted
from outsample.learners import CART, KNN, Ridge
from outsample.report.page import study_page
from outsample.study.options import Options
from outsample.study.planning.plan import make_plan
from outsample.study.planning.request import Eligibility
from outsample.study.selecting import choose
from outsample.study.tuning.candidates import Candidate
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision

QUICK = {"effort": "quick", "folds": 3, "report": False, "threads": 1}
pytestmark = pytest.mark.filterwarnings("ignore:The target drifts")


def table(rows=240):
    """A date, a category, a text and a bowl matter. Two numbers do not."""
    rng = np.random.default_rng(0)
    days, good, kind = rng.integers(700, size=rows), *rng.integers(2, size=(2, rows))
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["idle", "bowl", "noise"]).assign(
        sold=np.datetime64("2022-01-01") + days,
        kind=np.where(kind, "new", "used"),
        note=[
            f"a {'fine' if g else 'poor'} thing to have, on visit {n}" for n, g in enumerate(good)
        ],
    )
    return frame.assign(
        y=days / 200 + 2 * good + 2 * kind + frame.bowl**2 + rng.normal(0, 0.2, rows)
    )


def test_a_blend_keeps_to_the_limit_and_needs_no_other_column(tmp_path):
    rows, learners = table(), [Ridge(alpha=1), KNN(n_neighbors=5), CART(cp=0.01)]
    options = {"learners": learners, "choose": "blend", "seal": 0.2, "out": tmp_path / "s"}
    study = outsample.compare(rows, "y", max_columns=4, **options, **QUICK)
    used = ["bowl", "sold", "kind", "note"]
    assert len(study.model.members) > 1
    assert study.to_json()["chosen"]["columns"] == used
    model = outsample.load(tmp_path / "s").model
    np.testing.assert_array_equal(model.predict(rows[used]), study.model.predict(rows))
    assert "New rows need only 4 columns" in " ".join(str(study).split())
    curve = {p["columns"]: p["held_out"]["value"] for p in study.to_json()["column_curve"]}
    assert [*curve] == [1, 2, 3, 4, 5, 6]
    assert curve[4] < curve[2] < curve[1]


def test_the_page_shows_the_curve_and_the_equation_of_the_columns_that_were_kept():
    rows, options = table().drop(columns="note"), {**QUICK, "report": True}
    study = outsample.compare(rows, "y", learners="ridge", max_columns=1, **options)
    [column] = study.chosen.columns
    assert all(term.startswith(column) for term in study.coefficients["term"][1:])
    assert "would fewer columns do?" in study_page(study.result)


def test_a_limit_above_the_number_of_columns_changes_nothing():
    rows = table().drop(columns="note")
    one, other = (
        outsample.compare(rows, "y", learners="ridge", max_columns=most, **QUICK)
        for most in (None, 9)
    )
    assert one.estimate["mse"] == other.estimate["mse"]


def test_searching_noise_does_not_flatter_the_estimate():
    rows = planted(0, signal=0, rows=120, columns=100)[0]
    study = outsample.compare(rows, "y", learners=[Ridge(alpha=1)], max_columns=8, **QUICK)
    assert study.estimate["auc"].low < 0.5
    assert roc_auc_score(rows.y, study.model.predict_proba(rows)[:, 1]) > 0.7  # as a leak would say


def test_learners_whose_rows_are_capped_differently_do_not_blend():
    plan = make_plan(Options(table().drop(columns="note"), "y", learners="ridge"))
    truth, noise = plan.objective.truth, np.random.default_rng(0).normal(size=(3, 240, 1))
    outputs = dict(zip("abc", truth.truth[:, None] + noise, strict=True))
    candidates = {name: Candidate(0, Calibration(), Decision(), 1.0) for name in outputs}
    anyone = Eligibility(frozenset([*outputs, "blend"]), None, dict.fromkeys(outputs, 1.0))
    teams = {"a": 500, "b": None, "c": 500}
    ensembles = choose(candidates, outputs, truth, plan.objective, anyone, 1, teams)[0]
    assert set(ensembles["blend"].weights) == {"a", "c"}


def test_bad_limits_are_refused():
    with pytest.raises(outsample.InputError, match="whole number"):
        outsample.compare(table(), "y", max_columns=0)
    sparse = random_array((50, 5000), density=0.01, rng=0, format="csr")
    with pytest.raises(outsample.InputError, match="sparse table"):
        outsample.compare(sparse, np.arange(50) % 2, max_columns=3)
