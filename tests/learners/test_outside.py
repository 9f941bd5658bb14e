"""A subclass of `Learner` that is not part of the package."""

import subprocess
import sys

import pytest

MODULE = """
from dataclasses import dataclass
import numpy as np
import outsample
from outsample.learners.base import Learner

@dataclass(frozen=True)
class Line:
    slope: float

    def predict(self, test):
        return self.slope * test.features.numbers[None, :, :1]

    def pick(self, index):
        return self

class Mine(Learner):
    name, summary, sign = "mine", "a line", 1

    def axes(self, shape):
        return [{}]

    def fit(self, train, path, seed):
        return Line(self.sign * 2.0)

X = np.random.default_rng(0).normal(size=(100, 2))

def study(out):
    options = {"effort": "quick", "threads": 1, "report": False, "choose": "mine"}
    return outsample.compare(X, 2 * X[:, 0] + 0.1 * X[:, 1], learners=[Mine()], out=out, **options)
"""


@pytest.fixture
def script():
    names = {"__name__": "__main__"}
    exec(MODULE, names)
    return names


def test_a_rerun_sees_that_its_code_has_changed(script, tmp_path, monkeypatch):
    monkeypatch.setattr("outsample.engine.workers.WORTH_KEEPING_SECONDS", -1)
    assert script["study"](tmp_path / "study").estimate["r2"].value > 0.99
    script["Mine"].sign = -1
    assert script["study"](tmp_path / "study").estimate["r2"].value < 0


def test_its_study_opens_in_another_process_but_only_with_trust(script, tmp_path):
    script["study"](tmp_path / "study")
    opening = """if True:
        import numpy as np, outsample, pytest
        with pytest.raises(outsample.InputError, match="--trust"):
            outsample.load("study")
        study = outsample.load("study", trust=True)
        assert "mine" in repr(study)
        assert study.model.predict(np.array([[0.5, 0.0]])) == [1.0]
    """
    subprocess.run([sys.executable, "-c", opening], cwd=tmp_path, check=True)
