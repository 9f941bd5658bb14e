"""Reasons add up, are Shapley values, and depend on nothing but the row."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import outsample
from outsample.data.features import Features
from outsample.data.table import Kind
from outsample.model import shapley
from outsample.model.background import Background
from outsample.model.columns import Placed
from outsample.model.reasons import shapley_values, with_control_variate
from tests.stored.make import rows as every_kind
from tests.studies import quick

STORED = Path(__file__).parents[1] / "stored"
COLUMNS = [*"abcd", "colour", "size", "day", "note"]

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")


def enumerated(predict, row, background):
    """Shapley values by their definition, over every subset of the columns."""
    width = len(row)
    subsets = (np.arange(2**width)[:, None] >> np.arange(width) & 1).astype(bool)
    worth = np.array([predict(np.where(subset, row, background)).mean() for subset in subsets])
    values = np.zeros(width)
    for code, subset in enumerate(subsets):
        for column in np.flatnonzero(~subset):
            ways = width * math.comb(width - 1, int(subset.sum()))
            values[column] += (worth[code + 2**column] - worth[code]) / ways
    return values


def sampled(formula, rows, background):
    players = [[Placed(f"x{at}", Kind.NUMBER, (at,))] for at in range(rows.shape[1])]
    kept = Background(background, np.empty((len(background), 0), np.int32))
    features = Features.from_numbers(rows)
    return shapley_values(lambda f: formula(f.numbers)[:, None], features, players, kept, 1)[1][
        ..., 0
    ]


@pytest.fixture(scope="module")
def blend():
    table = every_kind()[[*COLUMNS, "y"]][:56]  # a multiple of 8 lets kNN be spared
    return quick(table, "logistic,cart,knn", choose="blend", folds=3).model, table


@pytest.mark.parametrize(
    ("width", "formula"),
    [
        (1, lambda x: np.sin(x[:, 0])),
        (3, lambda x: np.tanh(x.prod(axis=1) + x[:, 0])),
        (7, lambda x: x[:, 0] * x[:, 1] - np.maximum(x[:, 2], x[:, 5]) + np.exp(x[:, 3])),
    ],
)
def test_they_are_exact_for_three_columns_and_for_any_pairs(width, formula, monkeypatch):
    monkeypatch.setattr(shapley, "CELLS_AT_ONCE", 100)
    cells = np.random.default_rng(0).integers(-1, 3, (12, width)).astype(float)  # many are equal
    rows, background = cells[:4], cells[3:]
    exact = [enumerated(formula, row, background) for row in rows]
    np.testing.assert_allclose(sampled(formula, rows, background), exact, atol=1e-12)


def test_they_are_close_to_exact_where_many_columns_interact():
    def formula(x):
        return np.tanh(x[:, :3].prod(axis=1) + x[:, 3:8].sum(axis=1)) * (x[:, 8] > 0)

    cells = np.random.default_rng(0).normal(size=(68, 10))
    found = sampled(formula, cells[:4], cells[4:])
    exact = np.array([enumerated(formula, row, cells[4:]) for row in cells[:4]])
    assert np.corrcoef(found.ravel(), exact.ravel())[0, 1] > 0.99
    assert not found[:, 9].any()


def test_a_rough_model_spares_the_slow_one_and_loses_no_main_effect():
    cells, asked = np.random.default_rng(0).normal(size=(74, 12)), []

    def rough(features):
        return 9 * features.numbers[:, :1] * features.numbers[:, 1:2]

    def slow(features):
        asked.append(len(features))
        return rough(features) + np.sin(features.numbers[:, 2:]).sum(axis=1, keepdims=True)

    players = [[Placed(f"x{at}", Kind.NUMBER, (at,))] for at in range(12)]
    rows, usual = map(Features.from_numbers, (cells[:10], cells[10:]))
    task = rows, players, Background.holding(usual), 1
    found, spared = with_control_variate(slow, rough, *task), sum(asked)
    for ours, plain in zip(found, shapley_values(slow, *task), strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-12)
    assert spared < (sum(asked) - spared) / 3


@pytest.mark.parametrize("narrow", [0, 10])
def test_a_blends_reasons_add_up_in_the_tables_own_columns(blend, narrow, monkeypatch):
    monkeypatch.setattr("outsample.model.reasons.NARROW", narrow)
    monkeypatch.setattr("outsample.model.reasons.ROWS_PER_MISS", 0)
    model, table = blend
    reasons = model.explain(table[:3])
    assert len(model.members) > 1
    assert (reasons.columns, reasons.values.shape) == (COLUMNS, (3, 8, 3))
    total = reasons.base + reasons.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(table[:3]), atol=1e-6)


def test_a_row_gets_the_very_same_reasons_in_any_batch_and_on_any_threads(blend):
    model, table = blend
    together = model.explain(table[[7, 2, 40]], threads=2).values
    np.testing.assert_array_equal(model.explain(table[2:3], threads=1).values[0], together[1])


@pytest.mark.parametrize("column", ["a", "colour", "day", "note"])
def test_the_one_column_that_differs_from_the_background_gets_all_the_credit(blend, column):
    model, table = blend
    usual = table[:1]
    changed = usual.with_columns(table.filter(pl.col(column) != usual[column][0])[-1:][column])
    values = model.explain(changed, background=usual).values[0]
    gap = (model.predict_proba(changed) - model.predict_proba(usual))[0]
    assert gap.any()
    np.testing.assert_allclose(values, np.outer(np.equal(COLUMNS, column), gap), atol=1e-9)


def test_two_classes_explain_the_positive_one():
    table = every_kind().select("a", "b", y="two")
    model = quick(table, "lda", positive="high").model
    reasons = model.explain(table)
    assert (reasons.classes, list(model.classes_)) == (("high",), ["high", "low"])
    total = reasons.base + reasons.values.sum(axis=1)
    np.testing.assert_allclose(total, model.predict_proba(table)[:, 0], atol=1e-9)


def test_a_lines_reasons_are_its_slopes_times_the_distance_from_the_weighted_means():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 4))
    weights = np.where(X[:, 0] > 0, 9.0, 1.0)
    table = pl.DataFrame(X, list("abcd")).with_columns(y=X @ [3, -2, 1, 0], w=weights)
    reasons = quick(table, "linear", weight="w").model.explain(table[:20])
    expected = (X[:20] - np.average(X, axis=0, weights=weights)) * [3, -2, 1, 0]
    np.testing.assert_allclose(reasons.values, expected, atol=0.2)  # 64 random rows miss by 0.4


def test_a_sparse_block_is_one_column():
    X = sparse.random_array((80, 3_000), density=0.01, format="csr", rng=0)
    y = X.sum(axis=1)
    study = outsample.compare(X, y, learners="ridge", choose="ridge", effort="quick", threads=1)
    reasons = study.model.explain(X[:2])
    assert reasons.columns == ["(the sparse columns)"]
    np.testing.assert_allclose(reasons.base + reasons.values[:, 0], study.model.predict(X[:2]))
    background = study.model.background
    values, columns, starts = background.sparse
    damaged = replace(background, sparse=(values, columns + 3_000, starts))
    with pytest.raises(outsample.InputError, match="damaged"):
        replace(study.model, background=damaged).explain(X[:2])


def test_an_earlier_study_needs_to_be_given_a_background():
    folder = STORED / "format-2" / "blend"
    model, rows = outsample.load(folder).model, folder / "rows.csv"
    with pytest.raises(outsample.InputError, match="earlier release"):
        model.explain(rows)
    reasons = model.explain(rows, background=rows)
    assert reasons.base == pytest.approx(model.predict(rows).mean())
    np.testing.assert_allclose(reasons.base + reasons.values.sum(axis=1), model.predict(rows))


def test_the_background_keeps_no_sealed_row():
    table = {"x": np.arange(60.0) + 0.5, "y": np.sin(np.arange(60.0))}
    study = quick(table, "ridge", seal=0.3, keep=["x"])
    kept = study.model.background.numbers[:, 0] + 0.5
    assert sorted(kept) == sorted(study.result.row_numbers)
    assert len(kept) == 42


def test_a_networks_reasons_for_a_price_add_up_to_a_millionth():
    x = np.random.default_rng(0).normal(size=(200, 5))
    price = 2e5 * np.exp(0.3 * x.sum(axis=1))
    model = outsample.compare(
        x, price, learners="network", effort="quick", folds=2, threads=1, report=False
    ).model
    reasons = model.explain(x[:20], threads=1)
    totals = reasons.base + reasons.values.sum(axis=1)
    np.testing.assert_allclose(totals, model.predict(x)[:20], rtol=0, atol=1e-6)
    assert totals[0] == pytest.approx(model.predict(x[:1])[0], rel=0, abs=1e-6)
