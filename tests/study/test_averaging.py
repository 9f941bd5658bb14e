import numpy as np

import outsample
from outsample.learners import Forest
from outsample.measures.predictions import Predictions
from outsample.study.blending import blend_weights
from tests.tables import frame


def test_the_saved_model_averages_more_fits_than_tuning_did():
    study = outsample.compare(frame(), "y", learners="forest", report=False)
    [member] = study.model.members
    trees = 3 * study.result.row_of("forest").settings["n_estimators"]
    assert study.chosen.settings == member.settings
    assert member.settings["n_estimators"] == len(member.fitted.inner.grown.roots) == trees
    summary = " ".join(str(study).split())
    assert f"n_estimators={trees}," in summary
    assert "It averages more fits than were tuned." in summary


def test_a_learner_with_given_values_is_saved_as_it_was_tuned():
    study = outsample.compare(frame(), "y", learners=[Forest(n_estimators=7)], report=False)
    assert study.model.members[0].settings["n_estimators"] == 7
    assert "averages more" not in " ".join(str(study).split())


def test_a_blend_keeps_no_member_that_the_others_can_do_without():
    rng = np.random.default_rng(0)
    first, second, noise = rng.normal(size=(3, 20_000))
    truth = Predictions(first + second + noise)
    outputs = {"first": 2 * first, "second": 2 * second, "twin": 2 * first + 0.01 * noise[::-1]}
    outputs = {name: each[:, None] for name, each in outputs.items()}
    weights = blend_weights(outputs, truth, dict.fromkeys(outputs, 20.0))
    assert len(weights) == 2
    assert 0.45 < weights["second"] < 0.55
