import datetime
import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels

from outsample.data.loading import load_dataset
from outsample.data.reading import read_table
from outsample.errors import InputError
from tests.data.helpers import contents
from tests.studies import codes

SURVEY = pd.DataFrame(
    {
        "sex": [1.0, 2, 9, 2, 1, 2],
        "age": [31.0, 45, -1, 99, 52, 28],
        "likes": [1.0, 2, 3, 4, 5, 5],
        "town": ["Zürich", "Bern"] * 3,
        "seen": [datetime.date(2020, 1, day) for day in range(1, 7)],
    }
)
LABELS = {
    "sex": {1: "male", 2: "female", 9: "no answer"},
    "age": {99: "99 or over"},
    "likes": {1: "never", 5: "always"},
}


@pytest.fixture
def spss(tmp_path):
    def write(frame=SURVEY, name="survey.sav", **options):
        gaps = {"sex": [9], "age": [{"lo": -9, "hi": -1}]}
        pyreadstat.write_sav(
            frame, tmp_path / name, variable_value_labels=LABELS, missing_ranges=gaps, **options
        )
        return tmp_path / name

    return write


@pytest.mark.parametrize("compress", [False, True])
def test_spss_labels_name_levels_and_missing_codes_are_missing(spss, compress):
    table = read_table(spss(compress=compress))
    clean = SURVEY.assign(
        sex=["male", "female", None, "female", "male", "female"], age=[31, 45, None, 99, 52, 28]
    )
    assert contents(table) == contents(read_table(clean))
    assert codes(table) == ["few_labels", "few_labels"]
    assert '99 is "99 or over"' in table.findings[0].message


def test_labels_give_way_to_their_codes_where_numbers_are_wanted(spss, read):
    asked = read(spss().read_bytes(), kinds={"sex": "number"})
    assert contents(asked)["sex"] == ("number", [1, 2, None, 2, 1, 2])
    schema = load_dataset(spss(), "town").schema
    only_labelled = schema.read(spss(SURVEY.iloc[[0, 5]], "new.sav"))
    assert contents(only_labelled)["likes"] == ("number", [1, 5])


def test_a_labelled_target_has_its_labels_as_classes(spss):
    dataset = load_dataset(spss(), "sex")
    assert (dataset.target.labels, len(dataset)) == (("female", "male"), 5)


@pytest.mark.parametrize("version", [114, 118])
def test_stata_files_that_pandas_wrote_keep_their_labels(tmp_path, read, version):
    frame = SURVEY.assign(
        town=pd.Categorical(["b", "a", None] * 2), seen=pd.to_datetime(SURVEY.seen)
    )
    frame.to_stata(tmp_path / "t", version=version, write_index=False, convert_dates={"seen": "td"})
    packed = gzip.compress((tmp_path / "t").read_bytes())
    assert contents(read(packed)) == contents(read_table(frame))


def test_statas_lettered_gaps_are_missing(tmp_path):
    frame = pd.DataFrame({"x": [1.5, "a", 2.5, "z"]})
    pyreadstat.write_dta(frame, tmp_path / "t", missing_user_values={"x": ["a", "z"]})
    assert contents(read_table(tmp_path / "t"))["x"] == ("number", [1.5, None, 2.5, None])


@pytest.mark.parametrize("name", ["macrodata", "lutkepohl2"])
def test_files_that_stata_wrote_agree_with_pandas(name):
    path = next(Path(statsmodels.__file__).parent.rglob(f"{name}.dta"))
    ours, theirs = read_table(path), pd.read_stata(path, convert_dates=False)
    assert ours.names == tuple(theirs)
    np.testing.assert_array_equal(np.column_stack(ours.values), theirs.to_numpy(float))


@pytest.mark.parametrize("form", ["xport", "por"])
def test_transport_files_keep_their_kinds(tmp_path, form):
    frame = SURVEY.assign(town=["Basel", "Bern"] * 3).rename(columns=str.upper)
    getattr(pyreadstat, f"write_{form}")(frame, tmp_path / "t")
    assert contents(read_table(tmp_path / "t")) == contents(read_table(frame))


def test_a_file_cut_short_gets_our_own_error(spss, read):
    with pytest.raises(InputError, match="SPSS"):
        read(spss().read_bytes()[:-100])


def test_a_crash_of_the_library_is_an_error_of_ours(spss, monkeypatch, tmp_path):
    (tmp_path / "crash.py").write_text("import os; os._exit(139)")
    monkeypatch.setattr("outsample.data.files.readstat.__file__", str(tmp_path / "crash.py"))
    with pytest.raises(InputError, match="damaged"):
        read_table(spss())


def test_without_the_extra_the_error_says_how_to_get_it(spss, monkeypatch):
    path = spss()
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"outsample\[stat\]"):
        read_table(path)
