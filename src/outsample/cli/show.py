"""`outsample show`."""

from outsample.cli.options import Json, StudyArgument
from outsample.cli.output import print_json


def show(study: StudyArgument, json: Json = False) -> None:
    """Print a saved study again."""
    from outsample.api.saved import json_in, screen_in

    return print_json(json_in(study)) if json else screen_in(study).print()
