import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import pytest
from handmade import BUILT_ON_WRONG, FIXED, RIGHT, UNKNOWN, WRONG

from boundary_gate import Gate, Report, demo

SOURCE = ("--source", "annual.md")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("COLUMNS", "100")
    Path("annual.md").write_bytes(files(demo).joinpath(demo.SOURCE_NAME).read_bytes())
    for name, text in {
        "right": RIGHT,
        "wrong": WRONG,
        "built": BUILT_ON_WRONG,
        "unknown": UNKNOWN,
        "empty": "",
    }.items():
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ("right", 0),
        ("empty", 0),
        ("wrong", 1),
        ("unknown", 3),
        ("unknown --strict", 1),
        ("right unknown", 3),
        ("unknown wrong right", 1),
        ("wrong --tolerance 0.2", 0),
    ],
)
def test_exit_codes(cli, args, code):
    assert cli("check", *args.split(), *SOURCE)[0] == code


def test_a_finding_is_printed_under_its_line(cli):
    _, out, err = cli("check", "-", *SOURCE, stdin=f"Notes\n\n{WRONG}\n".encode())
    lines = out.splitlines()
    assert lines[0].startswith("stdin:3:19: refuted: ")
    assert lines[1:3] == [f" 3 | {WRONG}", f"   | {' ' * 18}{'^' * 14} should be $547.7 million"]
    assert lines[3].startswith("   = annual.md, line ")
    assert lines[-1] == "failed: 1 figure: 0 verified, 0 derived, 1 refuted, 0 tainted, 0 unverified"
    assert err == ""


def test_a_long_line_is_cut_and_markup_and_control_codes_stay_text(cli):
    text = f"{'word ' * 200}. [red]漢\t\x1b[2J. {WRONG} {'word ' * 200}"
    out = cli("check", "-", *SOURCE, stdin=text.encode())[1]
    _, line, marks, *_ = out.splitlines()
    assert "[red]漢 \ufffd[2J" in line
    assert len(line) <= 100
    assert marks.index("^") == line.index("$614.3") + 1  # one character is two cells wide


def test_files_are_successive_handoffs(cli):
    first, second = map(
        Report.model_validate, json.loads(cli("check", "wrong", "built", *SOURCE, "--format", "json")[1])
    )
    assert second.findings[-1].origin.report_id == first.id
    assert "original error: $614.3 million in wrong" in cli("check", "wrong", "built", *SOURCE)[1]


def test_json_and_html(cli):
    report = json.loads(cli("check", "wrong", *SOURCE, "--format", "json", "--fix")[1])
    assert (report["status"], report["corrected"]) == ("failed", FIXED)
    code, page, _ = cli("check", "wrong", "built", *SOURCE, "--format", "html")
    assert (code, page.count("<section>")) == (1, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_fix_prints_only_the_corrected_text(cli, encoding):
    Path("note").write_bytes(f"Café – notes\r\n{WRONG}\r\n".encode(encoding))
    code, out, err = cli("check", "note", *SOURCE, "--fix")
    assert (code, out) == (1, f"Café – notes\r\n{FIXED}\r\n")
    assert "refuted" in err


def test_an_encoding_can_be_named(cli):
    Path("s.txt").write_bytes("The haul was 1,234 t.".encode("utf-16-le"))
    args, stdin = ("check", "-", "--source", "s.txt"), "The haul was 1,234 t.".encode("utf-16-le")
    code, _, err = cli(*args, stdin=stdin)
    assert (code, "encoding" in err) == (2, True)
    assert cli(*args, "--encoding", "utf-16-le", stdin=stdin)[0] == 0


def test_aliases_and_decimal_mark(cli):
    Path("a.json").write_text('{"haul": "cargo"}')
    Path("s.csv").write_text("item;2024\nCargo;1.234\n")
    args = ("check", "-", "--source", "s.csv", "--aliases", "a.json", "--decimal")
    assert cli(*args, ",", stdin=b"The haul was 1,234 in 2024.")[0] == 0
    assert cli(*args, ".", stdin=b"The haul was 1.234 in 2024.")[0] == 0
    assert cli(*args, ",", stdin=b"The haul was 1,500 in 2024.")[0] == 1


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("check missing --source annual.md", "missing"),
        ("check . --source annual.md", "cannot be opened"),
        ("check bad.pdf --source annual.md", "not a text file"),
        ("check right --source gone.pdf", "gone.pdf"),
        ("check right --source bad.pdf", "bad.pdf"),
        ("check right --source empty", "empty"),
        ("check right", "source"),
        ("check - - --source annual.md", "only once"),
        ("check right --source annual.md --tolerance 5", "tolerance"),
        ("check right --source annual.md --aliases gone.toml", "gone.toml"),
        ("check right --source annual.md --fix --format html", "--fix"),
        ("facts gone.pdf", "gone.pdf"),
        ("audit gone.jsonl --source annual.md", "gone.jsonl"),
        ("audit empty --source annual.md", "no runs"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cli, args, cause):
    Path("bad.pdf").write_bytes(b"%PDF-1.7 cut short")
    code, out, err = cli(*args.split())
    assert (code, out) == (2, "")
    assert cause in err


def test_facts_with_a_filter(cli):
    _, row, count = cli("facts", "annual.md", "--filter", "COST 2023")[1].splitlines()
    assert "514.8" in row
    assert count.startswith("1 of ")
    assert [fact["value"] for fact in json.loads(cli("facts", "annual.md", "-f", "3120", "--format", "json")[1])] == [
        "3120"
    ]
    assert cli("facts", "annual.md", "--page", "9")[1].startswith("0 of ")


def test_audit(cli):
    run = json.dumps({"run_id": "r", "handoffs": [{"name": "[b]", "text": WRONG}, BUILT_ON_WRONG]})
    Path("runs").write_text(f"{run}\nnot json\n{run}\n")
    code, out, err = cli("audit", "runs", *SOURCE)
    assert code == 2
    assert err.startswith("error: runs:2: ")
    assert "run r: $614.3 million from [b] went 1 handoff on, into 2 figures." in out
    assert out.splitlines()[2].split() == ["[b]", "2", "2", "0", "2", "0", "2", "1.0"]
    Path("runs").write_text(run)
    code, out, _ = cli("audit", "runs", *SOURCE, "--format", "json")
    assert (code, json.loads(out)["agents"][1]["inherited"]) == (1, 2)


def test_audit_takes_refute_at(cli):
    Path("runs").write_text(json.dumps({"handoffs": [WRONG]}))
    assert cli("audit", "runs", *SOURCE, "--refute-at", "0.5")[0] == 1
    code, _, err = cli("audit", "runs", *SOURCE, "--refute-at", "0.2")
    assert (code, "refute_at must be" in err) == (2, True)


def test_the_demo_says_that_it_is_scripted(cli):
    code, out, _ = cli("demo")
    assert code == 0
    assert "scripted" in out
    assert "With the gate, the later agents wrote 0 wrong figures." in out


def test_in_the_demo_the_gate_changes_the_conclusion(source):
    gate = Gate(source, on_fail="correct")
    without, gated = demo.run(gate, enforce=False), demo.run(gate, enforce=True)
    assert [step.report.status for step in without] == ["failed"] * 4
    assert [f.origin.handoff for step in without[1:] for f in step.report.failures] == ["researcher"] * 5
    assert [step.report.status for step in gated] == ["failed", "passed", "passed", "passed"]
    assert ("27%" in without[-1].forwarded, "35%" in gated[-1].forwarded) == (True, True)


def test_version(cli):
    assert cli("--version")[:2] == (0, f"boundary-gate {version('boundary-gate')}\n")


def test_an_ascii_terminal_is_no_error():
    Path("note").write_text(f"€ – {WRONG}", encoding="utf-8")
    command = [sys.executable, "-m", "boundary_gate", "check", "note", *SOURCE]
    result = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (1, b"")


def test_a_progress_bar_shows_for_a_long_file_in_a_terminal_only(cli, monkeypatch):
    Path("long").write_text("Nothing to see here.\n\n" * 5000)
    monkeypatch.setenv("TERM", "xterm")
    assert cli("check", "long", *SOURCE)[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert cli("check", "right", *SOURCE)[2] == ""
    assert "Checking" in cli("check", "long", *SOURCE)[2]


def test_explain_shows_the_candidates_and_the_features(cli):
    code, out, _ = cli("check", "wrong", "-s", "annual.md", "--explain")
    assert code == 1
    assert re.search(r"wording alone .* refuted by \$547.7 million", out)
    assert re.search(r"[-+]\d\.\d \w+ = ", out)
    (explanation,) = json.loads(cli("check", "wrong", "-s", "annual.md", "--explain", "--format", "json")[1])[
        "explanations"
    ]
    assert explanation["candidates"][0]["verdict"] == "refuted"
    assert "wording alone" not in cli("check", "wrong", "-s", "annual.md")[1]
