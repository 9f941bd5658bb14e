import numpy as np
import polars as pl
import pytest

import outsample
from outsample.errors import InputError
from tests.studies import codes, quick

AT_ONE = {"follow_up": "time", "horizon": 1}


def cohort(size, seed=0):
    """About 40% are censored before time 1. Also gives each row's true risk by then."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, size))
    hazard = np.exp(-0.8 + 0.8 * a - 0.5 * b)
    event, seen = rng.exponential(1 / hazard), rng.uniform(0, 1.9, size)
    columns = {"a": a, "b": b, "time": np.minimum(event, seen), "y": (event <= seen).astype(int)}
    return pl.DataFrame(columns), 1 - np.exp(-hazard)


def test_the_mean_risk_is_true_though_two_fifths_are_censored():
    table, risk = cohort(6000)
    study = quick(table, "logistic", folds=2, **AT_ONE)
    assert 0.38 < 1 - study.result.rows / len(table) < 0.43
    assert study.model.predict_proba(table["a", "b"])[:, 1].mean() == pytest.approx(
        risk.mean(), abs=0.02
    )
    assert study.result.held_out.truth.mean() > risk.mean() + 0.05  # what leaving them out gives
    assert codes(study) == ["censored"]
    assert (study.to_json()["follow_up"], study.to_json()["horizon"]) == ("time", 1)


def test_the_times_of_held_out_rows_change_neither_a_fit_nor_its_calibration():
    table, _ = cohort(300)
    table = table.with_columns(fold=np.arange(300) % 3)
    early = (pl.col("fold") == 0) & (pl.col("time") < 1)
    changed = table.with_columns(time=pl.when(early).then(pl.col("time") ** 3).otherwise("time"))
    before, after = (
        quick(each, "ridge,logistic", fold="fold", **AT_ONE).result for each in (table, changed)
    )
    held = (before.row_numbers - 1) % 3 == 0
    np.testing.assert_array_equal(before.held_out.scores[held], after.held_out.scores[held])
    assert not np.allclose(before.held_out.scores[~held], after.held_out.scores[~held])


def test_score_gives_the_censored_auc_and_brier_score_of_scikit_survival():
    table, risk = cohort(400, seed=1)
    card = outsample.score(table.with_columns(risk=risk), "y", score="risk", **AT_ONE)
    # From cumulative_dynamic_auc and brier_score of scikit-survival 0.28, on the same rows.
    assert card.models["risk"].estimate["auc"].value == pytest.approx(0.7589431066952677)
    assert card.models["risk"].estimate["brier"].value == pytest.approx(0.18955591494807664)


def test_a_saved_study_scores_a_later_table_by_its_own_censoring(tmp_path):
    quick(cohort(300)[0], "logistic", **AT_ONE).save(tmp_path, report=False)
    study, (later, _) = outsample.load(tmp_path), cohort(400, seed=1)
    risk = study.model.predict_proba(later)[:, 1]
    scored = outsample.score(later.with_columns(risk=risk), "y", score="risk", **AT_ONE)
    tested = study.test(later).estimate
    for name in ("auc", "brier"):
        assert tested[name].value == pytest.approx(scored.models["risk"].estimate[name].value)
    with pytest.raises(InputError, match="has no follow-up times"):
        study.test(later.drop("time"))


def test_two_studies_are_compared_only_at_one_horizon():
    table, _ = cohort(300)
    both, one = (quick(table, "lda", drop=drop, **AT_ONE) for drop in ([], "a"))
    assert outsample.score(both, one).addition.helpful
    with pytest.raises(InputError, match="by different times"):
        outsample.score(both, quick(table, "lda", follow_up="time", horizon=0.5))


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
def test_the_finding_gives_the_options_to_use():
    [finding] = outsample.preview(cohort(300)[0].rename({"y": "died"}), "died").findings
    assert '--target "died" --follow-up "time" --horizon T' in finding.message


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
def test_a_date_of_entry_that_decides_the_censoring_is_named():
    table, _ = cohort(600)
    left = np.random.default_rng(1).uniform(0, 2, 600)
    table = table.with_columns(
        year=2020 - left,
        y=pl.col("y") * (pl.col("time") <= left),
        time=np.minimum(table["time"], left),
    )
    found = outsample.preview(table, "y", **AT_ONE).findings
    assert [each.columns for each in found if each.code == "dependent_censoring"] == [("year",)]
    assert codes(outsample.preview(table, "y", keep="year", **AT_ONE)) == ["censored"]


@pytest.mark.parametrize("roles", [{}, {"group": "id"}])
def test_rows_can_be_sealed(roles):
    table = cohort(300)[0].with_columns(id=np.arange(300) // 2)
    study = quick(table, "lda", seal=0.3, drop=[] if roles else "id", **roles, **AT_ONE)
    known = table.filter((pl.col("y") == 1) | (pl.col("time") >= 1))
    assert study.result.rows + study.test().to_json()["rows"] == len(known)


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
@pytest.mark.parametrize(("sign", "flagged"), [(1, False), (-1, True)])
def test_another_time_is_suspect_only_if_it_is_shorter_for_events(sign, flagged):
    table = cohort(400)[0].rename({"y": "dead"})
    table = table.with_columns(protime=12 + sign * pl.col("a"))
    assert ("follow_up" in codes(outsample.preview(table, "dead", **AT_ONE))) == flagged
