import numpy as np
import pytest

from tests.findings.examining import examined, found
from tests.studies import codes, quick
from tests.tables import frame, subjects


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_an_ordinary_table_has_no_findings(classes, seed):
    assert found(frame(300, classes, seed)) == {}


@pytest.mark.parametrize("columns", [1, 2, 3, 50])
def test_noise_has_no_findings_in_any_dimension(columns):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        assert found(rng.normal(size=(120, columns)), rng.integers(0, 2, 120)) == {}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(120)),
        ("n", np.random.default_rng(0).permutation(120) + 5000),
        ("CustomerId", np.random.default_rng(0).integers(1e5, 1e8, 120)),
        ("ticket", [f"T{row:04}" for row in range(120)]),
    ],
)
def test_identifiers_and_counters_are_left_out_unless_kept(name, values):
    table = frame() | {name: values}
    assert found(table) == {"identifier": (name,)}
    assert examined(table).features.names == examined(frame()).features.names
    assert found(table, keep=[name]) == {}


def test_a_counter_that_is_the_time_or_the_only_feature_stays():
    assert found(frame() | {"n": np.arange(120)}, time="n") == {}
    assert "identifier" not in found({"n": np.arange(120), "y": frame(120, 0)["y"]})


@pytest.mark.parametrize("spell", [lambda id: f"S{id}", int])
@pytest.mark.parametrize("name", ["subject", "code"])
def test_a_subjects_id_becomes_the_group(name, spell):
    table, ids = subjects()
    dataset = examined(table | {name: [spell(each) for each in ids]})
    assert [(each.code, each.columns) for each in dataset.findings] == [("group", (name,))]
    assert name not in dataset.table.names
    assert len(set(zip(dataset.groups, ids, strict=True))) == len(set(dataset.groups)) == 60


@pytest.mark.parametrize("noise", [0, 0.05])
def test_copies_stay_together_with_no_id(noise):
    table, ids = subjects(noise=noise)
    groups = examined(table).groups
    assert len(set(zip(groups, ids, strict=True))) == len(set(groups)) == 60


def test_repeated_subjects_with_random_labels_score_at_chance_unless_overruled():
    table, ids = subjects()
    for study in quick(table | {"id": ids}, "knn"), quick(table, "knn"):
        assert study.estimate["auc"].low < 0.5 < study.estimate["auc"].high
        assert not study.beats_baseline
    assert quick(table | {"id": ids}, "knn", keep="id").estimate["auc"].value > 0.99


def test_the_seal_keeps_unnamed_subjects_whole():
    table, ids = subjects()
    study = quick(table, "lda", seal=0.2)
    used = np.bincount(ids[study.predictions["row"].to_numpy() - 1], minlength=60)
    assert sorted(set(used)) == [0, 10]


def test_a_telling_category_stays_a_feature():
    rng = np.random.default_rng(0)
    state = rng.integers(0, 50, 1000)
    table = frame(1000, 0) | {"where": [f"s{each}" for each in state]}
    table["y"] = table["y"] + 0.5 * rng.normal(size=50)[state]
    dataset = examined(table)
    assert "where" in dataset.table.names
    assert dataset.groups is None
    assert not any(each.serious for each in dataset.findings)


def test_rows_of_a_few_kinds_are_not_copies():
    rng = np.random.default_rng(0)
    table = {name: rng.choice(list("pqrs"), 800) for name in "abc"}
    assert found(table | {"y": (table["a"] == "p") ^ (table["b"] == "q")}) == {}


def test_the_target_under_other_names_or_units_is_left_out():
    table = frame()
    assert found(table | {"status": np.where(table["y"] == "yes", "B", "A")}) == {
        "target_copy": ("status",)
    }
    table = frame(120, 0)
    for copy in 100 * table["y"], -np.log(table["y"]):
        assert found(table | {"again": copy}) == {"target_copy": ("again",)}
        assert found(table | {"again": copy}, keep=["again"]) == {}


def test_parts_that_add_up_to_the_target_are_left_out_and_a_formula_is_not():
    table, part = frame(120, 0), np.random.default_rng(0).normal(size=120) / 3
    assert found(table | {"p": part, "q": table["y"] - part}) == {"target_copy": ("p", "q")}
    assert found(table | {"p": part, "y": table["a"] + 4 * part}) == {}


def test_a_column_that_is_too_good_stays_and_is_named_first():
    table, rng = frame(400), np.random.default_rng(0)
    table["refund"] = np.where((table["y"] == "yes") ^ (rng.random(400) < 0.02), 5, 0) + rng.random(
        400
    )
    study = quick(table | {"row": np.arange(400)}, "lda")
    assert codes(study) == ["too_good", "identifier"]
    assert "refund" in study.model.schema.feature_names().numbers


def test_drift_is_noticed_unless_time_is_given():
    table = frame(300, 0) | {"day": np.datetime64("2024-01-01") + np.arange(300)}
    assert found(table) == {}
    table["y"] = table["y"] + np.arange(300) / 300
    assert found(table) == {"drift": ("day",)}
    assert found(table, time="day") == {}


def test_a_test_table_that_overlaps_or_differs_is_named():
    table, other = frame(300), frame(300, seed=1)
    study = quick(table, "lda")
    assert codes(study.test(other)) == []
    assert codes(study.test(table)) == ["test_overlap"]
    [shift] = study.test(other | {"a": other["a"] + 2}).findings[-1:]
    assert (shift.code, shift.columns) == ("test_shift", ("a",))


@pytest.mark.parametrize(
    ("file", "target", "expected"),
    [
        ("parkinsons.csv", "status", {"group": ("subject",), "identifier": ("name",)}),
        ("vowel_train.csv", "y", {"group": ("speaker",)}),
        *(
            (
                file,
                "cnt",
                {
                    "identifier": ("instant",),
                    "target_copy": ("casual", "registered"),
                    "drift": ("dteday",),
                },
            )
            for file in ("bike_day.csv", "bike_hour.csv.gz")
        ),
        ("saheart.csv", "chd", {}),
        ("german_credit.csv", "class", {}),
        ("vehicle.csv", "class", {}),
        ("pima.csv", "diabetes", {}),
        ("abalone.csv", "rings", {}),
        ("adult_train.csv.gz", "income", {"sentinel": ("capital_gain",)}),
    ],
)
def test_real_tables(shared, file, target, expected):
    assert found(shared / "data" / file, target) == expected


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("dose_mg", np.arange(1, 41)),
        ("Days", np.arange(40)),
        ("age", np.random.default_rng(0).permutation(40) + 20),
        ("setting", np.arange(20, 100, 2)),
        ("pulse", np.sort(np.random.default_rng(0).choice(90, 40, replace=False)) + 50),
    ],
)
def test_a_quantity_with_no_repeats_is_no_counter(name, values):
    assert found(frame(40) | {name: values}) == {}


def test_a_counter_is_left_out_whatever_share_of_the_rows_is_sealed():
    assert "identifier" in codes(quick(frame(200) | {"n": np.arange(200)}, "lda", seal=0.75))


@pytest.mark.parametrize("name", ["customer_rating", "household_size", "cost_per_patient"])
def test_a_fact_about_a_subject_is_not_its_id(name):
    rng = np.random.default_rng(0)
    values, other, noise = rng.integers(1, 11, 300), *rng.normal(size=(2, 300))
    assert found({name: values, "other": other, "y": values + noise}) == {}
