"""What a learner can do follows from what it declares, not from its name."""

import numpy as np

from outsample.learners import CART, GLM, KNN
from tests.studies import quick

X = np.random.default_rng(0).normal(size=60)
COUNTS = {"x": X, "y": np.random.default_rng(1).poisson(np.exp(1 + X / 2))}


def study_of(learner, **options):
    return quick(COUNTS, [learner], choose=learner.name, task="regress", folds=3, **options)


def test_an_unpenalised_line_keeps_its_tests():
    original = GLM(power=1, alpha=0)
    own, copied = (study_of(each, report=True) for each in (original, original.renamed("twin")))
    assert copied.anova.equals(own.anova)


def test_a_tree_keeps_its_rules_and_neighbours_take_new_examples():
    assert study_of(CART().renamed("twin")).model.rules() == study_of(CART()).model.rules()
    model = study_of(KNN(n_neighbors=1).renamed("twin")).model
    assert model.with_examples({"x": [2.5], "y": [3]}).predict({"x": [2.5]}) == [3]
