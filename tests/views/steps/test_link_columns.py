"""Labels travel along links, and never back to their own row."""

import numpy as np
import pytest

import outsample
from outsample.engine.jobs import RowSet
from outsample.learners import Propagation
from outsample.learners.along_links import PRIOR_MASS
from outsample.views.rows import Rows, TrainingSet
from outsample.views.steps.link_columns import PRIOR_LINKS, link_columns
from tests.graphs import linked, members
from tests.views.links.test_smoothing import adjacency


def planned(target, classes):
    table, _, links = members(classes=classes)
    plan = linked(table, links, target, run=outsample.preview, learners="ridge")
    return plan.data, adjacency(links, len(table))


@pytest.mark.parametrize(("target", "classes"), [("kind", 2), ("kind", 3), ("spend", 2)])
def test_no_training_row_sees_its_own_label(target, classes):
    data, _ = planned(target, classes)

    def numbers(labels):
        return link_columns(TrainingSet(data.features, labels, data.classes))[1].features.numbers

    before = numbers(data.target)
    for row in range(0, len(before), 20):
        labels = data.target.copy()
        labels[row] = (labels[row] + 1) % classes
        after = numbers(labels)
        np.testing.assert_array_equal(after[row], before[row])
        assert (after != before).any()


def test_a_held_out_row_gets_the_shrunk_mean_of_its_training_neighbours_by_direction():
    data, matrix = planned("kind", 2)
    train, test = np.arange(70), np.arange(70, len(data.target))
    step, _ = link_columns(data.training(RowSet(train)))
    found = step.apply(data.features.take(test)).features
    places, labels = data.features.nodes.places, data.target[train]
    for name, way in {"linked to": matrix, "linked from": matrix.T}.items():
        way = way[places[test]][:, places[train]]
        expected = way @ (labels - labels.mean()) / (way.sum(axis=1) + PRIOR_LINKS)
        column = found.numbers[:, found.names.numbers.index(f"target in rows {name}")]
        np.testing.assert_allclose(column, expected, atol=1e-6)


def test_a_learner_that_affords_few_rows_still_gets_every_training_label():
    data, _ = planned("kind", 2)
    train = np.arange(80)
    some = data.at_most(train, 20, 0)
    whole, part = (link_columns(data.training(rows))[1] for rows in (RowSet(train), some))
    np.testing.assert_array_equal(part.features.numbers, whole.features.numbers[some.rows])
    assert some.key != RowSet(some.rows).key


@pytest.mark.parametrize(("target", "classes"), [("kind", 2), ("kind", 3), ("spend", 2)])
def test_propagation_matches_the_solution_of_its_linear_system(target, classes):
    data, matrix = planned(target, classes)
    train, test = data.training(RowSet(np.arange(70))), data.features.take(np.arange(70, 90))
    learner = Propagation(alpha=[0.5, 0.9])
    found = learner.fit(train, learner.paths(learner.given_grid())[0], 0).predict(Rows(test))
    both = np.maximum(matrix, matrix.T)
    scales, mean = both.sum(axis=1) ** -0.5, (both / both.sum(axis=1)[:, None])[test.nodes.places]
    labels = np.eye(classes)[train.target] if train.classes else train.target[:, None]
    for alpha, scores in zip([0.5, 0.9], found, strict=True):
        reach = np.linalg.inv(np.eye(len(both)) - alpha * both * scales * scales[:, None])
        reach = reach[:, train.features.nodes.places]
        weights = mean @ reach / reach.sum(axis=1).mean()
        offsets = weights @ (labels - labels.mean(axis=0)) / (weights.sum(1)[:, None] + PRIOR_MASS)
        np.testing.assert_allclose(scores, labels.mean(axis=0) + offsets, atol=0.005 * labels.std())
