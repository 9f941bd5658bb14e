"""Running the command in this process, which is far quicker than starting another."""

import csv
import io
import json
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

from outsample.cli.main import main


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads(self.out, parse_constant=refuse)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


def run(command, status=0, stdin=b"", terminal=False):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline=""), io.StringIO()
    out.isatty = lambda: terminal
    pipe = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))
    code = 0
    with (
        mock.patch.multiple(sys, argv=shlex.split(command), stdin=pipe),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as ending:
            code = ending.code or 0
    out.flush()
    assert code == status, err.getvalue()
    return Ran(code, out.buffer.getvalue().decode(), err.getvalue())


def refusal(command):
    """The one error that a command must end with, having printed no result."""
    ran = run(command, status=2)
    assert ran.out == ""
    assert "Traceback" not in ran.err
    assert ran.err.count("error: ") == 1
    return ran.err
