import re
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

import outsample
from outsample.cli.main import COMMANDS
from tests.cli.running import refusal, run

# A process that is started in the background would otherwise ignore Ctrl-C.
AS_AT_A_TERMINAL = """
import signal
from outsample.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


def test_help_lists_every_command_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "outsample", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "numba", "scipy", "sklearn", "matplotlib"}
    assert re.findall(r"^  ([a-z]+)  ", done.stdout, re.M) == list(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert run(f"outsample {name} -h").out.startswith(f"Usage: outsample {name}")


def test_the_version_is_the_packages():
    assert run("outsample --version").out == f"outsample {outsample.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("compar", "compare"),
        ("compare t.csv", "--target"),
        ("compare t.csv --target y --folds many", "--folds"),
        ("compare t.csv --target y --cost a b", "--cost"),
        ("compare t.csv --target y --grup g", "--group"),
    ],
)
def test_bad_usage_ends_with_status_2_and_names_the_fault(arguments, words):
    ran = run(f"outsample {arguments}", status=2)
    assert ran.out == ""
    assert words in ran.err
    assert "Traceback" not in ran.err


@pytest.mark.parametrize(
    ("theirs", "ours"), [("--metric auc", "--measure"), ("--n_jobs=2", "--threads")]
)
def test_another_tools_option_gets_ours(theirs, ours):
    assert f"Did you mean {ours}?" in refusal(f"outsample compare t.csv --target y {theirs}")


def test_a_fault_of_ours_ends_with_status_1_and_says_so():
    with mock.patch("outsample.api.saved.load_value", side_effect=ZeroDivisionError):
        ran = run("outsample show any.study", status=1)
    assert "ZeroDivisionError" in ran.err
    assert "this is a fault in outsample" in ran.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.usefixtures("among_the_examples")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_study_with_status_130_and_no_half_written_folder(threads):
    before = set(Path().iterdir())
    arguments = f"compare loans.csv --target status --effort thorough --json --threads {threads}"
    command = [sys.executable, "-c", AS_AT_A_TERMINAL, *arguments.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            assert any(" s in all" in line for line in process.stderr)  # the plan's last line
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=10)
        finally:
            process.kill()
    assert (process.returncode, out) == (130, "")
    assert err.endswith("Run the same command to go on.\n")
    assert "Traceback" not in err
    assert set(Path().iterdir()) - before <= {Path(".loans.study.unfinished")}


def test_help_groups_the_commands_and_cuts_none_short():
    text = run("outsample --help").out
    assert text.index("Choose a model:") < text.index("  compare ") < text.index("Check a model:")
    assert "...\n" not in text.partition("\n")[2]


def test_the_common_options_of_compare_come_first_and_are_few():
    common, *groups = run("outsample compare --help").out.split("Common options:")[1].split("\n\n")
    assert common.split()[0] == "--target"
    assert common.count("\n  -") <= 9
    assert any(group.startswith("Decisions:") and "--recall" in group for group in groups)
