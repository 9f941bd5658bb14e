"""Random changes to the arrays of stored studies, with the checksums mended.

    python -m benchmarks.damage [--changes 500] [--seed 0]

Each changed study is loaded and used in another process, so that a crash or a hang is seen. It must
give a clear error or an answer.
"""

import argparse
import faulthandler
import json
import re
import shutil
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import outsample

ROOT = Path(__file__).parents[1]
STUDIES = sorted(path.parent for path in ROOT.glob("tests/stored/format-*/*/study.json"))
HANG_SECONDS = 60
FINE = ("refused when loaded", "refused when used", "answered", "answered, with gaps")
TYPES = ["f2", "f4", "f8", ">f8", "i1", "i4", "i8", ">i8", "u1", "u8", "?", "c16", "S8", "M8[s]"]


def wild(array, rng):
    """A value of the array's type that is likely to be out of place. Small ones make cycles."""
    if array.dtype.kind == "f":
        return rng.choice([np.nan, np.inf, -np.inf, 0, -1, 1e30, -1e30, np.finfo(array.dtype).max])
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        choices = [0, 1, 2, -1, array.size, rng.integers(array.size), 10**6, limits.max, limits.min]
        return min(max(int(choices[rng.integers(len(choices))]), limits.min), limits.max)
    return rng.permutation(array.ravel())[0]


def other_values(array, rng):
    array = array.copy()
    cells = (array[rng.choice(array.dtype.names)] if array.dtype.names else array).reshape(-1)
    if rng.random() < 0.2:
        cells[:] = rng.permutation(cells)
    elif cells.size:
        cells[rng.integers(cells.size, size=rng.choice([1, 3, cells.size]))] = wild(cells, rng)
    return array


def other_shape(array, rng):
    axis = rng.integers(array.ndim)
    length = array.shape[axis]
    kept = (0, min(1, length), length // 2, max(length - 1, 0))
    shapes = [array.take(np.arange(count), axis) for count in kept]
    shapes += [array.repeat(2, axis), array[None], array[..., None], array.ravel(), array.T]
    return shapes[rng.integers(len(shapes))]


def other_type(array, rng):
    if array.dtype.kind in "VS":
        return array.view(np.uint8 if rng.random() < 0.5 else array.dtype.newbyteorder())
    return array.astype(rng.choice(TYPES))


def other_text(array, rng):
    """Another number somewhere among LightGBM's trees."""
    text = array.tobytes()
    numbers = list(re.finditer(rb"(?<=[= ])-?\d+(?=\s)", text.partition(b"end of trees")[0]))
    start, end = numbers[rng.integers(len(numbers))].span()
    number = rng.choice([b"0", b"1", b"-1", b"-99", b"99", b"2000000000", b"nan", b""])
    return np.frombuffer(text[:start] + number + text[end:], np.uint8)


def damage(folder, rng):
    """Change one array of the study, and say which. Large arrays are likelier."""
    files = sorted(folder.glob("data-*/*.npz"))
    odds = np.array([2.0 if file.stem == "model" else 1.0 for file in files])
    file = files[rng.choice(len(files), p=odds / odds.sum())]
    with np.load(file) as archive:
        arrays = dict(archive)
    names = [name for name in arrays if name != "value"]
    odds = np.array([np.log(2 + arrays[name].nbytes) ** 2 for name in names])
    name = names[rng.choice(len(names), p=odds / odds.sum())]
    change = rng.choice([other_values, other_values, other_values, other_shape, other_type])
    if change is other_values and arrays[name].tobytes().startswith(b"tree\n"):
        change = other_text
    before = arrays[name]
    arrays[name] = after = change(before, rng)
    if len({(each.dtype, each.shape, each.tobytes()) for each in (before, after)}) == 1:
        return damage(folder, rng)
    np.savez(file, **arrays)
    stored = arrays["value"].tobytes().decode()
    field = re.search(rf'"(\w+)": [^:]*"(bytes": ."|)array": "{name}"', stored)
    return f"{change.__name__} of {field[1] if field else name} in {file.name}"


def outcome(folder, rows, with_page):
    """What comes of doing with the study all that its owner might."""
    try:
        study = outsample.load(folder, trust=True)
    except outsample.InputError:
        return "refused when loaded"
    try:
        repr(study)
        json.dumps(study.to_json(), allow_nan=False)
        study.model.predict(rows)
        table = study.model.schema.read(rows)
        outputs = study.model.outputs(table).values()
        assert all(len(column) == len(table) for column in outputs)
        if hasattr(study, "test"):
            repr(study.test(rows))
        study.save(folder.with_name("again"), report=with_page)
    except outsample.InputError:
        return "refused when used"
    finite = all(np.isfinite(column).all() for column in outputs if column.dtype.kind == "f")
    return "answered" if finite else "answered, with gaps"


def work(seed, start, stop, pages, scratch):
    """Print a line before each trial, and one after it."""
    warnings.simplefilter("ignore")
    for number in range(start, stop):
        rng = np.random.default_rng([seed, number])
        original = STUDIES[rng.integers(len(STUDIES))]
        folder = shutil.copytree(original, Path(scratch, str(number), "study"))
        rows = next(
            each / "rows.csv" for each in (original, original.parent) if any(each.glob("rows.csv"))
        )
        change = damage(folder, rng)
        print(f"{number}: {original.parent.name}/{original.name}, {change}", flush=True)
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            found = outcome(folder, rows, pages and "result" in change)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            found = f"traceback: {error!r:.150} at {Path(place.filename).name}:{place.lineno}"
        print(found, flush=True)
        shutil.rmtree(folder.parent)


def trials(changes, seed=0, pages=True):
    """Each change, and what came of it."""
    done = {}
    with tempfile.TemporaryDirectory() as scratch:
        while len(done) < changes:
            call = f"work({seed}, {len(done)}, {changes}, {pages}, {scratch!r})"
            command = [sys.executable, "-c", f"from benchmarks.damage import work; {call}"]
            ended = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
            lines = ended.stdout.splitlines()
            if len(lines) % 2:
                lines.append(f"crash or hang: exit status {ended.returncode}")
            else:
                ended.check_returncode()
            done.update(zip(lines[::2], lines[1::2], strict=True))
    return done


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--changes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-pages", action="store_true", help="draw no reports, which is faster")
    arguments = parser.parse_args()
    done = trials(arguments.changes, arguments.seed, not arguments.no_pages)
    for change, found in done.items():
        if found not in FINE:
            print(f"{change}: {found}")
    for kind, count in Counter(found.partition(":")[0] for found in done.values()).most_common():
        print(f"{count:5} {kind}")
    sys.exit(not set(done.values()) <= set(FINE))


if __name__ == "__main__":
    main()
