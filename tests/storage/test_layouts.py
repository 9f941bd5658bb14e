import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import outsample
from benchmarks import damage
from outsample.storage import values
from outsample.storage.layouts import layouts_of
from tests.predictions import classified

STORED = Path(__file__).parents[1] / "stored" / "format-1"


def changed(name, tmp_path, change):
    """A copy of a stored study, whose model's JSON and arrays have been through `change`."""
    folder = shutil.copytree(STORED / name, tmp_path / name)
    (file,) = folder.glob("data-*/model.npz")
    with np.load(file) as archive:
        arrays = dict(archive)
    model = json.loads(arrays["value"].tobytes())
    change(model["fields"]["members"][0]["fields"]["fitted"], arrays)
    np.savez(file, **{**arrays, "value": np.frombuffer(json.dumps(model).encode(), np.uint8)})
    return folder


def test_random_changes_to_stored_arrays_give_a_clear_error_or_an_answer():
    done = damage.trials(40, seed=1, pages=False)
    assert {change: found for change, found in done.items() if found not in damage.FINE} == {}
    assert {"answered", "refused when loaded"} <= set(done.values())


def test_every_stored_array_has_a_layout():
    classes = {tag: values._class(tag) for tag in values.modules_by_tag()}
    arrays = {
        (tag, field.name)
        for tag, cls in classes.items()
        if dataclasses.is_dataclass(cls)
        for field in dataclasses.fields(cls)
        if "array" in str(field.type).lower()
    }
    assert arrays == {
        (tag, name) for tag, cls in classes.items() for name in layouts_of(cls) if "." not in name
    }


@pytest.mark.parametrize(
    ("name", "field", "change"),
    [
        ("knn", "points", lambda points: points[:, :-1]),
        ("knn", "points", lambda points: points * np.nan),
        ("knn", "weights", lambda weights: weights[1:]),
        ("svm", "labels", lambda labels: labels + 1),
        ("svm", "labels", lambda labels: labels - 1),
        ("svm", "labels", lambda labels: labels.astype(float)),
        ("ridge", "slopes", lambda slopes: slopes[0]),
    ],
)
def test_an_array_that_breaks_its_layout_is_named(name, field, change, tmp_path):
    def in_field(fitted, arrays):
        key = fitted["fields"][field]["array"]
        arrays[key] = change(arrays[key])

    with pytest.raises(outsample.InputError, match=f"damaged.*{field}"):
        outsample.load(changed(name, tmp_path, in_field))


def test_a_c45_tree_whose_branches_overlap_is_refused(tmp_path):
    def tangled(fitted, arrays):
        arrays[fitted["fields"]["pruned"][0]["fields"]["tests"]["array"]][1:, 3] = 0

    with pytest.raises(outsample.InputError, match="tangled"):
        outsample.load(changed("c45", tmp_path, tangled))


def test_a_split_on_a_column_that_is_not_there_is_refused_before_the_kernel_reads_it(tmp_path):
    def far_column(fitted, arrays):
        arrays[fitted["fields"]["grown"]["fields"]["nodes"]["array"]]["column"] = 2**31

    with pytest.raises(outsample.InputError, match="column that is not there"):
        outsample.load(changed("forest", tmp_path, far_column)).model.predict(STORED / "rows.csv")


@pytest.mark.parametrize(
    "stored",
    [
        {"class": "oblique_trees", "fields": {}},
        {"class": "kernel", "fields": {"radial": True, "oblique": 1}},
        {"class": "column_kind", "value": "oblique"},
    ],
)
def test_an_unknown_tag_field_or_word_is_from_a_newer_release(stored):
    with pytest.raises(outsample.InputError, match=r"newer outsample.*oblique"):
        values.unpack(stored, {})


def test_a_stored_probability_beyond_0_to_1_is_refused():
    rows = classified(10)
    arrays = {}
    stored = values.pack(dataclasses.replace(rows, scores=rows.scores - 1), arrays)
    with pytest.raises(ValueError, match="probability"):
        values.unpack(stored, arrays)
