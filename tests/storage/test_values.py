import numpy as np

from outsample.storage.values import pack, unpack


def test_an_array_that_is_used_twice_is_stored_once():
    used_twice, equal, arrays = np.arange(3), np.arange(3), {}
    stored = pack([used_twice, {"again": used_twice}, equal, b"one", b"two"], arrays)
    first, mapping, third, *texts = unpack(stored, arrays)
    assert len(arrays) == 4
    assert first is mapping["again"] is used_twice
    assert third is equal
    assert texts == [b"one", b"two"]


def test_an_array_for_each_of_many_columns_is_not_compared_with_all_before_it():
    class Watched(dict):
        looked_at = 0

        def items(self):
            self.looked_at += len(self)
            return super().items()

    arrays = Watched()
    pack([np.zeros(1) for _ in range(1000)], arrays)
    assert len(arrays) == 1000
    assert arrays.looked_at <= 1000
