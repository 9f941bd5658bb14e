"""`outsample.load`."""

from typing import TYPE_CHECKING

from outsample.api.study import Study
from outsample.clustering.result import ClusterResult
from outsample.errors import InputError
from outsample.study.comparing import Finished
from outsample.study.storage import Location, data_folder, load_value

if TYPE_CHECKING:
    from outsample.api.cluster import Clustering


def load(folder: Location, trust: bool = False) -> "Study | Clustering":
    """Open a saved study. No stored code runs, unless it holds a pickle and `trust` is true."""
    result, model = load_value(folder, "result"), load_value(folder, "model", trust)
    place = data_folder(folder).parent
    if isinstance(result, ClusterResult):
        from outsample.api.cluster import Clustering

        return Clustering(result, model, folder=place)
    sealed = load_value(folder, "sealed") if result.method.sealed_rows else None
    return Study(Finished(result, model, sealed), place)


def load_comparison(folder: Location, trust: bool = False) -> Study:
    """Open a study that `compare` saved."""
    study = load(folder, trust)
    if not isinstance(study, Study):
        raise InputError(
            f"{folder} is a clustering, which has no target to be tested on.",
            "`outsample cluster --truth COL` compares clusters with known labels, "
            "and `outsample predict` places new rows.",
        )
    return study
