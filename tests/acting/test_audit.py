import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from handmade import BUILT_ON_WRONG, RIGHT, WRONG

from boundary_gate import Gate, GateBlocked, GateError, Report, SettingError
from boundary_gate.audit import read_log
from boundary_gate.batch import Summary

FORMATS = Path(__file__).parents[1] / "formats"
WRITER = """
import sys
from boundary_gate import Gate, demo
gate = Gate(demo.source(), audit_log=sys.argv[1])
for number in range(15):
    gate.enforce("word " * 4000, run_id=f"{sys.argv[2]}-{number}")
"""


@pytest.fixture
def log(tmp_path):
    return tmp_path / "audit.jsonl"


def test_each_decision_is_logged_and_a_check_is_not(source, log):
    gate = Gate(source, on_fail="block", audit_log=log)
    gate.check(WRONG)
    assert not log.exists()
    gate.enforce(RIGHT, name="researcher", run_id="r1")
    with pytest.raises(GateBlocked) as blocked:
        gate.enforce(WRONG, name="analyst", run_id="r1")
    first, second = read_log(log)
    assert (first.run_id, first.handoff, first.action) == ("r1", "researcher", "pass")
    assert (second.action, second.policy, second.report) == ("block", "block", blocked.value.report)
    assert [(each.name, each.sha256) for each in second.sources] == [(source.name, source.sha256)]
    assert os.name == "nt" or log.stat().st_mode & 0o077 == 0


def test_a_crash_in_mid_line_loses_only_that_line(source, log, caplog):
    gate = Gate(source, audit_log=log)
    for run in "ab":
        gate.enforce(RIGHT, run_id=run)
    log.write_bytes(log.read_bytes()[:-40])
    gate.enforce(RIGHT, run_id="c")
    assert [entry.run_id for entry in read_log(log)] == ["a", "c"]
    assert "line 2 is damaged" in caplog.text


def test_several_threads_and_processes_write_whole_lines(source, log):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, log, name]) for name in "xyz"]
    gate = Gate(source, audit_log=log)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: gate.enforce("word " * 4000, run_id=str(number)), range(45)))
    assert [writer.wait(120) for writer in writers] == [0, 0, 0]
    assert len({entry.run_id for entry in read_log(log)}) == len(log.read_bytes().splitlines()) == 90


def test_a_log_that_cannot_be_written_stops_the_handoff(source, log):
    gate = Gate(source, audit_log=log)
    log.mkdir()
    with pytest.raises(GateError, match="cannot write the audit log"):
        gate.enforce(RIGHT)


def test_a_newer_log_is_refused(log):
    log.write_text('{"audit_version": 3}\n')
    with pytest.raises(SettingError, match=r"line 1: .*audit_version is 3.*upgrade"):
        list(read_log(log))


def test_a_version_1_log_is_still_read():
    entries = list(read_log(FORMATS / "audit-v1.jsonl"))
    assert [(entry.handoff, entry.action, entry.report.status) for entry in entries] == [
        ("researcher", "annotate", "failed"),
        ("analyst", "annotate", "failed"),
    ]


def test_a_version_1_report_is_still_read_and_traced_from(gate):
    stored = json.loads((FORMATS / "report-v1.json").read_text())
    report = Report.model_validate(stored)
    assert (report.id, report.status, report.counts) == (stored["id"], stored["status"], stored["counts"])
    assert gate.check(BUILT_ON_WRONG, previous=[stored]).findings[-1].origin.report_id == stored["id"]


def test_a_version_1_summary_is_still_read_and_a_newer_one_refused():
    stored = json.loads((FORMATS / "summary-v1.json").read_text())
    assert [agent.introduced for agent in Summary.model_validate(stored).agents] == [1, 0]
    with pytest.raises(ValueError, match="upgrade"):
        Summary.model_validate({**stored, "schema_version": 2})
