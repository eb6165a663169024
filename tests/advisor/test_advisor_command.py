import json
import sys
from pathlib import Path
from types import ModuleType

import pytest
import typer
from samples import commands_of, samples
from typer.testing import CliRunner

from boundary_gate.advisor import Stage, advise_placement
from boundary_gate.cli.advise import advise
from boundary_gate.model.errors import SettingError

CALIBRATION = str(Path(__file__).parents[1] / "formats" / "calibration-v1.json")


def run(*arguments):
    app = typer.Typer()
    app.command()(advise)
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_no_arguments_prints_the_papers_table():
    assert run() == f"{advise_placement()}\n"


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        (["--budget", "1"], {"budget": 1}),
        (["--target", "0.2"], {"target": 0.2}),
        (["--escape-rates", "0.5, 0.2,0.9"], {"escape_rates": [0.5, 0.2, 0.9]}),
        (["--rates", "measured"], {"rates": "measured"}),
        (
            ["--edge", "a,c,d", "--edge", "b, Inc -> c", "a:cost=2", "--budget", "2"],
            {"stages": [Stage("a", cost=2)], "edges": [("a", "c"), ("c", "d"), ("b, Inc", "c")], "budget": 2},
        ),
        (
            ["--edge", "a,b,a,c,a", "--final", "a", "--rounds", "3", "--per-agent"],
            {"edges": [("a", "b"), ("b", "a"), ("a", "c"), ("c", "a")], "final": ["a"], "rounds": 3, "per_agent": True},
        ),
        (["--calibration", CALIBRATION], {"calibration": CALIBRATION}),
        (
            ["a:cost=3,error-rate=0.2", "b:does=narrate,error_rate=0.1", "team:c:", "--max-cost", "2"],
            {
                "stages": [Stage("a", cost=3, error_rate=0.2), Stage("b", does="narrate", error_rate=0.1), "team:c"],
                "max_cost": 2,
            },
        ),
    ],
)
def test_json_gives_what_python_does(arguments, settings):
    assert json.loads(run(*arguments, "--format", "json")) == advise_placement(**settings).model_dump(mode="json")


def test_the_commands_in_the_docs_run():
    commands = [arguments for _, *arguments in commands_of("advisor.md") if "--pipeline" not in arguments]
    assert [run(*arguments)[:11] for arguments in commands] == ["Gate 2 of 3", "Gate 3 of 4"]


def test_the_command_in_the_docs_advises_on_the_graph_above_it(monkeypatch):
    pytest.importorskip("langgraph")
    module = ModuleType("my_module")
    exec(next(code for code in samples("advisor.md", "python") if "StateGraph" in code), vars(module))
    monkeypatch.setitem(sys.modules, "my_module", module)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (arguments,) = (arguments for _, *arguments in commands_of("advisor.md") if "--pipeline" in arguments)
    assert run(*arguments).startswith("Gate 2 of 3")


def test_the_docs_show_the_real_table_and_a_calibration_that_loads(tmp_path):
    assert run("--budget", "1").startswith(samples("advisor.md", "text")[0].strip())
    (tmp_path / "a.json").write_text(samples("advisor.md", "json")[0])
    assert run("--calibration", str(tmp_path / "a.json")).startswith("Gate 1 of 2")


def test_a_plot_leaves_the_json_alone(tmp_path):
    pytest.importorskip("matplotlib")
    assert json.loads(run("--budget", "1", "--format", "json", "--plot", str(tmp_path / "a.png")))["survival"] == 0.246
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a:compute", "b"], "Cannot read 'compute'"),
        (["a:price=2", "b"], "Cannot read 'price=2'"),
        (["a:cost=1,cost=2", "b"], "Cannot read 'cost=2'"),
        (["a", "cost=2", "b"], "The stage 'cost=2' has no name"),
        (["a:cost=high", "b"], "The cost of 'a' must be a number"),
        (["--edge", "a"], "Cannot read the edge 'a'"),
        (["--edge", "a,b", "--pipeline", "json:loads"], "not both"),
        (["--edge", "a,b", "--skip", "a"], "a node of a --pipeline"),
        (["--pipeline", "json:loads"], "or a CrewAI crew, not function"),
        (["--pipeline", "json:absent"], "Cannot load the pipeline"),
        (["--escape-rates", "20%,50%,90%"], "An escape rate must be a number"),
    ],
)
def test_bad_usage_names_its_cause(arguments, message, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(SettingError, match=message):
        run(*arguments)
