import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

SHARED = Path(os.environ.get("OUTSAMPLE_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables and reference values, which is not in the repository."""
    if not SHARED.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the reference tables: set OUTSAMPLE_SHARED to their folder")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def hub(monkeypatch, tmp_path_factory):
    """Made-up encoders in place of the real ones, with an empty cache."""
    from tests.encoders.stand_in import install

    return install(monkeypatch, tmp_path_factory.mktemp("encoders"))
