import io
import sys

import pytest

from boundary_gate import Gate, demo
from boundary_gate.cli import main


@pytest.fixture(scope="session")
def source():
    return demo.source()


@pytest.fixture
def gate(source):
    return Gate(source)


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["boundary-gate", *args])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run
