import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedKFold, ShuffleSplit, TimeSeriesSplit

from outsample import InputError
from outsample.sampling import schemes
from outsample.sampling.folds import Population, k_fold, sample, set_aside
from outsample.sampling.given import given_splits


def population(size=200, grouped=False, timed=False, seed=0):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, size // 3, size) if grouped else None
    time = rng.integers(0, size // 2, size).astype(float) if timed else None
    return Population(np.sort(rng.choice(3, size, p=[0.7, 0.25, 0.05])), groups, time)


def own(splitter):
    def resampling(people, rng):
        rows = np.arange(len(people))
        return schemes.given(
            people, given_splits(splitter, rows, people.strata, None, len(rows)), rng
        )

    return resampling


PLANS = {
    "nested": lambda people, rng: schemes.nested(people, 5, 2, rng),
    "two folds": lambda people, rng: schemes.nested(people, 2, 1, rng),
    "holdout": schemes.holdout,
    "choosing again": lambda people, rng: schemes.holdout(people, rng, choose_again=True),
    "bootstrap": lambda people, rng: schemes.bootstrap(people, 3, 4, rng),
}
OWN = [RepeatedKFold(n_splits=3, n_repeats=2), ShuffleSplit(4), TimeSeriesSplit(4)]


def all_splits(resampling):
    return [
        s for each in resampling.outer_folds for s in (each.outer, *each.inner, *each.probes)
    ] + [*resampling.final]


def assert_sealed_off(resampling, units):
    for split in all_splits(resampling):
        assert len(split.train)
        assert len(split.test)
        assert not np.isin(units[split.test], units[split.train]).any()
    for each in resampling.outer_folds:
        used = np.concatenate([rows for s in each.inner for rows in (s.train, s.test)])
        assert not np.isin(units[each.outer.test], units[used]).any()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(PLANS)), st.integers(40, 150), st.booleans(), st.integers(0, 99))
def test_an_outer_fold_never_chooses_or_trains_on_its_test_rows_or_groups(
    name, size, grouped, seed
):
    people = population(size, grouped, seed=seed)
    resampling = PLANS[name](people, np.random.default_rng(seed))
    assert_sealed_off(resampling, people.units(np.arange(size)))


@pytest.mark.parametrize("splitter", OWN)
def test_own_splits_are_nested_too_and_no_repeat_scores_a_row_twice(splitter):
    resampling = own(splitter)(population(), np.random.default_rng(0))
    assert_sealed_off(resampling, np.arange(200))
    for outer_folds in resampling.repeats:
        scored = np.concatenate([resampling.outer_folds[at].outer.test for at in outer_folds])
        assert len(scored) == len(set(scored))


@pytest.mark.parametrize(("folds", "training_sets"), [(5, 15), (10, 55)])
def test_outer_folds_serve_as_inner_folds(folds, training_sets):
    resampling = schemes.nested(population(), folds, 1, np.random.default_rng(0))
    assert len({split.train.tobytes() for split in all_splits(resampling)}) == training_sets


def test_folds_of_a_sorted_table_are_stratified():
    people = population()
    splits = k_fold(people, np.arange(200), 5, np.random.default_rng(0))
    counts = np.array([np.bincount(people.strata[split.test], minlength=3) for split in splits])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) == 0


def test_time_ordered_plans_train_only_on_the_past():
    people = population(timed=True)
    for resampling in (
        schemes.in_time_order(people, 5),
        schemes.holdout(people, np.random.default_rng(0)),
    ):
        assert_sealed_off(resampling, people.time)
        for split in all_splits(resampling):
            assert people.time[split.train].max() < people.time[split.test].min()


def test_time_and_groups_that_leave_nothing_to_score_are_an_error():
    panel = Population(np.zeros(100, int), np.arange(100) % 5, np.arange(100.0) // 5)
    with pytest.raises(InputError, match="no new groups"):
        schemes.in_time_order(panel, 5)


def test_a_holdout_is_60_20_20():
    [only] = schemes.holdout(population(), np.random.default_rng(0)).outer_folds
    sizes = [len(rows) for s in (*only.inner, only.outer) for rows in (s.train, s.test)]
    assert sizes == [120, 40, 160, 40]


def test_set_aside_takes_the_share_asked_and_whole_groups():
    assert len(set_aside(population(), 0.15, np.random.default_rng(0)).test) == 30
    people = population(grouped=True)
    split = set_aside(people, 0.2, np.random.default_rng(0))
    assert not np.isin(people.groups[split.test], people.groups[split.train]).any()


def test_samples_are_nested_and_keep_rare_classes():
    strata, rows = np.repeat([0, 1], [990, 10]), np.arange(1000)
    small, large = sample(rows, strata, 20, 0), sample(rows, strata, 300, 0)
    assert np.isin(small, large).all()
    assert [strata[small].sum(), strata[large].sum()] == [1, 3]


def test_index_pairs_count_the_rows_of_the_users_table():
    [split] = given_splits([([0, 1, 2], [3, 4])], np.array([0, 2, 3, 4]), np.zeros(4), None, 5)
    assert (split.train.tolist(), split.test.tolist()) == ([0, 1], [2, 3])


def test_a_split_that_tests_on_its_training_rows_is_refused():
    with pytest.raises(InputError, match="trains on"):
        given_splits([([0, 1, 2], [2, 3])], np.arange(4), np.zeros(4), None, 4)
