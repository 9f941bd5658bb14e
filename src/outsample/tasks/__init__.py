"""What is predicted. A task owns everything that differs between kinds of target."""

from outsample.data.target import Target
from outsample.measures.predictions import Predictions
from outsample.tasks.base import Task
from outsample.tasks.classification import Classification
from outsample.tasks.ordinal import Ordinal
from outsample.tasks.ranking import Ranking
from outsample.tasks.regression import Regression

TASKS = {task.name: task for task in (Classification(), Regression(), Ranking(), Ordinal())}


def task_of(subject: Target | Predictions) -> Task:
    """The task of a target, or of predictions of one."""
    return TASKS[subject.task]
