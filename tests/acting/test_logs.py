"""The commands that read an audit log: `cases` and `page`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from handmade import BUILT_ON_WRONG, FIXED, UNKNOWN, WRONG

from boundary_gate import Gate, GateBlocked, Source, demo
from boundary_gate.page import to_html

REPORT = Path(demo.__file__).with_name("annual-report.md")
VERSION_1 = Path(__file__).parents[1] / "formats" / "audit-v1.jsonl"
LABELS = {"verified": "T", "derived": "D", "refuted": "F", "tainted": "X", "unverified": "U"}
TABLE = "Costs:\n\n| Item | 2024 |\n|---|--:|\n| Cost of sales | $614.3 million |\n| <img src=x> a \\| b | |\n\nEnd."


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "boundary_gate", *map(str, arguments)], capture_output=True, encoding="utf-8"
    )


def cases_in(folder):
    return [json.loads(line) for line in (folder / "cases" / "logged.jsonl").read_text("utf-8").splitlines()]


def labels_and_replay(folder, case):
    """The labels of a case, and those that a gate gives it again from the folder alone."""
    gate, reports = Gate([folder / "sources" / name for name in case["sources"]]), []
    for stage in case["stages"]:
        reports.append(gate.check(stage["text"], previous=reports))
    labels = ["".join(claim["label"] for claim in stage["claims"]) for stage in case["stages"]]
    return labels, ["".join(LABELS[each.verdict] for each in report.findings) for report in reports]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "audit.jsonl"


def test_logged_runs_become_cases_that_keep_the_users_corrections(log, tmp_path):
    gate, folder = Gate(REPORT, on_fail="log", audit_log=log), tmp_path / "mine"
    first = gate.enforce(WRONG, name="researcher", run_id="a")
    gate.enforce(FIXED, run_id="b")
    gate.enforce(BUILT_ON_WRONG, name="analyst", run_id="a", previous=first.report)
    missing = command("cases", log, folder)
    assert (missing.returncode, "2 cases left out" in missing.stderr, folder.exists()) == (2, True, False)

    assert command("cases", log, folder, "--source", REPORT).returncode == 0
    wrong, right = cases_in(folder)
    assert labels_and_replay(folder, wrong) == (["F", "TFX"],) * 2
    claim = wrong["stages"][0]["claims"][0]
    assert (WRONG[claim["start"] : claim["end"]], claim["correct"]) == ("$614.3 million", "$547.7 million")
    assert [case["stages"][0]["clean"] for case in (wrong, right)] == [False, True]

    claim["label"] = "A"
    (folder / "cases" / "logged.jsonl").write_text("\n".join(map(json.dumps, (wrong, right))))
    gate.enforce(UNKNOWN, run_id="c")
    assert "1 case added" in command("cases", log, folder, "--source", REPORT).stdout
    assert [case["stages"][0]["claims"][0]["label"] for case in cases_in(folder)] == ["A", "T", "U"]


def test_a_runs_own_sources_become_files_and_a_replaced_one_starts_a_new_case(log, tmp_path):
    gate, folder = Gate(on_fail="log", audit_log=log, log_sources=True), tmp_path / "mine"
    old, new = (Source.from_data([{"item": "bolts", "stock": count}], name="../../sql") for count in (140, 120))
    gate.enforce("Bolts have a stock of 140.", sources=old, run_id="a")
    gate.enforce("Bolts have a stock of 140.", sources=new, superseded=old, run_id="a")
    gate.enforce(WRONG, sources=Source.from_data([]), run_id="b")
    assert command("cases", log, folder).returncode == 0
    assert [labels_and_replay(folder, case) for case in cases_in(folder)] == [([label],) * 2 for label in "TFU"]
    assert len(list((folder / "sources").glob("*.txt"))) == 3


def test_a_logged_run_becomes_a_page_with_its_actions(source, log):
    gate = Gate(source, on_fail="retry", max_retries=1, audit_log=log)
    gate.enforce(FIXED, name="other", run_id="a", thread_id="t")
    gate.enforce(TABLE, name="writer", run_id="<b>")
    with pytest.raises(GateBlocked):
        gate.enforce(TABLE, name="writer", run_id="<b>", attempt=1)
    page = command("page", log).stdout
    assert [text in page for text in ("Sent back", "Blocked", "<table>", "other", "Run <b>")] == [True] * 3 + [
        False
    ] * 2
    assert "1. other" in command("page", log, "--run", "t").stdout
    assert command("page", log, "--run", "gone").returncode == 2


def test_a_version_1_log_works_in_both(tmp_path):
    assert command("page", VERSION_1).stdout.count("Forwarded with a note") == 2
    assert "1 case added" in command("cases", VERSION_1, tmp_path, "-s", REPORT).stdout


def test_a_markdown_table_is_a_table_with_its_figures_and_its_text_escaped(gate):
    page = to_html([gate.check(TABLE)])
    assert "<tr><th> Item </th><th> 2024 </th></tr><tr><td> Cost of sales </td><td> <button" in page
    assert "<td> &lt;img src=x&gt; a | b </td><td> </td></tr></table>\nEnd." in page
    assert page.count('class="figure refuted"') == 1
