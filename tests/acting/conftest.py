import pytest

from boundary_gate import Gate, demo


@pytest.fixture(scope="session")
def source():
    return demo.source()


@pytest.fixture
def gate(source):
    return Gate(source)
