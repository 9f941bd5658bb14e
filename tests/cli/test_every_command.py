"""Each command, once. `.ci/run` also runs this on an installed wheel that has no extras."""

from importlib.util import find_spec

import pytest

from outsample.cli.main import COMMANDS
from tests.cli.running import run

STEPS = {
    "inspect": "loans.csv",
    "learners": "",
    "compare": "loans.csv --target status --learners logistic,cart",
    "show": "loans.study",
    "predict": "loans.study later_loans.csv --reasons 2 --out scored.csv",
    "test": "loans.study later_loans.csv",
    "score": "scored.csv --truth status --predicted predicted",
    "monitor": "loans.study later_loans.csv",
    "export": "loans.study --out loans.sql",
    "cluster": "penguins.csv --k 3 --methods kmeans",
    "nearest": "penguins.csv --k 2",
    "baskets": "orders.csv --basket order --item product",
    "topics": "tickets.csv --text message --k 3",
    "sentences": "tickets.csv --text message",
}


@pytest.mark.usefixtures("among_the_examples")
def test_every_command_runs_or_names_the_extra_that_it_needs():
    assert STEPS.keys() == set(COMMANDS)
    for command, arguments in STEPS.items():
        if command == "export" and find_spec("onnx") is None:
            assert "outsample[export]" in run(f"outsample export {arguments}", status=2).err
        else:
            run(f"outsample {command} {arguments}")
