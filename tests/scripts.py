"""Running a script as a reader of the docs would."""

import ast
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

# What the core and the test extra do not install. Any other missing import is a mistake, and fails.
OPTIONAL = ("langgraph", "langchain", "autogen", "crewai", "openai", "dask", "distributed", "matplotlib")


def imported(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def run_script(script, scratch):
    """Run it in an empty folder and return what it printed. The test is skipped if it needs a missing framework."""
    for name in imported(script.read_text(encoding="utf-8")):
        package = name.partition(".")[0]
        if package.startswith(OPTIONAL) and not find_spec(package):
            pytest.skip(f"{package} is not installed")
    folder, temporary = scratch / "empty", scratch / "temporary"
    folder.mkdir()
    temporary.mkdir()
    done = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(temporary), "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
