"""The learners, by class name: `from outsample.learners import KNN, Forest`."""

from typing import Any

from outsample.learners.catalogue import CATALOGUE, learner_class

__all__ = [*CATALOGUE.values(), "Sklearn"]


def __getattr__(class_name: str) -> Any:
    if class_name == "Sklearn":
        from outsample.learners.foreign import Sklearn

        return Sklearn
    for name, known in CATALOGUE.items():
        if known == class_name:
            return learner_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {class_name!r}")
