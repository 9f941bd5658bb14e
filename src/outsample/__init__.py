"""Which model should I use, and how well will it do on new data?

>>> import outsample
>>> study = outsample.compare("examples/penguins.csv", target="species", effort="quick")
>>> study.estimate["accuracy"].low > 0.9
True
"""

import importlib
from typing import TYPE_CHECKING, Any

from outsample.errors import FindingWarning, InputError
from outsample.version import __version__

if TYPE_CHECKING:
    from outsample import learners, measures
    from outsample.api.baskets import Baskets, baskets
    from outsample.api.cluster import Clustering, cluster
    from outsample.api.compare import compare, preview
    from outsample.api.cross_validate import cross_validate
    from outsample.api.estimators import Classifier, Regressor
    from outsample.api.export import Export, export
    from outsample.api.monitor import ChangedError, Monitoring, monitor
    from outsample.api.nearest import nearest
    from outsample.api.saved import load
    from outsample.api.score import score
    from outsample.api.sentences import Sentences, sentences
    from outsample.api.study import Study
    from outsample.api.topics import Topics, topics

__all__ = [
    "Baskets",
    "ChangedError",
    "Classifier",
    "Clustering",
    "Export",
    "FindingWarning",
    "InputError",
    "Monitoring",
    "Regressor",
    "Sentences",
    "Study",
    "Topics",
    "__version__",
    "baskets",
    "cluster",
    "compare",
    "cross_validate",
    "export",
    "learners",
    "load",
    "measures",
    "monitor",
    "nearest",
    "preview",
    "score",
    "sentences",
    "topics",
]

_MODULES = {
    "ChangedError": "monitor",
    "Monitoring": "monitor",
    "Clustering": "cluster",
    "Classifier": "estimators",
    "Regressor": "estimators",
    "load": "saved",
    "preview": "compare",
}
_OF_A_STUDY = {
    "predict": "study.predict(rows)",
    "test": "study.test(table)",
    "show": "print(study)",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts at once."""
    if name not in __all__:
        problem = f"module {__name__!r} has no attribute {name!r}"
        if call := _OF_A_STUDY.get(name):
            problem += f". Use {call}, on what outsample.compare or outsample.load returns."
        raise AttributeError(problem)
    if name in ("learners", "measures"):
        return importlib.import_module(f"outsample.{name}")
    return getattr(
        importlib.import_module(f"outsample.api.{_MODULES.get(name, name.lower())}"), name
    )


def __dir__() -> list[str]:
    return __all__
