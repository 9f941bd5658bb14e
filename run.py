"""Try outsample from a checkout, with nothing installed but Python.

python3 run.py example    compare learners on the Palmer penguins
python3 run.py tests      run the tests; further arguments go to pytest

Both install into .venv, beside this file.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
JOBS = {
    "example": (".", ["outsample", "compare", "examples/penguins.csv", "--target", "species"]),
    "tests": (".[test]", ["pytest", "--numprocesses", "auto", "--maxprocesses", "4"]),
}


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    requirement, command = JOBS[sys.argv[1]]
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    print("Installing into .venv ...", file=sys.stderr)
    for arguments in (
        ["pip", "install", "--quiet", "--editable", requirement],
        command + sys.argv[2:],
    ):
        if status := subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT):
            sys.exit(status)


if __name__ == "__main__":
    main()
