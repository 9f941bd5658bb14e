"""Two runs into one folder, and kills during a save: is one whole study always left?

    python -m benchmarks.saving [--rounds 100] [--commands 3]

Two studies are fitted once. Forked processes then only save them, so this needs POSIX.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import threading
import time
import timeit
from collections import Counter
from pathlib import Path

import filelock  # noqa: F401  (once, and not in every forked process)

import outsample
from benchmarks import commands
from outsample.storage.folder import load_value
from outsample.storage.saving import Contents, save

TABLE = Path(__file__).parents[1] / "examples" / "loans.csv"
LEARNERS = ("lda", "naive_bayes")
PAGES = ("report.html", "predictions.csv")
FORK = multiprocessing.get_context("fork")

WHOLE, MENDED, BROKEN = "whole", "whole once opened", "BROKEN"


def contents_of(folder):
    document = json.loads((folder / "study.json").read_bytes())
    values = {name: load_value(folder, name) for name in ("result", "model")}
    pages = {name: (folder / name).read_bytes() for name in PAGES}
    return Contents("compare", TABLE, document, values, pages)


def state(folder, studies):
    """The files are read before outsample can mend them. A page may be late, but never wrong."""

    def pages():
        return {name: (folder / name).read_bytes() for name in PAGES if (folder / name).exists()}

    before = pages()
    try:
        study = outsample.load(folder)
    except outsample.InputError:
        return BROKEN
    learner = study.model.members[0].learner
    expected, indexed = studies[learner].pages, json.loads((folder / "study.json").read_bytes())
    agree = study.chosen.learner == indexed["chosen"]["learner"] == learner and pages() == expected
    if not (agree and before.items() <= expected.items() and (folder / "notes.txt").exists()):
        return BROKEN
    return WHOLE if before == expected else MENDED


def races(place, studies, rounds):
    """Every other round starts with no folder."""
    rng, states = random.Random(0), Counter()
    for number in range(rounds):
        folder, barrier = place / f"race-{number // 2}", FORK.Barrier(2)

        def run(contents, delay, folder=folder, barrier=barrier):
            barrier.wait()
            time.sleep(delay)
            save(folder, contents)

        runs = [FORK.Process(target=run, args=(c, rng.random() / 200)) for c in studies.values()]
        for each in runs:
            each.start()
        for each in runs:
            each.join()
        if number % 2 == 0:
            (folder / "notes.txt").touch()
        states[BROKEN if any(each.exitcode for each in runs) else state(folder, studies)] += 1
    return states


def kills(folder, studies, rounds, dying):
    """Saves that end before their kill do not count."""
    save(folder, studies[LEARNERS[0]])
    (folder / "notes.txt").touch()
    states = Counter()
    for arm in dying:
        held = json.loads((folder / "study.json").read_bytes())["chosen"]["learner"]
        other = next(contents for name, contents in studies.items() if name != held)
        process = FORK.Process(target=lambda arm=arm, other=other: (arm(), save(folder, other)))
        process.start()
        process.join()
        if process.exitcode:
            states[state(folder, studies) if process.exitcode == -signal.SIGKILL else BROKEN] += 1
            save(folder, studies[held])  # which must work, and clears away what was left
        if states.total() == rounds:
            break
    return states


def at_random_times(seconds):
    """SIGKILL from a thread that is as blind to the save's progress as another process."""
    rng = random.Random(0)
    while True:
        timer = threading.Timer(seconds * rng.random(), _die)
        timer.daemon = True
        yield timer.start


def at_each_step(stride=1, steps=70):
    """SIGKILL just before the first, second, ... call that changes a name on the disk."""
    changes = {"os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "ctypes.dlopen"}
    for step in itertools.cycle(range(0, steps, stride)):

        def hook(event, _, calls=itertools.count(), step=step):  # noqa: B008
            if event in changes and next(calls) == step:
                _die()

        yield lambda hook=hook: sys.addaudithook(hook)


def whole_commands(place, studies, rounds):
    states = Counter()
    for _ in range(rounds):
        folder = place / "commands"
        runs = [commands.start(*_compare(name, folder)) for name in LEARNERS]
        failed = any([each.wait() for each in runs])  # noqa: C419 (wait for both)
        learner = outsample.load(folder).model.members[0].learner
        table = (folder / "predictions.csv").read_bytes() == studies[learner].pages[PAGES[1]]
        page = f"--learners {learner} " in (folder / "report.html").read_text(encoding="utf-8")
        states[WHOLE if table and page and not failed else BROKEN] += 1
    return states


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _compare(learner, out):
    quick = ("--effort", "quick", "--threads", 1)
    return "compare", TABLE, "--target", "status", "--learners", learner, *quick, "--out", out


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--commands", type=int, default=3, help="races of the whole command")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        place, rounds = Path(name), given.rounds
        for learner in LEARNERS:
            commands.run(*_compare(learner, place / learner))
        studies = {learner: contents_of(place / learner) for learner in LEARNERS}
        seconds = min(timeit.repeat(lambda: save(place / "nested", studies["lda"]), number=1))
        (place / "nested" / "figures").mkdir()  # so that there is no twin, as on Windows
        counts = {
            "Two saves at once": races(place, studies, rounds),
            "Kills at random times": kills(
                place / "timed", studies, rounds, at_random_times(3 * seconds)
            ),
            "Kills at each step": kills(place / "steps", studies, rounds, at_each_step()),
            "The same, with no twin": kills(place / "nested", studies, rounds, at_each_step()),
            "Two commands at once": whole_commands(place, studies, given.commands),
        }
    for title, states in counts.items():
        print(f"{title}: {', '.join(f'{n} {word}' for word, n in states.items())}")
    sys.exit(any(states[BROKEN] for states in counts.values()))


if __name__ == "__main__":
    main()
