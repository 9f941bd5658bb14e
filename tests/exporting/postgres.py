"""A PostgreSQL server of our own, in a temporary folder and on a socket that only it has."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH, or None."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(each).parent for each in found if each), None)


@contextmanager
def connection():
    """The server listens on no network address, and stops when the block ends."""
    import psycopg

    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs() / program, "-D", Path(folder, "data"), *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=tests", "--auth=trust", "--no-sync", "--locale=C", "-E", "UTF8")
        settings = f"-h '' -k {folder} -p 5432 -c fsync=off -c jit=off"
        run("pg_ctl", "--wait", "--log", Path(folder, "log"), "-o", settings, "start")
        try:
            address = {"host": folder, "port": 5432, "user": "tests", "dbname": "postgres"}
            with psycopg.connect(**address, autocommit=True) as connected:
                yield connected
        finally:
            run("pg_ctl", "--mode=immediate", "stop")
