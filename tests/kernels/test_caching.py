import errno
import importlib
import sys
import time

import pytest
from numba.core import caching, event

from outsample.study.progress import Progress
from tests.studies import quick
from tests.tables import frame

SOURCE = """
from outsample.kernels import compiling

def twice(x):
    return 2 * x

def fresh():
    return compiling.Compiled(twice, {"cache": True})
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Makes the kernel as a new process would, with its cache under `tmp_path`."""
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "doubling.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "doubling", raising=False)
    return importlib.import_module("doubling").fresh


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_empty_cache_file_is_made_again(fresh, tmp_path, pattern):
    fresh()(1)
    [path] = tmp_path.rglob(pattern)
    path.write_bytes(b"")
    assert fresh()(2) == 4
    mended = fresh()
    assert mended(3) == 6
    assert mended.dispatcher.stats.cache_hits


def test_a_cache_that_cannot_be_written_is_done_without(fresh, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "save", full)
    assert fresh()(2) == 4


def test_compiling_does_not_count_towards_a_time_limit(fresh, monkeypatch):
    monotonic, skipped = time.monotonic, [0]

    class AnHourOfCompiling(event.Listener, Progress):
        def on_start(self, _):
            skipped[0] += 3600

        def on_end(self, _):
            pass

        def planned(self, design):
            kernel = fresh()
            kernel._dispatch()
            with event.install_listener("numba:compile", self):
                kernel(1)

    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + skipped[0])
    # The clock is put back afterwards, and so must the count of seconds be.
    monkeypatch.setattr("outsample.kernels.compiling._compiling.state", (0.0, None))
    study = quick(frame(), "lda", time_limit=600, progress=AnHourOfCompiling())
    assert skipped[0]
    assert study.chosen.learner == "lda"
