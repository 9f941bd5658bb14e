import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.miscmodels.ordinal_model import OrderedModel

import outsample
from outsample import InputError, measures
from outsample.learners.catalogue import BASELINE, CATALOGUE, learner_class
from outsample.measures.ordered import WEIGHTED_KAPPA
from outsample.measures.predictions import Predictions
from outsample.report.page import study_page
from outsample.tasks.ordinal import cumulative_links
from tests.studies import quick

ORDER = ["none", "mild", "moderate", "severe"]
REGRESSORS = [
    n for n in CATALOGUE if "regress" in learner_class(n).tasks and n not in (BASELINE, "glm")
]


def pain(size=200, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size, 6))
    steps = np.searchsorted([-2, 0.3, 2], X[:, :3].sum(axis=1) + rng.logistic(size=size))
    return pd.DataFrame(X, columns=[*"abcdef"]).assign(y=np.array(ORDER)[steps])


def steps(size=300, classes=5, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=size)
    return truth, np.clip(truth + rng.integers(-1, 3, size), 0, classes - 1)


def test_the_link_is_statsmodels_proportional_odds_model():
    rng = np.random.default_rng(0)
    scores = rng.normal([[50], [-3]], [[10], [0.1]], (2, 3000))
    truth = np.searchsorted(
        [4, 5, 7], scores[0] / 10 + 8 * (scores[1] + 3) + rng.logistic(size=3000)
    )
    links = cumulative_links(scores, Predictions(truth, classes=4))
    for score, link in zip(scores, links, strict=True):
        x = (score - score.mean())[:, None]
        theirs = OrderedModel(truth, x, distr="logit").fit(method="newton", disp=False).predict(x)
        np.testing.assert_allclose(link.apply(score[:, None]), theirs, atol=2e-3)


@pytest.mark.parametrize("scores", [np.zeros(60), -np.arange(60.0), np.arange(60.0)])
def test_the_link_rises_and_is_finite_on_flat_reversed_and_perfect_scores(scores):
    truth = Predictions(np.repeat([0, 1, 3], 20), classes=4)  # one class is absent
    [link] = cumulative_links(scores[None], truth)
    chances = link.apply(np.array([[-1e9], [0.0], [1e9]]))
    assert link.slope >= 0
    assert (chances > 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_weighted_kappa_is_scikit_learns():
    truth, said = steps()
    weights = np.random.default_rng(1).uniform(0.2, 3, len(truth))
    theirs = cohen_kappa_score(truth, said, weights="quadratic", sample_weight=weights)
    words = np.array([*ORDER, "unbearable"])
    assert measures.weighted_kappa(truth, said, weights=weights) == pytest.approx(theirs)
    ours = measures.weighted_kappa(words[truth], words[said], weights=weights, order=words)
    assert ours == pytest.approx(theirs)
    assert measures.steps_error(truth, said) == pytest.approx(np.abs(truth - said).mean())


def test_a_rows_influence_on_kappa_is_what_leaving_it_out_changes():
    rows = Predictions(*steps(2000), classes=5)
    reading = WEIGHTED_KAPPA.read(rows)
    without = [WEIGHTED_KAPPA.value(rows.take(np.delete(np.arange(2000), n))) for n in range(20)]
    np.testing.assert_allclose(reading.value - np.array(without), reading.influence[:20], atol=2e-6)


def test_classes_keep_their_order_everywhere(tmp_path):
    study = quick(pain(), "ridge,logistic", order=",".join(ORDER), report=True, out=tmp_path / "s")
    for each in study, outsample.load(tmp_path / "s"):
        assert (each.to_json()["task"], each.to_json()["classes"]) == ("ordinal", ORDER)
        assert list(each.model.classes_) == each.confusion[:, 0].to_list() == ORDER
        assert each.per_class[:, 0].unique(maintain_order=True).to_list() == ORDER
        assert {"weighted_kappa", "steps_error"} < set(each.test(pain(seed=1)).estimate)
    assert "steps on average" in " ".join(str(study).split())
    assert "the median class" in " ".join(str(study).split())
    assert "cumulative link" in study_page(study.result)


def test_the_order_helps_the_model():
    new = pain(3000, seed=1)
    plain, ordered = (
        quick(pain(120), "ridge,logistic", **options) for options in ({}, {"order": ORDER})
    )
    assert ordered.chosen.learner == "ridge_ordinal"
    assert ordered.test(new).estimate["log_loss"].value < plain.test(new).estimate["log_loss"].value


def test_the_median_class_is_predicted():
    model = quick(pain(), "ridge", order=ORDER).model
    median = (model.predict_proba(pain(seed=1)).cumsum(axis=1) < 0.5).sum(axis=1)
    assert list(model.predict(pain(seed=1))) == list(np.array(ORDER)[median])


@pytest.mark.parametrize("name", REGRESSORS)
def test_every_regressor_competes_and_never_sees_a_held_out_label(name):
    table = pain(90)
    folds = [(np.flatnonzero(np.arange(90) % 3 != n), np.arange(n, 90, 3)) for n in range(3)]
    changed = table.assign(y=np.where(np.arange(90) % 3, table.y, np.roll(table.y, 1)))
    before, after = (
        quick(rows, f"{name}_ordinal", order=ORDER, folds=folds).result.held_out
        for rows in (table, changed)
    )
    np.testing.assert_array_equal(before.scores[::3], after.scores[::3])
    assert WEIGHTED_KAPPA.value(before) > 0.05


def test_only_an_ordered_category_of_three_levels_is_taken_as_ordinal():
    def task(levels, ordered, **options):
        table = pain().query("y in @levels")
        table = table.assign(y=pd.Categorical(table.y, levels, ordered))
        return outsample.preview(table, "y", learners="ridge", **options).to_json()["task"]

    assert task(ORDER, True) == "ordinal"
    assert task(ORDER, False) == task(ORDER[:2], True) == "classify"
    assert task(ORDER, True, task="classify") == "classify"


def test_numbers_need_no_order_and_a_class_with_no_rows_is_still_a_step():
    table = pain().replace(dict(zip(ORDER, [1, 2, 9, 10], strict=True)))
    assert quick(table, "ridge", task="ordinal").model.classes_.tolist() == [1, 2, 9, 10]
    spaced = quick(table, "ridge,lda,blend", order=[1, 2, 5, 9, 10], report=True)
    assert spaced.model.classes_.tolist() == [1, 2, 5, 9, 10]
    assert spaced.model.predict_proba(table)[:, 2].max() < 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "ordinal"}, "with --order"),
        ({"order": ORDER[:3]}, 'leaves out "severe"'),
        ({"order": [*ORDER, "mild"]}, "repeated"),
        ({"order": ORDER, "task": "regress"}, "does not go with"),
        ({"order": ORDER, "positive": "mild"}, "two classes"),
        ({"measure": "weighted_kappa"}, "ordered classes"),
    ],
)
def test_a_mistake_about_the_order_gets_a_clear_error(options, message):
    with pytest.raises(InputError, match=message):
        quick(pain(), "ridge", **options)


def test_score_counts_steps_too():
    truth, said = steps(classes=4)
    table = {"true": np.array(ORDER)[truth], "said": np.array(ORDER)[said]}
    [model] = outsample.score(table, "true", "said", order=ORDER).models.values()
    assert model.estimate["steps_error"].value == pytest.approx(np.abs(truth - said).mean())
