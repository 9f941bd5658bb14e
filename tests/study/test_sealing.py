import numpy as np
import pytest

from outsample import InputError
from tests.studies import quick, without_times
from tests.tables import frame


def sealing_the_last_half(labels, **options):
    table = frame() | {"y": labels, "when": np.arange(120)}
    return quick(table, "lda", time="when", seal=0.5, **options)


def test_sealed_labels_do_not_pick_the_positive_class():
    early = ["a", "b", "b"] * 20
    first, second = (sealing_the_last_half(early + [late] * 60, measure="f1") for late in "ab")
    assert first.to_json()["positive"] == "a"
    assert without_times(first.to_json()) == without_times(second.to_json())


def test_a_seal_that_leaves_one_class_is_refused():
    with pytest.raises(InputError, match="all have the same"):
        sealing_the_last_half(["a"] * 100 + ["b"] * 20)
