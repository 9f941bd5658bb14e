import os

import pytest

from tests.exporting import postgres


@pytest.fixture(scope="session")
def server():
    if postgres.programs() is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs PostgreSQL's server programs: apt-get install postgresql")
    with postgres.connection() as connection:
        yield connection


@pytest.fixture(scope="session")
def duck():
    import duckdb

    with duckdb.connect(config={"threads": 1}) as connection:
        yield connection


@pytest.fixture(scope="session")
def lite():
    import sqlite3

    connection = sqlite3.connect(":memory:")
    yield connection
    connection.close()


@pytest.fixture(scope="session", params=["duckdb", "sqlite", "postgres"])
def database(request):
    """A dialect's name, and a connection to its own database."""
    fixture = {"duckdb": "duck", "sqlite": "lite", "postgres": "server"}[request.param]
    return request.param, request.getfixturevalue(fixture)
