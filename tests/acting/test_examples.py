import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("quickstart.py", "Forwarded: Gross profit was $294.9 million in 2024."),
        ("audit_log.py", "researcher: correct ['$614.3 million']"),
        ("batch_audit.py", "writer introduced 0 errors in 60 handoffs"),
        ("batch_audit.py --dask", "writer introduced 0 errors in 60 handoffs"),
        ("html_report.py", "report.html"),
    ],
)
def test_an_example_runs_and_leaves_nothing_in_the_folder(command, expected, tmp_path, tmp_path_factory):
    script, *options = command.split()
    if options:
        pytest.importorskip("distributed")
    env = {**os.environ, "TMPDIR": str(tmp_path_factory.mktemp("temp"))}
    result = subprocess.run(
        [sys.executable, EXAMPLES / script, *options], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert expected in result.stdout
    assert not list(tmp_path.iterdir())
