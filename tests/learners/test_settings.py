import numpy as np
import pytest

from outsample.errors import InputError
from outsample.learners import KNN, Boosting


def test_values_from_numpy_become_plain_ones():
    learner = Boosting(extra_trees=np.array([False, True]), num_leaves=np.arange(4, 6))
    assert repr(learner) == "Boosting(extra_trees=[False, True], num_leaves=[4, 5])"


@pytest.mark.parametrize(("values", "problem"), [([], "has no values"), (np.True_, "cannot be")])
def test_no_values_and_a_flag_for_a_number_are_refused(values, problem):
    with pytest.raises(InputError, match=problem):
        KNN(n_neighbors=values)
