"""Running the command as a user does."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = Path(sys.executable).with_name("outsample")


@dataclass(frozen=True)
class Run:
    output: str
    messages: str
    seconds: float
    processor_seconds: float
    gigabytes: float

    @property
    def json(self):
        return json.loads(self.output)


def run(*arguments, program=COMMAND, **environment):
    """Run to the end, which must be a good one."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        words = [program, *map(str, arguments)]
        process = subprocess.Popen(
            words, stdout=output, stderr=messages, env=os.environ | environment
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0), messages.seek(0)
        if process.returncode:
            raise RuntimeError(messages.read())
        return Run(
            output.read(),
            messages.read(),
            seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1e6,
        )


def start(*arguments, program=COMMAND):
    """Start in the background, silently."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen([program, *map(str, arguments)], stdout=quiet, stderr=quiet)
