"""`outsample show`."""

from outsample.cli.options import Json, StudyArgument
from outsample.cli.output import print_json


def show(study: StudyArgument, json: Json = False) -> None:
    """Print a saved study again."""
    from outsample.clustering.result import ClusterResult
    from outsample.report.clustering.terminal import clustering_screen
    from outsample.report.terminal.study import study_screen
    from outsample.storage.folder import load_value
    from outsample.study.document import result_json

    result = load_value(study, "result")
    if isinstance(result, ClusterResult):
        return print_json(result.to_json()) if json else clustering_screen(result, study).print()
    return print_json(result_json(result)) if json else study_screen(result, study).print()
