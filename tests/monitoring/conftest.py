import pytest

from tests.monitoring.tables import patients
from tests.studies import quick


@pytest.fixture(scope="session")
def risk():
    """A study of two classes."""
    return quick(patients(1_500, 0, labelled=True), "logistic")


@pytest.fixture(scope="session")
def cost():
    """A study of a number, whose errors grow with it."""
    return quick(patients(1_500, 0, labelled="cost"), "ridge")
