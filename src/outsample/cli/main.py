"""The `outsample` command. Command modules import nothing heavy until they run."""

import atexit
import gc
import importlib
import os
import sys
import traceback
import warnings
from pathlib import Path
from typing import Annotated

import typer

from outsample.cli.help import COMMANDS_BY_JOB, CommandsByJob, GroupedOptions
from outsample.cli.output import checked_output, note
from outsample.errors import FindingWarning, InputError
from outsample.report.text import command
from outsample.version import __version__

COMMANDS = tuple(name for commands in COMMANDS_BY_JOB.values() for name in commands)

# What other tools call our options.
OPTION_ALIASES = {
    "--metric": "--measure",
    "--scoring": "--measure",
    "--models": "--learners",
    "--cv": "--folds",
    "--n-jobs": "--threads",
    "--jobs": "--threads",
    "--random-state": "--seed",
    "--output": "--out",
    "--label": "--target",
    "--time-budget": "--time-limit",
}


def main() -> None:
    """Exit with 0 when done, 2 for bad input or usage, 1 for a fault of ours, 3 for `--fail`."""
    # Collecting garbage during the imports, and again at exit, takes a sixth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # threadpoolctl cannot limit Apple's BLAS, which reads this when NumPy loads it.
    if sys.platform == "darwin":
        os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    try:
        _refuse_aliases(sys.argv[1:])
        _refuse_first_guesses(sys.argv[1:])
        # Each command prints its findings itself.
        with checked_output(), warnings.catch_warnings(action="ignore", category=FindingWarning):
            application()(prog_name="outsample", windows_expand_args=False)
    except SystemExit as ending:
        if ending.code == 130:
            _stop_now()
        raise
    except KeyboardInterrupt:
        _stop_now()
    except InputError as error:
        note(f"error: {error}")
        sys.exit(2)
    except Exception:
        note(f"{traceback.format_exc()}error: this is a fault in outsample {__version__}.")
        sys.exit(1)


def application() -> typer.Typer:
    """The commands, each a function in the module of its name."""
    app = typer.Typer(
        cls=CommandsByJob,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_outsample)
    for name in COMMANDS:
        function = getattr(importlib.import_module(f"outsample.cli.{name}"), name)
        app.command(name, cls=GroupedOptions)(function)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"outsample {__version__}")
        raise typer.Exit


def _outsample(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Which model should I use, and how well will it do on new data?

    Start with: outsample compare TABLE --target COL
    """


def _refuse_aliases(arguments: list[str]) -> None:
    for option in (argument.partition("=")[0] for argument in arguments):
        if ours := OPTION_ALIASES.get(option.replace("_", "-")):
            raise InputError(f"there is no option {option}.", f"Did you mean {ours}?")


def _refuse_first_guesses(arguments: list[str]) -> None:
    """What people type in place of a command."""
    if not arguments or (word := arguments[0]) in COMMANDS:
        return
    if word == "report":
        hint = "Open report.html in the study's folder, or run: outsample show STUDY"
    elif word in ("train", "fit", "run", "tune"):
        hint = "Start with: outsample compare TABLE --target COL"
    elif Path(word).suffix and not word.startswith("-"):
        hint = f"Start with: {command('compare', word)} --target COL"
    else:
        return
    raise InputError(f'there is no command "{word}".', hint)


def _stop_now() -> None:
    # A thread inside compiled code cannot be interrupted, and a normal exit would wait for it.
    note("Stopped. Run the same command to go on.")
    os._exit(130)
