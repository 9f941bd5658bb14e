"""Run the cells that the folder lacks, and print the matrix as Markdown.

A cell is the peer's processor time over ours, on one thread each. Every side of every cell is a
child process, and is kept in a file of its own.
"""

import argparse
import compileall
import contextlib
import json
import os
import resource
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

# This process stays small, since a child's peak memory starts from its parent's.
from benchmarks.commands import run
from benchmarks.matrix.jobs import JOBS
from benchmarks.matrix.printing import markdown, read_cell
from benchmarks.matrix.work import attempt, keep, result_file

ROOT = Path(__file__).parents[2]
SIDES = ("function", "command", "peer")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")


def child(module, *arguments):
    paths = os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])
    return run(
        "-m", f"benchmarks.matrix.{module}", *arguments, program=sys.executable, PYTHONPATH=paths
    )


def command(job):
    words = json.loads(Path("words.json").read_text())
    shutil.rmtree("made", ignore_errors=True)  # or a study would resume
    arguments = (each for word in JOBS[job].arguments.split() for each in words.get(word, [word]))
    with tempfile.TemporaryDirectory() as empty:
        done = run(*arguments, OUTSAMPLE_CACHE=empty)
    keep(job, "command", seconds=done.processor_seconds, megabytes=1e3 * done.gigabytes)


def measure(folder, cells, again):
    """Our functions go first: they compile the kernels, and say what work the peers must do."""
    for name in dict.fromkeys(name for _, name in cells):
        (folder / name).mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(folder / name):
            if "inputs" in again or not Path("words.json").exists():
                child("preparing", name)

    def wanted(side):
        return [
            (job, name)
            for job, name in cells
            if getattr(JOBS[job], side)
            and (side in again or not (folder / name / result_file(job, side)).exists())
        ]

    if functions := wanted("function"):
        done = child("ours", *(folder / name / job for job, name in functions))
        sys.stderr.write(done.output)
    commands, peers = wanted("command"), wanted("peer")
    for job, name in cells:
        with contextlib.chdir(folder / name):
            if (job, name) in commands:
                with attempt(job, "command"):
                    command(job)
            if (job, name) in peers:
                with attempt(job, "peer"):
                    child("peers", job)
        print(read_cell(folder, job, name), file=sys.stderr, flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.matrix", description=__doc__)
    parser.add_argument("--keep", type=Path, default="matrix.work", help="the folder of results")
    parser.add_argument("--jobs", nargs="+", default=list(JOBS), choices=list(JOBS), metavar="JOB")
    parser.add_argument("--inputs", nargs="+", default=[""], help="those whose name starts so")
    parser.add_argument("--again", nargs="+", default=[], choices=["inputs", *SIDES])
    asked = parser.parse_args()
    os.environ.update(ONE_THREAD)
    # Installing does this for the peers.
    compileall.compile_dir(Path(find_spec("outsample").origin).parent, quiet=1)
    folder, starts = asked.keep.resolve(), tuple(asked.inputs)
    cells = [
        (job, name) for job in asked.jobs for name in JOBS[job].inputs if name.startswith(starts)
    ]
    measure(folder, cells, asked.again)
    found = [read_cell(folder, *cell) for cell in cells]
    print(markdown(found))
    print(
        f"{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]):.0f} processor seconds",
        file=sys.stderr,
    )
    sys.exit(any(cell.agrees is False or not cell.seconds for cell in found))


if __name__ == "__main__":
    main()
