import numpy as np
import pandas as pd
import pytest

import outsample
from outsample.learners import CART, Lasso, Polynomial, Ridge
from outsample.report.page import study_page
from outsample.study.options import Options
from outsample.study.planning.plan import make_plan

QUICK = {"effort": "quick", "folds": 3, "report": False, "threads": 1}
LEARNERS = [Polynomial(degree=4, alpha=0.1), CART(cp=[0.05, 0.01, 1e-4], min_samples_leaf=3)]


def table(rows=300):
    """A bowl, which a polynomial follows better than a small tree does."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, rows))
    return pd.DataFrame({"a": a, "b": b, "y": a * a + b * b + rng.normal(0, 0.1, rows)})


def test_the_default_summary_names_the_readable_model_and_what_choosing_it_would_cost():
    free = outsample.compare(table(), "y", learners=LEARNERS, max_size=8, **QUICK)
    held = outsample.compare(
        table(), "y", learners=LEARNERS, max_size=8, choose="readable", **QUICK
    )
    assert (free.chosen.learner, held.chosen.learner) == ("polynomial", "cart")
    assert held.model.printout().size <= 8
    found = free.to_json()["readable"]
    gap = held.estimate["mse"].value - free.estimate["mse"].value
    assert found["estimate"] == pytest.approx(held.estimate["mse"].to_json())
    assert 0 < found["gives_up"]["low"] < gap < found["gives_up"]["high"]
    assert found["gives_up"]["value"] == pytest.approx(gap)
    for text in (" ".join(str(free).split()), study_page(free.result)):
        assert "The best readable model up to size 8 is cart" in text
        assert "Its RMSE is worse than that of polynomial by" in text
    assert "As asked, it is the best readable model" in " ".join(str(held).split())


def test_giving_up_is_positive_for_a_measure_where_higher_is_better():
    study = outsample.compare(table(), "y", learners=LEARNERS, max_size=8, measure="r2", **QUICK)
    assert study.result.tradeoff.gives_up.low > 0


@pytest.mark.parametrize("size", [10, 22])
def test_the_saved_model_keeps_to_the_size_though_it_has_more_rows_than_any_that_was_tried(size):
    trees = [CART(ccp_alpha=np.geomspace(3e-3, 1, 40).tolist(), min_samples_leaf=2)]
    study = outsample.compare(
        table(), "y", learners=trees, choose="readable", max_size=size, **QUICK
    )
    assert size / 2 < study.model.printout().size <= size


def test_a_model_in_made_columns_is_not_readable():
    learners = [Ridge(pca=2), Lasso(transform="quantile")]
    rows = table().assign(a=lambda rows: np.exp(2 * rows.a))
    assert outsample.compare(rows, "y", learners=learners, **QUICK).result.tradeoff is None
    with pytest.raises(outsample.InputError, match="in the table's units"):
        outsample.compare(rows, "y", learners=learners, choose="readable", **QUICK)


def test_a_readable_model_does_without_a_category_of_many_levels():
    rows = table().assign(shop=[f"shop {n % 90}" for n in range(300)])
    study = outsample.compare(rows, "y", learners="cart", choose="readable", **QUICK)
    assert study.chosen.columns == ("a", "b")
    assert "shop" not in study.model.rules()
    assert len(study.model.predict(rows[["a", "b"]])) == 300


def test_text_alone_gives_no_readable_model():
    notes = [f"the order numbered {n} came {'late' if n % 2 else 'early'}" for n in range(60)]
    rows = {"note": notes, "y": ["bad", "good", "good"] * 20}
    with pytest.raises(outsample.InputError, match="a readable model needs numbers"):
        outsample.compare(
            rows, "y", learners="logistic", choose="readable", kind={"note": "text"}, **QUICK
        )


def test_asking_for_it_enters_every_readable_learner_or_says_that_there_is_none():
    rows = table().assign(y=lambda rows: rows.y > 1)
    plan = make_plan(Options(rows, "y", choose="readable", effort="quick"))
    assert {"rules", "scorecard", "bayes_net", "additive", "lasso"} <= {*plan.method.learners}
    with pytest.raises(outsample.InputError, match="--learners"):
        make_plan(Options(rows, "y", choose="readable", learners="knn"))


def test_on_noise_the_readable_choice_scores_at_chance():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.normal(size=(200, 20))).assign(y=rng.integers(2, size=200))
    study = outsample.compare(rows, "y", learners="cart,lasso", choose="readable", **QUICK)
    assert study.estimate["auc"].low < 0.5
    assert not study.result.beats_baseline
