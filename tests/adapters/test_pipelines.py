import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from adapters.scripted import RIGHT, WRONG, assert_gated
from scripts import run_script

EXAMPLES = Path(__file__).parents[2] / "examples"
NEEDS = {
    "langgraph": ["langgraph", "langchain_openai"],
    "autogen": ["autogen_agentchat", "autogen_ext"],
    "crewai": ["crewai", "openai"],
}


def run(framework, folder, *options):
    for module in NEEDS[framework][: 2 if "--model" in options else 1]:
        if not find_spec(module):
            pytest.skip(f"{module} is not installed")
    command = [sys.executable, EXAMPLES / f"{framework}_pipeline.py", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    assert not list(folder.iterdir())
    return result.stdout


@pytest.mark.parametrize("framework", NEEDS)
@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("correct", ["$614.3 million is refuted", "analyst: passed", "Final answer: Invest."]),
        ("retry", ["researcher: passed", "Final answer: Invest."]),
        ("annotate", ["$228.3 million is tainted", "Final answer: Do not invest."]),
    ],
)
def test_an_example_runs_with_no_key(framework, policy, expected, tmp_path):
    printed = run(framework, tmp_path, "--on-fail", policy)
    for line in expected:
        assert line in printed


@pytest.mark.parametrize("framework", NEEDS)
def test_an_example_takes_an_endpoint(framework, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    server.scripts["local"] = [WRONG, RIGHT]
    assert "researcher: failed" in run(framework, tmp_path, "--model", "local", "--base-url", server.url)
    assert len(server.prompts["local"]) == 4
    assert_gated(server.prompts["local"][1])


def test_the_sql_agent_is_sent_back_for_its_wrong_total(tmp_path):
    printed = run_script(EXAMPLES / "sql_agent.py", tmp_path)
    assert 'the sum of "revenue_usd" for "West", over 6 rows' in printed
    assert printed.splitlines()[-2:] == ["analyst: passed", "Final answer: West revenue totalled $287,070."]
