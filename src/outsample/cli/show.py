"""`outsample show`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outsample.cli.options import Json, StudyArgument
from outsample.cli.output import print_json


def show(
    study: StudyArgument,
    rules: Annotated[bool, Option("--rules", help="Print the whole of a readable model.")] = False,
    json: Json = False,
) -> None:
    """Print a saved study again."""
    from outsample.api.saved import json_in, screen_in

    if rules:
        return _print_rules(study, json)
    return print_json(json_in(study)) if json else screen_in(study).print()


def _print_rules(folder: Path, json: bool) -> None:
    from outsample.api.study import Study
    from outsample.report.screen import Screen

    text, screen = Study.load(folder).model.rules(), Screen()
    screen.unwrapped(text.split("\n"))
    return print_json({"rules": text}) if json else screen.print()
