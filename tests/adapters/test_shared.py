"""What holds for every adapter, with or without its framework."""

import importlib
import subprocess
import sys

import pytest
from adapters.scripted import gate

from boundary_gate import Gate, SettingError, SourceError
from boundary_gate.adapters._failures import is_failure

FRAMEWORKS = ["langgraph", "langchain", "autogen_agentchat", "autogen", "crewai"]


def python(code, hidden=()):
    hide = f"import sys; sys.modules.update(dict.fromkeys({list(hidden)}))\n"
    return subprocess.run([sys.executable, "-c", hide + code], capture_output=True, text=True)


@pytest.mark.parametrize("extra", ["langgraph", "autogen", "crewai"])
def test_a_missing_extra_names_its_install_command(extra):
    error = python(f"import boundary_gate.adapters.{extra}", FRAMEWORKS).stderr.splitlines()[-1]
    assert error.startswith("ModuleNotFoundError")
    assert f'pip install ".[{extra}]"' in error


def test_the_core_loads_no_framework():
    result = python(f"import boundary_gate.adapters; print([name for name in {FRAMEWORKS} if name in sys.modules])")
    assert result.stdout == "[]\n"


def test_the_classic_hook_needs_no_agentchat():
    pytest.importorskip("autogen")
    code = "from boundary_gate.adapters.autogen import {}".format
    assert python(code("register_gate"), ["autogen_agentchat"]).returncode == 0
    assert ".[autogen]" in python(code("GatedAgent"), ["autogen_agentchat"]).stderr


@pytest.fixture(params=["langgraph", "autogen", "crewai"])
def adapt(request):
    pytest.importorskip({"autogen": "autogen_agentchat"}.get(request.param, request.param))
    module = importlib.import_module(f"boundary_gate.adapters.{request.param}")
    if request.param == "autogen":
        agent = importlib.import_module("autogen_agentchat.agents").UserProxyAgent("author")
        return lambda gate, **options: module.GatedAgent(agent, gate, **options)
    return module.gate_node if request.param == "langgraph" else module.gated


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trusted_tools": True}, "no setting for all tools"),
        ({"trusted_tools": "all"}, "no setting for all tools"),
        ({"trusted_tools": ["*"]}, "no setting for all tools"),
        ({"trusted_tools": [print]}, "by name"),
        ({"checked_tools": "save"}, "checked_tools must list"),
        ({"metadata": ["a"]}, "metadata must be"),
        ({"sources": ["report.pdf"]}, "must be a function"),
        ({"on_error": "ignore"}, "on_error must be"),
        ({"name": 7}, "name must be"),
        ({"on_fail": "block"}, "no option 'on_fail'"),
    ],
)
def test_a_bad_option_is_refused_at_once(adapt, options, message):
    with pytest.raises(SettingError, match=message):
        adapt(gate(), **options)


def test_a_gate_and_some_source_are_needed(adapt):
    with pytest.raises(SettingError, match="must be a Gate"):
        adapt("report.pdf")
    with pytest.raises(SourceError, match="no source"):
        adapt(Gate())


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("Error: (sqlite3.OperationalError) no such column [SQL: SELECT 614.3]", True),
        ("Error: 404 Not Found", True),
        ("ValueError('no order of 614.3')", True),
        ('{"error": {"message": "No order of 614.3", "code": 404}}', True),
        ("{'success': False, 'message': 'No order of 614.3', 'rows': []}", True),
        ('{"errors": [{"message": "No order of 614.3"}], "data": null}', True),
        ('{"isError": true, "content": [{"type": "text", "text": "No order of 614.3"}]}', True),
        ("Error: 0.03\nMean: 4.2", False),
        ("Error rate: 4%", False),
        ('{"mean": 4.2, "error": 0.03}', False),
        ('{"errors": 12, "requests": 900}', False),
        ('{"stock": 140, "error": null}', False),
        ('{"job": "export", "success": false, "seconds": 41}', False),
        ('{"errors": [{"message": "One shard is slow"}], "data": {"stock": 140}}', False),
        ("{not data", False),
    ],
)
def test_a_returned_failure_is_told_from_data_about_errors(result, failed):
    assert is_failure(result) is failed
