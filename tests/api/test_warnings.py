import warnings

import numpy as np
import pytest

import outsample
from tests.cli.running import run
from tests.studies import quick
from tests.tables import frame

QUICK = {"effort": "quick", "threads": 1, "learners": "lda"}


def ambiguous():
    """A table whose dates could have the day or the month first."""
    days = np.random.default_rng(0).integers(1, 13, (120, 2))
    return frame() | {"when": [f"{a:02}/{b:02}/2020" for a, b in days]}


def estimator(table):
    import pandas as pd

    rows = pd.DataFrame(table)
    outsample.Classifier("lda", threads=1).fit(rows.drop(columns="y"), rows["y"])


@pytest.mark.parametrize(
    "call",
    [
        lambda table: outsample.compare(table, "y", report=False, **QUICK),
        lambda table: outsample.preview(table, "y", **QUICK),
        lambda table: outsample.cross_validate("lda", table, "y", threads=1),
        lambda table: outsample.cluster(table, 2, methods="kmeans", threads=1),
        estimator,
    ],
    ids=["compare", "preview", "cross_validate", "cluster", "Classifier"],
)
def test_a_serious_finding_is_one_warning_at_the_callers_line(call):
    with pytest.warns(UserWarning, match='"when"') as caught:
        call(ambiguous())
    assert [each.filename for each in caught if '"when"' in str(each.message)] == [__file__]


def test_testing_on_the_training_rows_is_a_warning():
    study = quick(frame(), "lda")
    with pytest.warns(UserWarning, match="also in the training table"):
        study.test(frame())


def test_a_mere_note_is_no_warning():
    with warnings.catch_warnings(action="error"):
        assert quick(frame() | {"same": np.ones(120)}, "lda").findings


@pytest.mark.filterwarnings("ignore:.*when")
def test_a_preview_has_the_findings_and_prints_the_plan():
    planned = outsample.preview(ambiguous(), "y", **QUICK)
    assert planned.findings == quick(ambiguous(), "lda").findings != ()
    assert planned.to_json()["rows"] == 120
    assert "\nPlan " in repr(planned)
    assert "array(" not in repr(planned)


def test_a_command_tells_of_a_finding_only_in_its_own_words(tmp_path):
    quick(frame(), "lda", seal=0.2, out=tmp_path)
    run(f"outsample test {tmp_path} --no-report")
    with warnings.catch_warnings(action="error"):
        assert "look 2" in run(f"outsample test {tmp_path} --no-report").out
