"""The one route to a fit: the steps that a setting asks for, then the learner."""

from outsample.learners.base import Fitted, Learner
from outsample.learners.settings import Path
from outsample.views.rows import Training


def fit_path(learner: Learner, train: Training, path: Path, seed: int) -> Fitted:
    """Fit every setting of the path."""
    return learner.fit(train, path, seed)
