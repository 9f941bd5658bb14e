"""`outsample.load`."""

from outsample.api.study import Study
from outsample.study.comparing import Finished
from outsample.study.storage import Location, data_folder, load_value


def load(folder: Location, trust: bool = False) -> Study:
    """Open a saved study. No stored code runs, unless it holds a pickle and `trust` is true."""
    return load_comparison(folder, trust)


def load_comparison(folder: Location, trust: bool = False) -> Study:
    """Open a study that `compare` saved."""
    result, model = load_value(folder, "result"), load_value(folder, "model", trust)
    sealed = load_value(folder, "sealed") if result.method.sealed_rows else None
    return Study(Finished(result, model, sealed), data_folder(folder).parent)
