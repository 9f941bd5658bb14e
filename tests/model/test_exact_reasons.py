"""The reasons of a sum are those that walking gives."""

import numpy as np
import polars as pl
import pytest

from outsample.model import exact_reasons
from outsample.model.columns import columns_of
from outsample.model.reasons import shapley_values
from tests.studies import quick

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")


def table(least=-np.inf):
    rng = np.random.default_rng(0)
    a, b, shop = rng.normal(size=400), rng.gamma(2, size=400), rng.integers(100, size=400)
    y = 3 + a - b / 2 + (shop % 2) + rng.normal(size=400)
    a[rng.random(400) < 0.1] = np.nan
    shops = [f"shop {each}" for each in shop]
    return pl.DataFrame({"a": a, "b": b, "shop": shops, "y": y.clip(least)}, nan_to_null=True)


@pytest.mark.parametrize(
    ("least", "options", "walked"),
    [(-np.inf, {}, "none"), (0, {}, "some"), (0, {"exposure": "b"}, "all")],
)
def test_they_equal_the_walks_and_spare_the_rows_that_add_up(least, options, walked, monkeypatch):
    rows, asked = table(least), []
    model = quick(rows, "ridge", folds=2, **options).model
    new = model.read(rows[:40].with_columns(pl.col("a") * 2))
    task = new.features(), [[column] for column in columns_of(new)], model.background, 1

    def counted(predict, features, *rest):
        asked.append(len(features))
        return shapley_values(predict, features, *rest)

    monkeypatch.setattr(exact_reasons, "shapley_values", counted)
    found = model.shapley(*task[:2], 1)
    for ours, plain in zip(found, shapley_values(model.scores_of, *task), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-10)
    assert {0: "none", 40: "all"}.get(asked[0], "some") == walked


def test_a_row_gets_the_very_same_reasons_in_any_batch():
    rows = table()
    model = quick(rows, "ridge", folds=2).model
    together = model.explain(rows).values
    for at in 0, 191, 192, 193, 399:
        np.testing.assert_array_equal(model.explain(rows[at : at + 1]).values[0], together[at])
