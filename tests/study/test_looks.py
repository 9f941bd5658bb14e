import json

import numpy as np
import pytest

import outsample
from outsample.engine.jobs import digest
from tests.studies import quick
from tests.tables import frame

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LATER = frame(seed=1)
ORDER = np.random.default_rng(0).permutation(120)
SHUFFLED = {name: LATER[name][ORDER] for name in reversed(LATER)}


@pytest.fixture
def study(tmp_path):
    return quick(frame(), "lda", out=tmp_path)


def test_the_same_rows_in_another_order_are_a_second_look(study):
    assert [study.test(table).looks for table in (LATER, SHUFFLED)] == [1, 2]


@pytest.mark.parametrize("other", [frame(seed=2) | {"y": LATER["y"]}, LATER | {"a": -LATER["a"]}])
def test_other_rows_with_the_same_labels_are_a_first_look(study, other):
    assert [study.test(table).looks for table in (LATER, other, LATER)] == [1, 1, 2]


def test_a_model_with_other_columns_and_levels_adds_to_the_count(study, tmp_path):
    study.test(LATER)
    table = frame()
    table["colour"] = np.where(table["colour"] == "red", "amber", table["colour"])
    assert quick(table, "lda", drop="b", out=tmp_path).test(SHUFFLED).looks == 2


def test_the_counts_of_format_1_go_on(study, tmp_path):
    key = digest("y", np.arange(1, 121), (LATER["y"] == "yes").astype(np.int64))
    (tmp_path / "looks.json").write_text(json.dumps({key: 2}))
    looks = [
        outsample.load(tmp_path).test(table).looks for table in (LATER, SHUFFLED, frame(seed=2))
    ]
    assert looks == [3, 4, 1]
