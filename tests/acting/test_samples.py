"""The commands of the manual and its Dask sample, run on what each page's Python leaves behind."""

import json
from importlib.resources import files as package_files
from pathlib import Path

import pytest
from handmade import FIXED, WRONG
from pdfs import build, prose
from samples import commands_of, run_sample, samples

from boundary_gate import Gate, demo
from boundary_gate.batch import audit_runs


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("annual-report.md").write_text(FIXED)
    Path("annual-report.pdf").write_bytes(build(prose(50, 100, FIXED)))
    Path("inventory.txt").write_text("Stock is 140. The reorder level is 60.")
    Path("answer.txt").write_text("Stock is 140. The reorder level is 75.")
    Path("runs.jsonl").write_text(samples("audit.md", "json")[0].strip().replace("...", WRONG))


def commands(page, cli):
    """The exit code and output of each of the page's commands, by its name."""
    exec("".join(samples(page, "python")), {})
    return {name: cli(name, *arguments)[:2] for name, *arguments in commands_of(page)}


def test_the_commands_for_rolling_out(cli):
    done = commands("rollout.md", cli)
    assert {name: code for name, (code, _) in done.items()} == {
        "cases": 0,
        "eval": 0,
        "page": 0,
        "facts": 0,
        "check": 1,
    }
    assert ("Run run-1" in done["page"][1], "60" in done["facts"][1]) == (True, True)
    written = json.loads(Path("my-runs/cases/logged.jsonl").read_text())["stages"][0]["claims"][-1]
    shown = json.loads(samples("rollout.md", "json")[0])
    assert written | {"kind": shown["kind"]} == shown


def test_the_commands_for_a_log_and_for_recorded_runs(cli):
    done = commands("audit.md", cli)
    assert {name: code for name, (code, _) in done.items()} == {"page": 0, "cases": 0, "audit": 1}
    assert ("1 case added" in done["cases"][1], "1 run: 0 passed, 1 failed" in done["audit"][1]) == (True, True)


def test_the_page_on_the_command_line_shows_what_its_commands_print(cli):
    Path("annual-report.md").write_bytes(package_files(demo).joinpath(demo.SOURCE_NAME).read_bytes())
    Path("researcher.txt").write_text(WRONG)
    Path("analyst.txt").write_text("Gross profit was $228.3 million in 2024.")
    for name, text in {
        "sources/stock.csv": "item,units\nStock,140\n",
        "cases/own.jsonl": samples("cli.md", "json")[0].strip(),
    }.items():
        Path("my-runs", name).parent.mkdir(parents=True)
        Path("my-runs", name).write_text(text)
    done = commands("cli.md", cli)
    assert {name: code for name, (code, _) in done.items()} == {"check": 1, "facts": 0, "eval": 0}
    findings, facts = (each.strip() for each in samples("cli.md", "text"))
    assert done["check"][1].strip() == findings
    assert done["facts"][1].strip() == facts.partition("\n")[2]
    assert "Cases scored: 1." in done["eval"][1]


def test_the_audit_on_dask():
    pytest.importorskip("distributed")
    names = run_sample("audit.md", "LocalCluster", gate=Gate("annual-report.md"), audit_runs=audit_runs)
    assert [run.status for run in names["summary"].runs] == ["failed"]
