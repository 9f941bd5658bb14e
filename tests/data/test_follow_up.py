import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from outsample.data.loading import load_dataset
from outsample.data.roles import Roles
from outsample.errors import InputError


def tied(size=300):
    """Whole-number times, so that events, censorings and the horizon coincide."""
    rng = np.random.default_rng(0)
    event, seen = rng.geometric(0.1, size), rng.integers(1, 16, size)
    return {
        "x": rng.normal(size=size),
        "t": np.minimum(event, seen).astype(float),
        "y": (event <= seen).astype(int),
        "w": rng.integers(1, 4, size),
        "g": rng.integers(40, size=size),
    }


def loaded(table, horizon=8, task=None, positive=None, **roles):
    roles = Roles(**{"follow_up": "t", "horizon": horizon, **roles})
    return load_dataset(table, "y", task=task, positive=positive, roles=roles)


@pytest.mark.parametrize("horizon", [3, 8, 8.5, 15])
def test_the_weighted_share_of_events_is_the_kaplan_meier_risk(horizon):
    table = tied()
    dataset = loaded(table, horizon, weight="w")
    curve = SurvfuncRight(table["t"], table["y"], freq_weights=table["w"])
    risk = 1 - curve.surv_prob[curve.surv_times <= horizon][-1]
    assert np.average(dataset.y, weights=dataset.weights) == pytest.approx(risk)
    assert dataset.weights.sum() == pytest.approx(table["w"].sum())
    assert dataset.table.names == ("x", "g")


def test_some_groups_get_the_weights_that_they_would_have_alone():
    table = tied()
    dataset, kept = loaded(table, group="g"), table["g"] < 25
    assert len(np.unique(dataset.groups)) == 40
    alone = loaded({name: column[kept] for name, column in table.items()}, group="g")
    part = dataset.take(np.flatnonzero(dataset.groups < 25))
    np.testing.assert_allclose(part.weights, alone.weights)
    assert not np.allclose(part.weights, dataset.weights[dataset.groups < 25])


def test_the_past_gets_the_weights_that_it_would_have_alone():
    table = tied() | {"day": np.arange(300.0)}
    dataset = loaded(table, time="day")
    alone = loaded({name: column[: int(dataset.time[99]) + 1] for name, column in table.items()})
    np.testing.assert_allclose(dataset.take(np.arange(100)).weights, alone.weights)


def test_taking_every_row_twice_changes_no_weight():
    dataset = loaded(tied())
    twice = dataset.take(np.tile(np.arange(len(dataset)), 2))
    np.testing.assert_allclose(twice.weights, np.tile(dataset.weights, 2))


def test_with_no_early_censoring_there_are_no_weights_and_blank_times_are_counted():
    table = tied()
    table["t"] = np.where(table["y"], table["t"], 20)
    table["t"][:3] = np.nan
    dataset = loaded(table)
    assert dataset.weights is None
    np.testing.assert_array_equal(dataset.y, table["t"][3:] <= 8)
    assert [finding.code for finding in dataset.findings] == ["missing_follow_up"]


def test_words_that_do_not_say_which_is_the_event_need_positive():
    table = tied()
    words = table | {"y": np.array(["well", "ill"])[table["y"]]}
    with pytest.raises(InputError, match='not clear which of "ill", "well" is the event'):
        loaded(words)
    np.testing.assert_array_equal(loaded(words, positive="ill").y, 1 - loaded(table).y)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({}, {"horizon": None}, "go together"),
        ({}, {"follow_up": None}, "go together"),
        ({}, {"horizon": 0}, "--horizon cannot be 0"),
        ({}, {"horizon": "5y"}, "--horizon cannot be 5y"),
        ({}, {"horizon": 99}, "no row was followed to the horizon of 99"),
        ({}, {"horizon": 0.5}, "no row has the event by the horizon"),
        ({}, {"follow_up": "x"}, '"x" is a negative time'),
        ({}, {"follow_up": "y"}, "both the target and the follow-up"),
        ({}, {"time": "t"}, "both the follow-up and the time"),
        ({}, {"increasing": "t"}, "not a feature"),
        ({}, {"task": "regress"}, "--follow-up does not go with --task regress"),
        ({"y": np.arange(300) % 3}, {}, "has 3 values"),
    ],
)
def test_what_does_not_suit_follow_up_is_refused(columns, options, message):
    with pytest.raises(InputError, match=message):
        loaded(tied() | columns, **options)
