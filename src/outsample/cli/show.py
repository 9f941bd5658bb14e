"""`outsample show`."""

from outsample.cli.options import Json, StudyArgument
from outsample.cli.output import print_json


def show(study: StudyArgument, json: Json = False) -> None:
    """Print a saved study again."""
    from outsample.api.saved import class_in
    from outsample.storage.folder import load_value

    # The model stays closed, so even a pickled one takes no --trust.
    result, kind = load_value(study, "result"), class_in(study)
    return print_json(kind.json_of(result)) if json else kind.screen_of(result, study).print()
